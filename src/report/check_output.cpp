#include "report/check_output.hpp"

#include "check/image_check.hpp"
#include "repair/settings.hpp"
#include "report/dockerfile_lines.hpp"
#include "report/fix_output.hpp"

namespace envresolve::report {
namespace {

Json checked_package_json(const Build& build) {
    return {{"name", build.name},
            {"version", build.version ? build.version->without_local().str() : ""},
            {"variant", build.variant.str()},
            {"evidence", name_of(build.evidence)}};
}

bool is_step_worth_naming(const smoke::Step& step) {
    if (step.kind == smoke::Step::Kind::library) return false;
    return step.kind == smoke::Step::Kind::test || !step.passed();
}

std::string smoke_step_label(const smoke::Step& step) {
    if (step.passed()) return step.name;
    return fmt::format("{} ({})", step.name, smoke::name_of(step.outcome));
}

void print_smoke_steps(const std::vector<smoke::Step>& steps) {
    std::vector<std::pair<std::string, Strings>> lines;
    std::size_t libraries = 0;
    for (const auto& step : steps) {
        if (step.kind == smoke::Step::Kind::library && step.passed()) ++libraries;
        if (!is_step_worth_naming(step)) continue;
        if (lines.empty() || lines.back().first != step.subject) lines.emplace_back(step.subject, Strings());
        add_unique(lines.back().second, smoke_step_label(step));
    }
    for (const auto& [subject, names] : lines) print_line("Ran on {}: {}", subject, join(names, ", "));
    if (libraries != 0) {
        print_line("The driver loaded modules as expected from {} of the environment's libraries.", libraries);
    }
}

/// One GPU or driver that several packages do not suit is one cause.
bool shares_cause(const Finding& a, const Finding& b) {
    const bool lies_in_machine =
        a.cause == Cause::driver_too_old || a.cause == Cause::arch_too_old || a.cause == Cause::arch_too_new;
    return lies_in_machine && a.cause == b.cause && a.weight() == b.weight() && a.gpu == b.gpu && !a.is_note() &&
           a.remedy == b.remedy && !a.package.empty() && !b.package.empty() && a.package != b.package;
}

/// Each cause once, and without the remedies that the plan gives.
Judgement findings_before_plan(const Judgement& judgement) {
    Judgement told;
    std::vector<Strings> others;
    for (const auto& finding : judgement.findings) {
        const auto first =
            std::ranges::find_if(told.findings, [&](const Finding& one) { return shares_cause(one, finding); });
        if (first != told.findings.end() && !output_settings().verbose) {
            add_unique(others[static_cast<std::size_t>(first - told.findings.begin())], finding.package);
            continue;
        }
        told.findings.push_back(finding);
        others.emplace_back();
    }
    for (std::size_t i = 0; i < others.size(); ++i) {
        auto& finding = told.findings[i];
        if (!others[i].empty()) finding.evidence.push_back("the same goes for " + in_prose(others[i]));
        if (!finding.is_note()) finding.remedy = {};
    }
    return told;
}

Judgement headings_of(Judgement judgement) {
    for (auto& finding : judgement.findings) {
        finding.evidence.clear();
        finding.remedy = {};
    }
    return judgement;
}

Judgement with_dockerfile_lines(const check::Outcome& outcome) {
    auto judgement = outcome.judgement;
    for (auto& finding : judgement.findings) {
        const repair::ManualStep step{.remedy = finding.remedy,
                                      .command = repair::command_for(finding.remedy, outcome.variables)};
        const auto lines = dockerfile_lines_for(step, outcome.image_user);
        if (!lines.empty()) finding.remedy = Advice{join(lines, "\n")};
    }
    return judgement;
}

void print_check_quietly(const check::Outcome& outcome) {
    const auto& judgement = outcome.judgement;
    if (outcome.plan) {
        print_findings(findings_before_plan(judgement), Outlet::err);
        print_repair_plan(outcome, Outlet::err);
    } else {
        print_findings(judgement.verdict() < Verdict::unknown ? headings_of(judgement) : judgement, Outlet::err);
    }
}

}  // namespace

Json check_report(const check::Outcome& outcome) {
    auto report = report_of(outcome.target, outcome.image ? with_dockerfile_lines(outcome) : outcome.judgement);
    put(report, "environment", outcome.prefix.native());
    if (outcome.image) report["image"] = outcome.image->label();
    put(report, "runs_on", outcome.runs_on);
    put(report, "lock_file", outcome.lock_file.native());
    report["packages"] = Json::array();
    for (const auto& build : outcome.files.in_use) report["packages"].push_back(checked_package_json(*build));
    for (const auto& step : outcome.steps) report["smoke"].push_back(smoke::to_json(step));
    if (outcome.plan) report["plan"] = repair_plan_json(outcome);
    return report;
}

void print_check(const check::Outcome& outcome) {
    if (output_settings().json) return print_json(check_report(outcome));
    if (output_settings().quiet) return print_check_quietly(outcome);
    if (outcome.image) {
        print_line("Image: {}{}", one_line(outcome.image->label()),
                   outcome.prefix.empty() ? "" : ", with Python in " + one_line(outcome.prefix.native()));
    } else if (outcome.lock_file.empty()) {
        print_line("Environment: {}", outcome.prefix.empty() ? "not known" : outcome.prefix.native());
    } else {
        print_line("Lock file: {}", outcome.lock_file.native());
    }
    print_line("{}", describe(outcome.target));
    const auto labels = strings_of(outcome.files.in_use, std::mem_fn(&Build::label));
    if (!labels.empty()) print_line("Checked: {}", join(labels, ", "));
    print_smoke_steps(outcome.steps);
    print_findings(outcome.plan ? findings_before_plan(outcome.judgement) : outcome.judgement);
    print_verdict(outcome.judgement, outcome.target);
    if (outcome.plan) print_repair_plan(outcome, Outlet::out);
}

}  // namespace envresolve::report
