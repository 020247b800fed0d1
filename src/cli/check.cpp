#include "check/lock_check.hpp"
#include "cli/command.hpp"
#include "report/check_output.hpp"

namespace envresolve::cli {
namespace {

struct CheckArguments {
    std::string environment;
    fleet::TargetFlags target;
    context::SourceFlags sources;
    Strings packages;
    Strings extras;
    Strings groups;
    Strings ignored;
    std::string lock;
    std::string job;
    std::string smoke;
    bool strict = false;
};

int run_check(const CheckArguments& arguments, const context::Context& context) {
    const check::Options options{
        .environment = arguments.environment,
        .target = arguments.target,
        .selection = {.only = package_names_in(arguments.packages), .ignored = package_names_in(arguments.ignored)},
        .extras = arguments.extras,
        .groups = arguments.groups,
        .lock = arguments.lock,
        .job = arguments.job,
        .smoke = must(check::parse_smoke_level(arguments.smoke))};
    const bool is_lock = check::names_lock_file(options.environment);
    auto outcome = is_lock ? check::check_lock(options, context) : check::check_environment(options, context);
    const int code = report::exit_code(outcome.judgement.verdict(), arguments.strict);
    const auto& settings = report::output_settings();
    const bool tells_only_warnings = code == 0 && settings.quiet && !settings.json;
    if (!is_lock && !tells_only_warnings) check::plan_fixes(outcome, context);
    report::print_check(outcome);
    return code;
}

CommandSpec check_command() {
    static CheckArguments arguments;
    const OptionSpecs options{
        {.names = "environment",
         .value = "ENV|LOCK_FILE|IMAGE",
         .help = "An environment, a lock file or a container image. The default is the active environment, or the "
                 "project's",
         .into = &arguments.environment},
        {.names = "--package",
         .value = "NAME",
         .help = "Check only this package and what it requires. Repeatable",
         .into = &arguments.packages},
        {.names = "--ignore",
         .value = "NAME",
         .help = "Leave this package out. Repeatable",
         .into = &arguments.ignored},
        {.names = "--extra",
         .value = "NAME",
         .help = "Of a lock file, also this extra. Repeatable",
         .into = &arguments.extras},
        {.names = "--group",
         .value = "NAME",
         .help = "Of a lock file, also this group, or pixi's environment. Repeatable",
         .into = &arguments.groups},
        {.names = "--lock",
         .value = "FILE",
         .help = "Also report where the environment differs from this lock file",
         .into = &arguments.lock},
        {.names = "--job",
         .value = "FILE",
         .help =
             "Check what this sbatch script or Kubernetes manifest runs, on every kind of node that it could land on",
         .into = &arguments.job},
        {.names = "--smoke",
         .value = "driver|full",
         .help = "Also run kernels: our own, or with full each package's too",
         .into = &arguments.smoke,
         .implied = "driver"},
        {.names = "--strict", .help = "Exit with 1 on jit and partial too", .into = &arguments.strict}};
    return {.name = "check",
            .summary = "Check that an installed environment, a lock file or an image runs on the target",
            .examples = {"envresolve check --quiet || exit", "envresolve check .venv --gpu V100 --driver 535",
                         "envresolve check uv.lock --gpu H100 --driver 570",
                         "envresolve check trainer.sif --partition h100", "envresolve check --smoke=full"},
            .options = options + options_of(arguments.sources) + options_of(arguments.target),
            .run = [](const context::Context& context) { return run_check(arguments, context); },
            .sources = &arguments.sources};
}

const Registration check_registration(20, check_command);

}  // namespace
}  // namespace envresolve::cli
