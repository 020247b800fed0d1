#include "cli/lock_options.hpp"
#include "container/staleness.hpp"
#include "os/process.hpp"
#include "os/variables.hpp"
#include "report/container_output.hpp"
#include "report/lock_output.hpp"
#include "util/lists.hpp"

namespace envresolve::cli {
namespace {

/// As they were typed, but for those that change only what is printed. What is checked counts as the output.
Strings arguments_to_record(const OptionSpecs& options) {
    Strings arguments;
    for (const auto& option : options) {
        const std::string name(cut(option.names, ",").first);
        const auto add = [&](const std::string& value) {
            if (name.starts_with('-')) arguments.push_back(name);
            arguments.push_back(value);
        };
        if (name == "--check") continue;
        if (const auto* flag = std::get_if<bool*>(&option.into); flag != nullptr && **flag) arguments.push_back(name);
        if (const auto* value = std::get_if<std::string*>(&option.into); value != nullptr && !(*value)->empty())
            add(**value);
        if (const auto* values = std::get_if<Strings*>(&option.into)) std::ranges::for_each(**values, add);
    }
    return arguments;
}

/// The file's own command is run by this program again, with no shell, and writes nothing.
int check_by_recorded_call(const std::string& file, bool is_offline) {
    const auto call = container::recorded_call(file);
    if (std::ranges::any_of(call.arguments,
                            [](const std::string& word) { return word.starts_with("--check") || word == "--"; }))
        throw bad_input("{} names a command that could not have made it", file);
    Strings arguments{os::own_path(), "dockerfile", "--check", fs::proximate(file, call.folder)};
    const auto& settings = report::output_settings();
    if (settings.json) arguments.emplace_back("--json");
    if (settings.quiet) arguments.emplace_back("--quiet");
    if (is_offline && !has(call.arguments, "--offline")) arguments.emplace_back("--offline");
    append(arguments, call.arguments);
    const auto result = os::run_program(arguments, {.timeout = std::chrono::hours(1), .folder = call.folder});
    report::print_text(result.err, report::Outlet::err);
    report::print_text(result.out);
    if (result.exit_code < 0 || result.exit_code > 3) throw unavailable("the command in {} {}", file, result.ending());
    return result.exit_code;
}

int run_dockerfile(container::DockerfileFlags& flags, const OptionSpecs& options, const context::Context& context) {
    auto others = arguments_to_record(options);
    std::erase(others, "--offline");
    if (!flags.check.empty() && others.empty()) return check_by_recorded_call(flags.check, context.flags.offline);
    if (!flags.check.empty()) flags.output = flags.check;
    flags.typed = arguments_to_record(options);
    const auto file = container::write_container_file(flags, context, report::progress_bar());
    if (!file) return report::print_refusal(file.error(), context.catalog);
    return report::print_container_file(*file, context.catalog);
}

CommandSpec dockerfile_command() {
    static container::DockerfileFlags flags;
    static context::SourceFlags sources;
    const OptionSpecs own{
        {"--format", "docker|apptainer", "The kind of file. The default is docker", &flags.format},
        {"--base-image", "IMAGE", "Build on this image, and not on a slim Python", &flags.base_image},
        {"--wheelhouse", "DIR", "Install from this folder of `download`, with no network", &flags.wheelhouse},
        {"--project", "DIR", "Make the image of this application, with the versions of its own lock", &flags.project},
        {"--check", "FILE", "Write nothing, and exit with 1 if this file is stale", &flags.check},
        {"-o,--output", "FILE", "Where to write. The default is stdout", &flags.output}};
    const auto options = options_of(flags.job, sources) + own;
    return {.name = "dockerfile",
            .summary = "Write a Dockerfile or an Apptainer definition for builds that run on the target",
            .examples = {"envresolve dockerfile --project . --gpu H100 -o Dockerfile",
                         "envresolve dockerfile --check Dockerfile",
                         "envresolve dockerfile torch --gpu H100 --python 3.12 -o Dockerfile",
                         "envresolve dockerfile --wheelhouse wheelhouse --format apptainer -o app.def"},
            .options = options,
            .run = [options](const context::Context& context) { return run_dockerfile(flags, options, context); },
            .sources = &sources};
}

const Registration dockerfile_registration(80, dockerfile_command);

}  // namespace

}  // namespace envresolve::cli
