#pragma once

#include "check/static_check.hpp"
#include "context/context.hpp"
#include "fleet/machines.hpp"
#include "repair/repair_plan.hpp"
#include "smoke/steps.hpp"

namespace envresolve::check {

enum class SmokeLevel {
    none,
    driver,  ///< Our own kernels, and the loading of the environment's modules.
    full,    ///< Each package too.
};

/// "driver" or "full"; nothing for none.
Result<SmokeLevel> parse_smoke_level(std::string_view name);

struct Options {
    std::string environment;  ///< Or a lock file, or an image. Empty for the active environment.
    fleet::TargetFlags target;
    environment::Selection selection;
    Strings extras;  ///< Of a lock file, like the groups.
    Strings groups;
    fs::path lock;
    fs::path job;
    SmokeLevel smoke = SmokeLevel::none;
    Variables variables;  ///< They replace this process's own of the same names.
};

struct Outcome {
    fs::path prefix;
    fs::path lock_file;  ///< Set in the place of the prefix, if that is what was checked.
    Target target;
    StaticResult files;
    std::vector<smoke::Step> steps;
    Judgement judgement;                ///< Of the machines, the files, the lock and the smoke tests together.
    Question question;                  ///< What was asked of the files.
    Variables variables;                ///< Those under which it was asked.
    std::shared_ptr<ImageCheck> image;  ///< Null unless the prefix is in an image.
    std::string runs_on;                ///< For an image that fails, what selects the fleet's nodes on which it runs.
    std::string image_user;             ///< Whom the image runs as; empty for root.
    // `plan_fixes` sets these.
    std::optional<repair::RepairPlan> plan;
    std::string apply_command;
};

/// Checks an environment on this machine, or an image.
Outcome check_environment(const Options& options, const context::Context& context);

/// Makes one plan of the findings' remedies, and turns them into commands. It costs a search, so it is left to callers
/// that will show them.
void plan_fixes(Outcome& outcome, const context::Context& context);

}  // namespace envresolve::check
