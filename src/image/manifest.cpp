#include "image/manifest.hpp"

#include "image/layered_tree.hpp"
#include "util/sha256.hpp"

namespace envresolve::image {
namespace {

constexpr int max_index_depth = 4;

/// The greater, the better. 0 is for what is no image, such as an attestation.
int rank_for(const Json& descriptor, Platform wanted) {
    const auto& platform = object_field(descriptor, "platform");
    const auto architecture = text_field(platform, "architecture");
    if (architecture == "unknown") return 0;
    if (architecture.empty()) return 2;
    return text_field(platform, "os") == "linux" && machine_named(architecture) == machine_of(wanted) ? 3 : 1;
}

Json choose_in_index(const Json& index, Platform platform, const FindDocument& find) {
    auto descriptors = list_field(index, "manifests");
    std::erase_if(descriptors, [&](const Json& descriptor) { return rank_for(descriptor, platform) == 0; });
    if (descriptors.empty()) throw bad_input("its index lists no image");
    std::ranges::stable_sort(descriptors, std::greater(), [&](const Json& one) { return rank_for(one, platform); });
    const auto sha256_of_entry = [](const Json& one) { return sha256_in_digest(text_field(one, "digest")); };
    // An archive may list all the platforms, and hold only one.
    const auto held =
        std::ranges::find_if(descriptors, [&](const Json& one) { return find(sha256_of_entry(one)).has_value(); });
    return document_by_hash(sha256_of_entry(held != descriptors.end() ? *held : descriptors.front()), find);
}

}  // namespace

Json document_by_hash(const std::string& sha256, const FindDocument& find) {
    const auto text = find(sha256);
    if (!text) throw bad_input("it lacks the document sha256:{}", sha256);
    return located("the document " + sha256.substr(0, 12), [&] {
        check_digest(sha256, sha256_of(*text));
        return parse_json(*text);
    });
}

Manifest read_manifest(Json document, Platform platform, const FindDocument& find) {
    for (int depth = 0; find_field(document, "manifests") != nullptr; ++depth) {
        if (depth == max_index_depth) throw bad_input("its indexes lie more than {} deep", max_index_depth);
        document = choose_in_index(document, platform, find);
    }
    if (find_field(document, "fsLayers") != nullptr) throw bad_input("its manifest has Docker's retired schema 1");
    const auto& config = object_field(document, "config");
    const auto type = text_field(config, "mediaType");
    if (!type.empty() && !contains(type, "image.config") && !contains(type, "container.image"))
        throw bad_input("it is no container image, but an artifact of the type {}", type);
    Manifest manifest{.config_sha256 = sha256_in_digest(text_field(config, "digest"))};
    for (const auto& layer : list_field(document, "layers")) {
        if (text_field(layer, "mediaType").ends_with("+encrypted")) throw unavailable("its layers are encrypted");
        manifest.layers.push_back(
            {.sha256 = sha256_in_digest(text_field(layer, "digest")), .size = number_field(layer, "size")});
    }
    return manifest;
}

Configuration configuration_of(const Json& config) {
    const auto& settings = object_field(config, "config");
    Configuration found{.entry_point = texts_field(settings, "Entrypoint"),
                        .arguments = texts_field(settings, "Cmd"),
                        .working_folder = fs::path("/") / text_field(settings, "WorkingDir"),
                        .user = text_field(settings, "User"),
                        .machine = machine_named(text_field(config, "architecture")),
                        .is_for_windows = text_field(config, "os") == "windows"};
    for (const auto& entry : texts_field(settings, "Env")) {
        const auto [name, value] = cut(entry, "=");
        found.variables[std::string(name)] = value;
    }
    return found;
}

std::unique_ptr<os::FileTree> stack_layers(std::size_t count, const std::function<Layer(std::size_t)>& layer_at) {
    if (count > max_layers) throw bad_input("more than the limit of {} layers", max_layers);
    auto tree = std::make_unique<LayeredTree>();
    for (std::size_t i = 0; i < count; ++i)
        located(fmt::format("layer {} of {}", i + 1, count), [&] { tree->add(layer_at(i)); });
    return tree;
}

}  // namespace envresolve::image
