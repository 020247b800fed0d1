#include "explain/remedy.hpp"

#include "explain/suspects.hpp"
#include "package/family.hpp"
#include "util/log.hpp"
#include "verdict/judge.hpp"

namespace envresolve {
namespace {

/// Stands in for an unnamed GPU: every toolkit since CUDA 10 compiles for it.
constexpr Capability common_gpu{7, 5};

Requirement requirement(const std::string& name, const std::string& versions = "") {
    return {.name = name, .specifier = must(Specifier::parse(versions))};
}

class Prescriber {
public:
    Prescriber(const Diagnosis& diagnosis, const Indexes& indexes, Matrix& matrix)
        : situation_(diagnosis.situation),
          best_(diagnosis.best()),
          indexes_(indexes),
          matrix_(matrix),
          target_(situation_.target) {}

    Prescription run() && {
        auto wanted = requirements();
        if (wanted.empty() || !complete_target()) return {};
        const bool pinned = std::ranges::any_of(wanted, [](const auto& one) { return !one.specifier.empty(); });
        if (best_.reading->remedy != Remedy::upgrade)
            offer(wanted, pinned ? "keep your versions" : "install a build that fits");
        offer_first_full_support(wanted);
        if (result_.choices.empty()) return {};
        return std::move(result_);
    }

private:
    bool is_tracked(const std::string& name) const {
        return !matrix_.rows(name).empty() || !family_of(name).spellings.empty();
    }

    std::string pin_of(const Suspect& suspect) const {
        const bool follows =
            best_.reading->remedy == Remedy::realign && family_of(suspect.name).role != Family::Role::framework;
        if (!suspect.version || follows) return "";
        if (suspect.version->is_prerelease() && !suspect.builds.empty()) return ">=" + suspect.version->base().str();
        if (suspect.version->is_prerelease()) return "";
        if (best_.reading->remedy == Remedy::match_toolkit && suspect.name == "torch") {
            for (const auto* build : builds_of(matrix_, suspect.name, suspect.version, target_.platform)) {
                if (build->cuda && build->cuda->str() == situation_.facts["toolkit_cuda"] &&
                    !build->version->local.empty())
                    return "==" + build->version->str();
            }
        }
        const bool keeps_variant = best_.reading->remedy == Remedy::realign && suspect.builds.size() == 1 &&
                                   suspect.is_exact && suspect.builds.front().cuda &&
                                   !suspect.builds.front().is_conda();
        if (keeps_variant && suspect.builds.front().version) return "==" + suspect.builds.front().version->str();
        return "==" + suspect.version->without_local().str() + (suspect.version->release.size() < 3 ? ".*" : "");
    }

    /// The packages of the framework that failed; a listing may hold other frameworks, which are left alone.
    std::vector<Requirement> requirements() const {
        auto failed = best_.finding.package.empty() ? situation_.facts["framework"] : best_.finding.package;
        if (failed.empty() && !situation_.suspects.empty()) failed = situation_.suspects.front().name;
        const auto side_of = [](const std::string& name) {
            return family_of(name).is_tied_to_torch() ? "torch" : name;
        };
        std::vector<Requirement> wanted;
        for (const auto& suspect : situation_.suspects) {
            if (side_of(suspect.name) == side_of(failed) && is_tracked(suspect.name))
                wanted.push_back(requirement(suspect.name, pin_of(suspect)));
        }
        for (const auto& name : {failed, situation_.facts["companion"]}) {
            if (!name.empty() && side_of(name) == side_of(failed) && is_tracked(name) &&
                std::ranges::find(wanted, name, &Requirement::name) == wanted.end())
                wanted.push_back(requirement(name));
        }
        // Without the framework's version, what goes with it cannot be chosen.
        if (best_.reading->remedy == Remedy::realign && (wanted.empty() || wanted.front().specifier.empty())) return {};
        return wanted;
    }

    bool complete_target() {
        target_.jit = JitMode::normal;
        // GPUs that a report names may be in different machines, and then only the failing one needs a cure.
        const auto failing = std::ranges::find(target_.gpus, best_.finding.gpu, &Gpu::label);
        if (failing != target_.gpus.end() && situation_.facts["several_gpus"].empty() && !target_.is_this_machine)
            target_.gpus = {*failing};
        if (target_.gpus.empty()) {
            if (!target_.driver) return false;
            target_.gpus = {{common_gpu.sm(), common_gpu}};
            result_.notes.push_back(
                fmt::format("The report names no GPU, so {} is assumed; give yours with --gpu.", common_gpu.sm()));
        }
        assume_driver(target_);
        return true;
    }

    void offer(const std::vector<Requirement>& wanted, const std::string& change) {
        const auto plan = make_plan({.requirements = wanted, .indexes = indexes_}, target_, matrix_);
        if (plan.solution.found) return add(plan, change);
        if (plan.judgement.verdict() == Verdict::unknown) return;
        result_.notes.push_back(fmt::format("No build of {} runs there, so these versions cannot stay as they are.",
                                            in_prose(strings_of(wanted))));
        result_.choices = plan.alternatives;
    }

    void add(const Plan& plan, const std::string& change) {
        const auto command = join(plan.commands, " && ");
        if (std::ranges::find(result_.choices, command, &Alternative::command) != result_.choices.end()) return;
        result_.choices.push_back({fmt::format("{}: {}{}", change, summary_of(plan.solution),
                                               plan.drivers.empty() ? "" : ", on driver " + plan.drivers),
                                   plan.solution, command});
    }

    /// A CUDA older than the GPU may run on it, but its compilers and libraries do not know it. This offers the nearest
    /// torch whose CUDA does.
    void offer_first_full_support(std::vector<Requirement> wanted) {
        const auto newest = std::ranges::max(target_.gpus, {}, &Gpu::capability);
        const auto* generation = newest.capability ? find_generation(*newest.capability) : nullptr;
        const auto* offered = result_.first_command();
        const auto* chosen = offered != nullptr ? offered->solution.torch() : nullptr;
        if (generation == nullptr || wanted.front().name != "torch" ||
            (chosen != nullptr && chosen->build->cuda >= generation->first_cuda))
            return;
        const auto* stated = situation_.facts.package("torch");
        auto builds = builds_of(matrix_, "torch", std::nullopt, target_.platform);
        std::ranges::stable_sort(builds, {}, [](const Build* build) { return build->version->base(); });
        if (stated == nullptr) std::ranges::reverse(builds);
        for (auto& other : wanted) other.specifier = {};
        for (const auto* build : builds) {
            if (build->is_conda() || build->cuda < generation->first_cuda ||
                (stated != nullptr && build->version->base() < stated->version.base()) ||
                judge(*build, target_).verdict() != Verdict::native)
                continue;
            wanted.front() = requirement("torch", "==" + build->version->str());
            const auto plan = make_plan({.requirements = wanted, .indexes = indexes_}, target_, matrix_);
            if (plan.solution.found)
                return add(plan, fmt::format("{}a CUDA that knows {}", offered != nullptr ? "safer, " : "",
                                             newest.capability->sm()));
        }
    }

    const Situation& situation_;
    const Explanation& best_;
    const Indexes& indexes_;
    Matrix& matrix_;
    Target target_;
    Prescription result_;
};

}  // namespace

const Alternative* Prescription::first_command() const {
    const auto found = std::ranges::find_if(choices, [](const Alternative& choice) { return !choice.command.empty(); });
    return found == choices.end() ? nullptr : &*found;
}

Prescription prescribe(const Diagnosis& diagnosis, const Indexes& indexes, Matrix& matrix) {
    const auto& best = diagnosis.best();
    const bool setting_is_at_fault = best.finding.fix.starts_with("unset ");
    if (best.reading->remedy == Remedy::none || setting_is_at_fault) return {};
    try {
        return Prescriber(diagnosis, indexes, matrix).run();
    } catch (const Error& error) {
        log(LogLevel::warning, "no install command could be worked out: {}", error.what());
        return {};
    }
}

}  // namespace envresolve
