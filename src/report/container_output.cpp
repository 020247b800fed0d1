#include "report/container_output.hpp"

#include "report/plan_output.hpp"

namespace envresolve::report {
namespace {

Json container_file_report(const container::ContainerFile& file, const catalog::Catalog& catalog) {
    auto report = report_of(file.target, file.judgement);
    if (const auto* lock = std::get_if<lock::Lock>(&file.packages)) {
        report["packages"] = lock::files_json(*lock);
    } else {
        report["packages"] = packages_json(std::get<resolve::Solution>(file.packages), catalog);
    }
    report["base_image"] = file.base_image;
    report["text"] = file.text;
    put(report, "path", file.path);
    put(report, "side_files", Strings(file.side_files.begin(), file.side_files.end()));
    put(report, "stale", file.is_stale);
    return report;
}

Json trial_report(const container::Trial& trial) {
    auto report = report_of(trial.target, trial.judgement);
    if (trial.was_checked) {
        report["packages"] = trial.packages;
        report["smoke"] = trial.smoke;
    }
    if (trial.static_verdict) report["static_verdict"] = name_of(*trial.static_verdict);
    put(report, "engine", trial.engine);
    put(report, "image", trial.image);
    put(report, "built", trial.built);
    return report;
}

void print_trial_summary(const container::Trial& trial) {
    if (trial.built) print_line("{}", *trial.built ? "Built the image." : "The image is up to date.");
    if (!trial.was_checked) return;
    const auto where = trial.engine.empty() ? "a temporary environment" : trial.image + " with " + trial.engine;
    const auto labels = strings_of(trial.packages, [](const Json& package) {
        return text_field(package, "name") + " " + text_field(package, "version");
    });
    print_line("Checked in {}: {}", where, join(labels, ", "));
    if (trial.static_verdict) return;
    const auto passed =
        std::ranges::count_if(trial.smoke, [](const Json& step) { return text_field(step, "outcome") == "passed"; });
    print_line("{} passed there.", counted(static_cast<std::size_t>(passed), "smoke step"));
}

}  // namespace

int print_container_file(const container::ContainerFile& file, const catalog::Catalog& catalog) {
    const int code = file.is_stale == false ? 0 : exit_code(file.judgement.verdict());
    if (output_settings().json) {
        print_json(container_file_report(file, catalog));
        return code;
    }
    const bool quiet = output_settings().quiet;
    if (!quiet) print_line(Outlet::err, "{}", describe(file.target));
    print_findings(file.judgement, Outlet::err);
    if (file.path.empty()) {
        print_text(file.text);
    } else if (!quiet && !file.is_stale) {
        print_line("Wrote {}", file.path);
        for (const auto& other : file.side_files) print_line("Wrote {}", fs::proximate(other).native());
    } else if (!quiet && !*file.is_stale) {
        print_line("{} is up to date.", file.path);
    }
    return code;
}

int print_trial(const container::Trial& trial) {
    const int code = exit_code(trial.judgement.verdict());
    if (output_settings().json) {
        print_json(trial_report(trial));
    } else if (!output_settings().quiet) {
        print_trial_summary(trial);
        print_line("{}", describe(trial.target));
        print_findings(trial.judgement);
        print_verdict(trial.judgement, trial.target);
    } else if (code != 0) {
        print_findings(trial.judgement, Outlet::err);
    }
    return code;
}

}  // namespace envresolve::report
