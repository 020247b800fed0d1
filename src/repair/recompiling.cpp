#include "repair/recompiling.hpp"

#include "install/compiling.hpp"
#include "install/order.hpp"
#include "net/url.hpp"
#include "util/lists.hpp"

namespace envresolve::repair {
namespace {

/// Whether an nvcc of that CUDA makes code which every GPU of the target runs on its driver.
bool compiles_for(CudaVersion cuda, const Target& target) {
    const auto* toolkit = find_toolkit(cuda);
    return toolkit != nullptr && std::ranges::all_of(target.gpus, [&](const Gpu& gpu) {
               const auto& driver = target.driver_of(gpu);
               if (!gpu.capability || gpu.capability < toolkit->oldest) return false;
               if (driver && driver->cuda() < CudaVersion(cuda.major())) return false;
               const auto* generation = find_generation(install::architectures_for({.gpus = {gpu}}, cuda).front());
               return generation != nullptr && generation->first_cuda <= cuda;
           });
}

/// The CUDA that it was built with, since its source is known to take that; or else the nearest that will do.
std::optional<CudaVersion> cuda_for_lone_build(const Build& build, const Target& target) {
    std::optional<CudaVersion> nearest;
    for (const auto& toolkit : toolkits()) {
        if (!compiles_for(toolkit.cuda, target)) continue;
        nearest = toolkit.cuda;
        if (build.cuda && toolkit.cuda >= build.cuda) break;
    }
    return nearest;
}

bool has_own_file(const Provenance& source, const char* name, const Inventory& inventory) {
    return !source.address.empty() && inventory.files().is_file(fs::path(source.address) / name);
}

Assignments architecture_variables(const Recompilation& again, const Inventory& inventory) {
    const auto& target = inventory.target();
    auto variables =
        install::build_variables(again.package->build.name, again.anchor, target, again.cuda, inventory.catalog());
    if (variables.empty() && has_own_file(again.source, "CMakeLists.txt", inventory)) {
        const auto list = join(strings_of(install::architectures_for(target, again.cuda)), ";");
        variables.emplace_back("CUDAARCHS", replace_all(list, ".", ""));
    }
    return variables;
}

Strings source_arguments(const Recompilation& again, const Inventory& inventory) {
    const auto& name = again.package->build.name;
    const auto address = net::without_credentials(again.source.address);
    if (address.empty()) return {"--no-binary", name, name + "==" + again.version.value().without_local().str()};
    if (again.source.is_editable) return {"-e", address};
    if (contains(address, "://")) return {Requirement{.name = name, .url = address}.str()};
    // setuptools would take what an earlier build left there, since no source file is newer.
    if (has_own_file(again.source, "setup.py", inventory) && inventory.files().is_folder(fs::path(address) / "build"))
        return {"--config-settings=--build-option=build_ext --force", address};
    return {address};
}

/// A build against a framework is not isolated, so its tools must be in the environment.
Strings lacking_build_tools(const Recompilation& again, const Inventory& inventory) {
    if (again.anchor.empty()) return {};
    const bool is_folder = !again.source.address.empty() && inventory.files().is_folder(again.source.address);
    if (is_folder && !has_own_file(again.source, "setup.py", inventory)) return {};
    auto tools = install::build_requirements(again.package->build.name, inventory.catalog());
    std::erase_if(tools, [&](const std::string& tool) { return inventory.find(Requirement::name_in(tool)); });
    return tools;
}

/// The variables that lead to fitting compilers. If this machine has none, a step that fetches them is added.
Assignments provide_compilers(const install::ToolchainNeed& need, const sources::Sources& sources,
                              const Inventory& inventory, std::vector<InstallStep>& steps) {
    if (const auto toolchain = install::find_toolchain(need, inventory.target(), inventory.installation().prefix))
        return toolchain->variables;
    auto fetch = install::toolchain_step(need, inventory.target(), sources.given(Channel{}));
    if (!fetch) return {};
    steps.push_back(*std::move(fetch));
    return install::variables_of_fetched_toolchain(need);
}

}  // namespace

bool yields_to_compiling(Cause cause) {
    return cause == Cause::arch_too_new || cause == Cause::arch_too_old || cause == Cause::ptx_too_new ||
           cause == Cause::abi_mismatch || cause == Cause::python_mismatch;
}

std::optional<Recompilation> recompilation_of(const Inventory::Package& package, const Build* anchor,
                                              const Inventory& inventory) {
    const auto& build = package.build;
    const auto& family = inventory.catalog().family(build.name);
    Recompilation again{.package = &package, .source = inventory.provenance_of(package), .version = build.version};
    const bool has_source_release = family.from_source && again.source.is_by_name();
    if (build.is_conda() || (!again.source.has_source() && !has_source_release)) return std::nullopt;
    // A framework's own build is a project in itself.
    if (again.source.is_by_name() && (!build.version || (family.does_gpu_work() && !family.from_source)))
        return std::nullopt;
    // Compilers are fetched only on this machine.
    if (inventory.system().is_image && !inventory.system().find_program("nvcc")) return std::nullopt;
    if (inventory.target().gpus.empty() || inventory.unmet_floor_of(package)) return std::nullopt;

    const auto cuda = anchor != nullptr ? anchor->cuda : cuda_for_lone_build(build, inventory.target());
    if (!cuda || !compiles_for(*cuda, inventory.target())) return std::nullopt;
    again.cuda = *cuda;
    if (anchor != nullptr) again.anchor = inventory.catalog().family(anchor->name).name;
    if (architecture_variables(again, inventory).empty()) return std::nullopt;
    return again;
}

std::optional<install::ToolchainNeed> toolchain_need_of(const std::vector<Recompilation>& recompiled) {
    if (recompiled.empty()) return std::nullopt;
    install::ToolchainNeed need;
    for (const auto& again : recompiled) need.add(again.package->build.name, again.cuda, !again.anchor.empty());
    return need;
}

std::vector<InstallStep> compiling_steps(const std::vector<Recompilation>& recompiled, const sources::Sources& sources,
                                         const Inventory& inventory) {
    const auto need = toolchain_need_of(recompiled);
    if (!need) return {};
    std::vector<InstallStep> steps;
    Assignments compilers;
    if (!inventory.system().is_image) compilers = provide_compilers(*need, sources, inventory, steps);

    auto tools = install::pip_step(sources);
    for (const auto& again : recompiled) {
        for (const auto& tool : lacking_build_tools(again, inventory)) add_unique(tools.packages, tool);
    }
    if (!tools.packages.empty()) steps.push_back(std::move(tools));

    for (const auto& again : recompiled) {
        install::SourceBuild source{.arguments = source_arguments(again, inventory), .variables = compilers};
        append(source.variables, architecture_variables(again, inventory));
        auto& step = steps.emplace_back(install::compiling_step(source, sources));
        append(step.flags, {"--force-reinstall", "--no-deps"});
        if (!again.anchor.empty()) step.flags.emplace_back("--no-build-isolation");
    }
    return steps;
}

std::vector<fs::path> files_built_in_place(const std::vector<Recompilation>& recompiled) {
    std::vector<fs::path> files;
    for (const auto& again : recompiled) {
        for (const auto& [path, size] : again.package->files) {
            if (again.source.is_editable && !contains(path, "-packages/")) files.emplace_back(path);
        }
    }
    return files;
}

}  // namespace envresolve::repair
