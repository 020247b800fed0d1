#include "verdict/installed.hpp"

namespace envresolve::verdict {
namespace {

Remedy remedy_for_new_ptx(const RuntimePtx& ptx, const Driver& driver, PtxIsa isa) {
    const auto supported = driver.cuda();
    if (!ptx.owner.empty() && supported && supported->major() == ptx.cuda.major()) {
        return ChangePackages{.install = {fmt::format("{}>={},<{}.{}", ptx.owner, supported->major(),
                                                      supported->major(), supported->minor() + 1)}};
    }
    const auto* branch = first_branch_for(isa);
    if (branch == nullptr) return {};
    return ChangeDriver{.branch = branch->number, .or_newer = true};
}

/// Minor-version compatibility does not cover PTX.
std::optional<Fault> fault_of_ptx(const RuntimePtx& ptx, const Build& build, const Gpu& gpu, const Target& target) {
    const auto* toolkit = find_toolkit(ptx.cuda);
    if (toolkit == nullptr || !gpu.capability) return std::nullopt;
    if (toolkit->oldest > *gpu.capability) {
        return Fault{.cause = Cause::arch_too_old,
                     .message = fmt::format("{} compiles its kernels with NVRTC {}, which no longer knows {}",
                                            build.label(), ptx.cuda.str(), gpu.label()),
                     .gpu = gpu.label()};
    }
    const auto& driver = target.driver_of(gpu);
    if (!driver || !driver->isa() || driver->isa() >= toolkit->isa) return std::nullopt;
    return Fault{.cause = Cause::ptx_too_new,
                 .message = fmt::format("{} compiles its kernels with NVRTC {}, whose PTX is too new for driver {}",
                                        build.label(), ptx.cuda.str(), driver->version.str()),
                 .evidence = {fmt::format("it writes ISA {}, and the driver takes up to {}", toolkit->isa.str(),
                                          driver->isa()->str())},
                 .remedy = remedy_for_new_ptx(ptx, *driver, toolkit->isa)};
}

/// Whether the catalogue has the same rule as a pin, which is then judged.
bool is_told_by_pin(const RuntimePtx& ptx, const Fault& fault, const catalog::Catalog& catalog) {
    const auto& pins = catalog.family(ptx.package).pins;
    return !ptx.owner.empty() && std::ranges::count(pins, fault.cause, &catalog::Pin::cause) != 0;
}

Fault fault_of_tool(const LackingTool& tool, const Build& build) {
    const Advice getting_gcc{.text = "load the site's module for GCC, or install gcc and libc's headers",
                             .debian_packages = {"gcc", "libc6-dev"}};
    constexpr auto getting_nvcc =
        "load the site's module for CUDA, or set CUDA_HOME to a toolkit of the framework's CUDA";
    const auto fault = [&](std::string_view lack, Remedy remedy) {
        return Fault{.cause = Cause::library_missing,
                     .message = fmt::format("{} compiles at run time, and {}", build.label(), lack),
                     .remedy = std::move(remedy),
                     .package = build.name};
    };
    switch (tool.kind) {
        case LackingTool::Kind::named_compiler:
            return fault("CC names no C compiler: " + tool.path, EditVariable{.names = {"CC"}});
        case LackingTool::Kind::c_compiler: return fault("neither gcc nor clang is on the PATH", getting_gcc);
        case LackingTool::Kind::compiler_part:
            return fault("the C compiler cannot work without " + tool.path, getting_gcc);
        case LackingTool::Kind::python_headers:
            return fault(tool.path + " is missing",
                         Advice{.text = "install Python's headers (python3-dev or python3-devel)",
                                .debian_packages = {"python3-dev"}});
        case LackingTool::Kind::nvcc: return fault("there is no nvcc", Advice{getting_nvcc});
        case LackingTool::Kind::fitting_nvcc:
            return fault(tool.path + " is of another CUDA major than its framework", Advice{getting_nvcc});
    }
    return {};
}

}  // namespace

Judgement judge_runtime_compiling(const PackageSet& set, const Target& target, const catalog::Catalog& catalog) {
    Judgement judgement;
    for (const auto& ptx : set.links->runtime_ptx) {
        const auto& member = member_named(set, ptx.package);
        // With kernels of its own, it compiles only for some features.
        const auto weight = member.build->has_gpu_code() ? Weight::warning : Weight::fails;
        for (const auto& gpu : target.gpus) {
            auto fault = fault_of_ptx(ptx, *member.build, gpu, target);
            if (!fault || is_told_by_pin(ptx, *fault, catalog)) continue;
            fault->package = ptx.package;
            fault->path = ptx.nvrtc;
            judgement.add({std::min(weight, greatest_weight(member, catalog)), *std::move(fault)});
        }
    }
    for (const auto& tool : set.links->lacking_tools) {
        judgement.add({Weight::warning, fault_of_tool(tool, *member_named(set, tool.package).build)});
    }
    return judgement;
}

}  // namespace envresolve::verdict
