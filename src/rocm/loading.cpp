#include "rocm/loading.hpp"

#include "util/table.hpp"

namespace envresolve::rocm {
namespace {

using Feature = Gfx::Feature;
using Outcome = Loading::Outcome;

bool features_fit(const Gfx& code, const Gfx& gpu) {
    return (code.sramecc == Feature::any || code.sramecc == gpu.sramecc) &&
           (code.xnack == Feature::any || code.xnack == gpu.xnack);
}

/// For a GPU whose features are all set.
Loading load_on(const std::vector<Gfx>& targets, const Gfx& gpu, const Processor* processor) {
    for (const auto& name : {gpu.processor, processor != nullptr ? processor->generic : ""}) {
        for (const auto& target : targets) {
            if (target.processor == name && features_fit(target, gpu)) return {Outcome::native, &target};
        }
    }
    if (const auto spirv = std::ranges::find_if(targets, &Gfx::is_spirv); spirv != targets.end())
        return {Outcome::jit, &*spirv};
    const auto may_be_its_own = [](const Gfx& target) {
        return target.is_generic() || target.processor.starts_with("gfx-");
    };
    if (processor == nullptr && std::ranges::any_of(targets, may_be_its_own)) return {Outcome::uncertain};
    return {};
}

}  // namespace

Loading load_bundle(const std::vector<Gfx>& targets, const Gfx& gpu) {
    const auto* processor = find_processor(gpu.processor);
    auto set = gpu;
    if (set.xnack == Feature::any) set.xnack = Feature::off;  // Only HSA_XNACK=1 turns it on.
    if (set.sramecc == Feature::any && processor != nullptr) set.sramecc = processor->sramecc.value_or(Feature::off);
    if (set.sramecc != Feature::any) return load_on(targets, set, processor);

    set.sramecc = Feature::on;
    const auto with = load_on(targets, set, processor);
    set.sramecc = Feature::off;
    const auto without = load_on(targets, set, processor);
    const auto worse = with.outcome > without.outcome ? with : without;
    if (worse.outcome == Outcome::no_code && with.outcome != without.outcome) return {Outcome::uncertain};
    return worse;
}

std::vector<CodeFormat> formats_of(const Bundle& bundle, const Gfx& target) {
    Strings names;
    for (unsigned version = 1; version <= std::min(bundle.compression, 9U); ++version)
        names.push_back(fmt::format("ccob{}", version));
    names.push_back(fmt::format("code{}", bundle.code_version));
    if (target.is_generic()) names.emplace_back(bundle.compression != 0 ? "generic_in_ccob" : "generic");
    if (target.is_spirv()) names.emplace_back("spirv");

    std::vector<CodeFormat> formats;
    for (const auto& row : Table("data/rocm_formats.tsv")) {
        if (!has(names, row["format"])) continue;
        formats.push_back({.description = std::string(row["description"]),
                           .last_refusing = must(RocmVersion::parse(row["last_refusing"])),
                           .first_reading = must(RocmVersion::parse(row["first_reading"]))});
    }
    return formats;
}

}  // namespace envresolve::rocm
