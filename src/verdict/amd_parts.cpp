#include "rocm/kernel_files.hpp"
#include "rocm/loading.hpp"
#include "util/lists.hpp"
#include "verdict/amd_code.hpp"
#include "verdict/weighing.hpp"

namespace envresolve::verdict {
namespace {

using Outcome = rocm::Loading::Outcome;

class PartsJudge {
public:
    PartsJudge(const PackageSet& set, const Gpu& gpu, const catalog::Catalog& catalog)
        : set_(set), gpu_(gpu), catalog_(catalog) {}

    Judgement run() && {
        const auto* carrier = runtime_carrier();
        for (const auto& member : set_.members) {
            if (member.why == Member::Why::present) continue;
            for (const auto& [name, targets] : member.build->kernel_files) judge_kernel_files(member, name);
            judge_packed_code(member);
            if (member.build.get() == carrier) {
                judge_runtime_knows_gpu(member);
            } else if (carrier != nullptr && member.build->anchor == carrier->name) {
                judge_formats(member, *carrier);
            }
        }
        return std::move(judgement_);
    }

private:
    void add(Weight weight, Fault fault, const Member& member) {
        fault.package = member.build->name;
        fault.gpu = gpu_.label();
        judgement_.add({std::min(weight, greatest_weight(member, catalog_)), std::move(fault)});
    }

    /// The framework whose variant names the ROCm that it brings; null if there is none.
    const Build* runtime_carrier() const {
        for (const auto& member : set_.members) {
            const auto& build = *member.build;
            const auto version = build.variant.rocm();
            if (version && version->size() > 1 && catalog_.family(build.name).role == catalog::Role::framework)
                return &build;
        }
        return nullptr;
    }

    /// The files for a GPU may come in a package of their own.
    void judge_kernel_files(const Member& member, const std::string& name) {
        const auto* library = rocm::find_kernel_library(name);
        if (library == nullptr) return;
        std::vector<rocm::Gfx> targets;
        for (const auto& other : set_.members) {
            if (!other.build->kernel_files.contains(name)) continue;
            for (const auto& target : other.build->kernel_files.at(name)) {
                if (rocm::covers(target, gpu_.gfx->processor)) return;
                targets.push_back({.processor = target});
            }
        }
        rocm::sort_targets(targets);
        auto fault = lack_of_amd_code(fmt::format("the {} of {}", name, member.build->label()), targets, gpu_);
        fault.message += ", so " + library->without;
        add(library->is_essential ? Weight::fails : Weight::note, std::move(fault), member);
    }

    std::vector<rocm::Gfx> archived_targets(const std::string& kpack_name) const {
        std::vector<rocm::Bundle> bundles;
        for (const auto& member : set_.members) {
            for (const auto& library : member.build->libraries) {
                if (library.format == "kpack" && has(library.kpack_names, kpack_name)) append(bundles, library.bundles);
            }
        }
        return rocm::targets_of(bundles);
    }

    /// Some of a package's libraries are built for a few GPUs alone, so one that has code is enough.
    void judge_packed_code(const Member& member) {
        const binary::Library* lacking = nullptr;
        for (const auto& library : member.build->libraries) {
            if (library.format == "kpack" || library.kpack_names.empty()) continue;
            // The runtime does not fall back to SPIR-V in an archive.
            const auto targets = archived_targets(library.kpack_names.front());
            if (rocm::load_bundle(targets, *gpu_.gfx).outcome == Outcome::native) return;
            if (lacking == nullptr) lacking = &library;
        }
        if (lacking == nullptr) return;

        const auto targets = archived_targets(lacking->kpack_names.front());
        const bool sees_all = set_.links && set_.links->unread.empty() && !set_.links->hides_packages();
        Fault fault{.cause = Cause::library_missing,
                    .message = fmt::format("{} keeps its GPU code in other packages, and the one for {} is not {}",
                                           member.build->label(), gpu_.label(), sees_all ? "installed" : "in view"),
                    .evidence = {lacking->path + " looks for its code in kpack archives"},
                    .remedy = Advice{fmt::format("install {}[device-{}], from the index that it came from",
                                                 member.build->name, gpu_.gfx->processor)},
                    .path = lacking->path};
        if (!targets.empty()) fault.evidence.push_back("there are archives for " + join(strings_of(targets), " "));
        add(sees_all ? Weight::fails : Weight::unknown, std::move(fault), member);
    }

    void judge_runtime_knows_gpu(const Member& carrier) {
        const auto runtime = carrier.build->variant.rocm().value().major_minor();
        const auto* processor = rocm::find_processor(gpu_.gfx->processor);
        if (processor == nullptr || processor->first_runtime <= runtime) return;
        add(Weight::fails,
            {.cause = Cause::arch_too_new,
             .message = fmt::format("{} uses ROCm {}, which does not know {}, and so finds no GPU",
                                    carrier.build->label(), runtime.str(), gpu_.label()),
             .evidence = {fmt::format("{} needs ROCm {} at least", processor->name, processor->first_runtime->str())}},
            carrier);
    }

    /// An extension is built by whichever compiler the machine has, and loaded by its framework's runtime.
    void judge_formats(const Member& member, const Build& carrier) {
        for (const auto& library : member.build->libraries) {
            for (const auto& bundle : library.bundles) {
                const auto* target = rocm::load_bundle(bundle.targets, *gpu_.gfx).target;
                if (target == nullptr) continue;
                for (const auto& format : rocm::formats_of(bundle, *target))
                    judge_format(format, member, library, carrier);
            }
        }
    }

    void judge_format(const rocm::CodeFormat& format, const Member& member, const binary::Library& library,
                      const Build& carrier) {
        const auto runtime = carrier.variant.rocm().value().major_minor();
        if (runtime >= format.first_reading) return;
        const bool is_refused = runtime <= format.last_refusing;
        add(is_refused ? Weight::fails : Weight::unknown,
            {.cause = Cause::package_mismatch,
             .message =
                 fmt::format("{} holds {}, which the ROCm {} of {} {} read", member.build->label(), format.description,
                             runtime.str(), carrier.label(), is_refused ? "cannot" : "may not"),
             .evidence = {fmt::format("ROCm {} and later read it", format.first_reading.str())},
             .remedy = Advice{fmt::format("build {} with ROCm {}", member.build->name, runtime.str())},
             .path = library.path},
            member);
    }

    const PackageSet& set_;
    const Gpu& gpu_;
    const catalog::Catalog& catalog_;
    Judgement judgement_;
};

}  // namespace

Judgement judge_amd_parts(const PackageSet& set, const Gpu& gpu, const catalog::Catalog& catalog) {
    return PartsJudge(set, gpu, catalog).run();
}

}  // namespace envresolve::verdict
