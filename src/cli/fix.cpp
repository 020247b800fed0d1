#include "check/lock_check.hpp"
#include "cli/command.hpp"
#include "image/image.hpp"
#include "report/fix_output.hpp"
#include "setup/transaction.hpp"
#include "util/log.hpp"

namespace envresolve::cli {
namespace {

struct FixArguments {
    std::string environment;
    fleet::TargetFlags target;
    context::SourceFlags sources;
    Strings packages;
    Strings ignored;
    bool apply = false;
};

int run_fix(const FixArguments& arguments, const context::Context& context) {
    const check::Options options{
        .environment = arguments.environment,
        .target = arguments.target,
        .selection = {.only = package_names_in(arguments.packages), .ignored = package_names_in(arguments.ignored)}};
    if (check::names_lock_file(options.environment))
        throw bad_input("fix takes an installed environment; for a lock file, `envresolve check` prints the edit");
    if (image::names_image(options.environment))
        throw bad_input("fix takes an installed environment; for an image, `envresolve check` prints the lines to add");
    if (arguments.apply) return report::print_repair(setup::repair_environment(options, context));

    auto outcome = check::check_environment(options, context);
    if (setup::Transaction::is_unfinished(fs::canonical(outcome.prefix)))
        log(LogLevel::warning, "a change to this environment has not finished; if it was killed, --apply undoes it");
    check::plan_fixes(outcome, context);
    return report::print_fix(outcome);
}

CommandSpec fix_command() {
    static FixArguments arguments;
    const OptionSpecs options{
        {.names = "environment",
         .value = "ENV",
         .help = "A virtual, conda or pixi environment. The default is the one that `check` takes",
         .into = &arguments.environment},
        {.names = "--apply",
         .help = "Carry the plan out, check again, and print the command that undoes it",
         .into = &arguments.apply},
        {.names = "--package",
         .value = "NAME",
         .help = "Fix only this package and what it requires. Repeatable",
         .into = &arguments.packages},
        {.names = "--ignore",
         .value = "NAME",
         .help = "Leave this package's faults out. Repeatable",
         .into = &arguments.ignored}};
    return {.name = "fix",
            .summary = "Print one plan that repairs an installed environment, or carry it out",
            .examples = {"envresolve fix", "envresolve fix .venv --gpu V100 --driver 535 --apply"},
            .options = options + options_of(arguments.sources) + options_of(arguments.target),
            .run = [](const context::Context& context) { return run_fix(arguments, context); },
            .sources = &arguments.sources};
}

const Registration fix_registration(25, fix_command);

}  // namespace
}  // namespace envresolve::cli
