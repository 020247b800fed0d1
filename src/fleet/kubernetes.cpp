#include "cuda/gpu_names.hpp"
#include "fleet/inventory.hpp"
#include "os/process.hpp"
#include "os/variables.hpp"

namespace envresolve::fleet {
namespace {

using Labels = std::map<std::string, std::string>;

constexpr std::uint64_t max_node_list_size = std::uint64_t{1} << 30;
constexpr auto product_label = "nvidia.com/gpu.product", architecture_label = "kubernetes.io/arch";
constexpr auto driver_label = "nvidia.com/cuda.driver-version.full";
/// Older releases of GPU feature discovery give the driver only in parts.
constexpr const char* driver_part_labels[] = {"nvidia.com/cuda.driver.major", "nvidia.com/cuda.driver.minor",
                                              "nvidia.com/cuda.driver.rev"};
constexpr const char* capability_labels[] = {"nvidia.com/gpu.compute.major", "nvidia.com/gpu.compute.minor"};
/// Where it does not run, the clouds' own labels may tell the GPU.
constexpr const char* model_labels[] = {product_label, "cloud.google.com/gke-accelerator",
                                        "node.kubernetes.io/instance-type"};

Json ask_kubectl() {
    const auto kubectl = os::find_program("kubectl");
    if (!kubectl) throw unavailable("kubectl is not on the PATH");
    // A large cluster's list is more than run_program keeps.
    const os::TemporaryFolder folder;
    const auto file = folder.path() / "nodes.json";
    const auto result = os::run_program({"/bin/sh", "-c", R"(exec "$0" get nodes -o json >"$1")", *kubectl, file},
                                        {.timeout = std::chrono::minutes(5)});
    const auto complaints = words(result.err, "\r\n");
    if (!result.ok()) throw unavailable("kubectl {}: {}", result.ending(), complaints.empty() ? "" : complaints.back());
    return located("kubectl's list of nodes", [&] { return parse_json(os::read_file(file, max_node_list_size)); });
}

bool has_gpu(const Json& node, const Json& labels) {
    for (const auto& resource : object_field(object_field(node, "status"), "capacity").items()) {
        const auto& name = resource.key();
        if ((name.starts_with("nvidia.com/gpu") || name.starts_with("nvidia.com/mig-")) && resource.value() != "0")
            return true;
    }
    return labels.contains(product_label) || text_field(labels, "nvidia.com/gpu.present") == "true";
}

bool takes_pods(const Json& node) {
    const auto is_failing = [](const Json& condition) {
        return text_field(condition, "type") == "Ready" && text_field(condition, "status") != "True";
    };
    return !flag_field(object_field(node, "spec"), "unschedulable").value_or(false) &&
           std::ranges::none_of(list_field(object_field(node, "status"), "conditions"), is_failing);
}

/// The labels that bear on which build runs.
Labels telling_labels(const Json& all) {
    Labels labels;
    const auto take = [&](const char* name) {
        const auto value = text_field(all, name);
        if (!value.empty()) labels[name] = value;
        return !value.empty();
    };
    take(architecture_label);
    for (const auto* name : model_labels) {
        if (take(name)) break;
    }
    if (!take(driver_label)) std::ranges::for_each(driver_part_labels, take);
    std::ranges::for_each(capability_labels, take);
    return labels;
}

/// The values of those labels that are present, joined with dots.
std::string dotted(const Labels& labels, std::span<const char* const> names) {
    Strings parts;
    for (const auto* name : names) {
        if (labels.contains(name)) parts.push_back(labels.at(name));
    }
    return join(parts, ".");
}

NodeKind kind_told_by(const Labels& labels) {
    NodeKind kind{.target = {.gpus = {gpu_told_by(labels)}}, .count = 0, .labels = labels};
    const auto architecture = dotted(labels, {&architecture_label, 1});
    if (!architecture.empty())
        kind.target.platform = architecture == "arm64" ? Platform::linux_aarch64 : Platform::linux_x86_64;
    const auto driver = dotted(labels, {&driver_label, 1}) + dotted(labels, driver_part_labels);
    if (const auto version = DriverVersion::try_parse(driver)) kind.target.driver = Driver{*version};
    if (!kind.target.driver || !kind.target.gpus.front().capability) {
        kind.problem = fmt::format("their labels do not tell the {}; NVIDIA's GPU feature discovery adds that",
                                   kind.target.gpus.front().capability ? "driver" : "GPU");
    }
    if (!architecture.empty() && architecture != "arm64" && architecture != "amd64") {
        kind.problem = fmt::format("their processor, {}, is not supported", architecture);
        kind.target.gpus = {{"GPU on " + architecture}};
    }
    return kind;
}

}  // namespace

Gpu gpu_told_by(const Labels& labels) {
    const auto named = dotted(labels, model_labels);
    // Feature discovery writes - for a space, and appends how the GPU is shared.
    const auto product = replace_all(cut(cut(named, "-MIG-").first, "-SHARED").first, "-", " ");
    const bool discovered = labels.contains(product_label);
    Gpu gpu{discovered ? product : "unnamed GPU"};
    if (const auto capability = Capability::parse(dotted(labels, capability_labels))) {
        gpu.capability = *capability;
    } else if (const auto models = match_gpus(discovered ? product : named); models.size() == 1) {
        gpu = {models.front().name, models.front().capability};
    }
    return gpu;
}

Inventory survey_kubernetes() {
    const auto list = ask_kubectl();
    Inventory inventory{{"kubernetes"}};
    std::map<Labels, NodeKind> alike;
    for (const auto& node : list_field(list, "items")) {
        const auto& metadata = object_field(node, "metadata");
        if (!has_gpu(node, object_field(metadata, "labels"))) {
            ++inventory.without_gpu;
            continue;
        }
        const auto labels = telling_labels(object_field(metadata, "labels"));
        const auto [entry, is_new] = alike.try_emplace(labels);
        if (is_new) {
            entry->second = kind_told_by(labels);
            entry->second.example = text_field(metadata, "name");
        }
        ++entry->second.count;
        if (!takes_pods(node)) inventory.down.push_back(text_field(metadata, "name"));
    }
    if (alike.empty())
        throw unavailable("kubectl lists {}, and none with an NVIDIA GPU", counted(inventory.without_gpu, "node"));
    for (auto& [labels, kind] : alike) inventory.fleet.kinds.push_back(std::move(kind));
    return inventory;
}

}  // namespace envresolve::fleet
