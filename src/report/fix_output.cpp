#include "report/fix_output.hpp"

#include "report/check_output.hpp"
#include "report/dockerfile_lines.hpp"
#include "util/lists.hpp"

namespace envresolve::report {
namespace {

/// A step of a plan, as the reader sees it.
struct WordedStep {
    std::string text;
    Strings commands;
    Strings cautions;
    bool is_automatic = false;
    bool is_shell = true;  ///< Else its commands are lines of a Dockerfile.
};

Strings lines_of(const std::vector<InstallStep>& steps) {
    return strings_of(steps, [](const InstallStep& step) { return step.str(Shell::posix); });
}

WordedStep worded(const repair::ManualStep& step) {
    const auto& remedy = step.remedy;
    const auto words = wording_of(remedy);
    if (const auto command = wording_of(step.command); !command.empty()) return {.text = words, .commands = {command}};
    if (const auto* choice = std::get_if<ChooseAgain>(&remedy)) {
        if (choice->package.empty()) return {.text = "see what to install for this target", .commands = {words}};
        return {.text = "see which builds run there, or what else would have to change", .commands = {words}};
    }
    const auto* edit = std::get_if<EditVariable>(&remedy);
    const bool is_command = (edit != nullptr && edit->entry.empty()) || std::holds_alternative<SetVariable>(remedy) ||
                            std::holds_alternative<ExtendLibraryPath>(remedy);
    if (is_command) return {.text = "in your shell, and in each job's script", .commands = {words}};
    return {.text = words};
}

WordedStep worded_for_image(const repair::ManualStep& step, const std::string& user) {
    const auto lines = dockerfile_lines_for(step, user);
    if (lines.empty()) return worded(step);
    return {.text = "add to its Dockerfile", .commands = lines, .is_shell = false};
}

WordedStep worded(const repair::PackageWork& work, const check::Outcome& outcome) {
    const auto changes = join(work.changes, "; ");
    if (!outcome.image) return {.text = changes, .commands = lines_of(work.steps), .is_automatic = work.can_be_applied};
    return {.text = changes + "; add to its Dockerfile",
            .commands = dockerfile_lines_for(Install{.steps = work.steps}, outcome.image_user),
            .is_shell = false};
}

std::vector<WordedStep> worded(const check::Outcome& outcome) {
    const auto& plan = outcome.plan.value();
    std::vector<WordedStep> steps;
    const auto add_manual = [&](const repair::ManualStep& step) {
        steps.push_back(outcome.image ? worded_for_image(step, outcome.image_user) : worded(step));
    };
    std::ranges::for_each(plan.first, add_manual);
    std::vector<repair::ManualStep> last;
    if (const auto& work = plan.packages) {
        auto& step = steps.emplace_back(worded(*work, outcome));
        for (const auto& finding : work->side_effects.findings) {
            if (std::holds_alternative<ExtendLibraryPath>(finding.remedy)) {
                last = {{.remedy = finding.remedy}};
            } else {
                step.cautions.push_back(finding.message);
            }
        }
    }
    append(last, plan.last);
    std::ranges::for_each(last, add_manual);
    return steps;
}

std::string running_elsewhere(const check::Outcome& outcome) {
    return "run it as it is, on the nodes of: " + outcome.runs_on;
}

std::string undo_command(const setup::Repair& repair) {
    return repair.undo_script.empty() ? "" : shell_line({"sh", repair.undo_script});
}

}  // namespace

Json repair_plan_json(const check::Outcome& outcome) {
    auto list = Json::array();
    for (const auto& step : worded(outcome)) {
        list.push_back({{"step", step.text}, {"commands", step.commands}, {"automatic", step.is_automatic}});
        put(list.back(), "cautions", step.cautions);
    }
    if (!outcome.runs_on.empty())
        list.push_back({{"step", "or " + running_elsewhere(outcome)}, {"commands", Strings()}, {"automatic", false}});
    return list;
}

void print_repair_plan(const check::Outcome& outcome, Outlet outlet) {
    const auto steps = worded(outcome);
    if (steps.size() > 1) print_line(outlet, "Fix:");
    std::string automatic;
    for (std::size_t number = 1; const auto& step : steps) {
        const auto label = steps.size() > 1 ? fmt::format("  {}.", number) : "Fix:";
        const auto* indent = steps.size() > 1 ? "     " : "  ";
        print_line(outlet, "{} {}", label, one_line(step.text));
        for (const auto& command : step.commands)
            print_line(outlet, "{}{}{}", indent, one_line(command),
                       step.is_shell && &command != &step.commands.back() ? " &&" : "");
        for (const auto& caution : step.cautions) print_line(outlet, "{}afterwards: {}", indent, one_line(caution));
        if (step.is_automatic) automatic = steps.size() > 1 ? fmt::format("step {}", number) : "that";
        ++number;
    }
    if (!automatic.empty() && !outcome.apply_command.empty())
        print_line(outlet, "To do {}, with a way back: {}", automatic, one_line(outcome.apply_command));
    if (!outcome.runs_on.empty())
        print_line(outlet, "{} {}", steps.empty() ? "Fix:" : "Or", one_line(running_elsewhere(outcome)));
}

int print_fix(const check::Outcome& outcome) {
    const auto& settings = output_settings();
    const auto steps = worded(outcome);
    if (settings.quiet && !settings.json) {
        // A script for a shell, in which what is no command is a comment.
        for (const auto& step : steps)
            print_line("{}", step.commands.empty() ? "# " + one_line(step.text) : join(step.commands, " && "));
    } else {
        print_check(outcome);
        if (steps.empty() && !settings.json) print_line("Nothing to fix.");
    }
    return exit_code(outcome.judgement.verdict());
}

int print_repair(const setup::Repair& repair) {
    const auto& settings = output_settings();
    const auto undo = undo_command(repair);
    auto outcome = repair.check;
    outcome.apply_command.clear();
    if (settings.json) {
        auto report = check_report(outcome);
        report["commands"] = lines_of(repair.steps);
        report["applied"] = !undo.empty();
        report["changes"] = repair.changes;
        put(report, "undo", undo);
        put(report, "undone", repair.undone);
        print_json(report);
        return exit_code(outcome.judgement.verdict());
    }
    const auto outlet = settings.quiet ? Outlet::err : Outlet::out;
    if (!undo.empty() && !settings.quiet) {
        for (const auto& change : repair.changes) print_line("{}", one_line(change));
        print_line("What was replaced is kept in {}, until you delete that.",
                   repair.undo_script.parent_path().native());
    }
    if (!undo.empty()) print_line(outlet, "To undo it: {}", undo);
    print_check(outcome);
    if (!repair.undone.empty()) {
        print_line(outlet, "That fix did not help, and was undone. After it, {}", one_line(repair.undone));
    } else if (undo.empty() && !settings.quiet) {
        print_line("Nothing was changed{}.", outcome.plan.value().empty() ? "" : ": only you can do the above");
    }
    return exit_code(outcome.judgement.verdict());
}

}  // namespace envresolve::report
