#include "lock/solver_run.hpp"
#include "net/transfer.hpp"
#include "net/url.hpp"
#include "resolve/commands.hpp"
#include "util/environment.hpp"

namespace envresolve {

std::vector<LockedFile> solve_with_conda(const Plan& plan, const Target& target) {
    const Strings clients{"micromamba", "mamba", "conda"};
    const auto client = std::ranges::find_if(clients, [](const auto& name) { return find_program(name).has_value(); });
    if (client == clients.end()) throw unavailable("locking conda packages needs micromamba, mamba or conda");
    const TemporaryFolder folder;
    Strings command{*client,
                    "create",
                    "--dry-run",
                    "--json",
                    "--yes",
                    "--prefix",
                    folder.path() / "environment",
                    "--override-channels"};
    for (const auto& channel : conda_channels(plan.solution, plan.request)) {
        const auto given = plan.request.indexes.given("conda-forge");
        command.insert(command.end(), {"-c", channel == without_credentials(given) ? given : channel});
    }
    if (network_settings().offline) command.emplace_back("--offline");
    std::ranges::copy(conda_specs(plan.solution, plan.request, target), std::back_inserter(command));
    ProcessOptions options{.environment = {{"CONDA_SUBDIR", conda_subdir(target.platform)}}};
    for (const auto& [name, value] : conda_overrides(plan.request, target)) options.environment[name] = value;
    // conda gives the addresses only of what it has not cached.
    if (*client == "conda") options.environment["CONDA_PKGS_DIRS"] = folder.path() / "packages";
    const auto actions = parse_json(run_solver(command, options)).value("actions", Json::object());
    std::vector<LockedFile> files;
    for (const auto& record : list_field(actions, *client == "conda" ? "FETCH" : "LINK")) {
        files.push_back(file_at(text_field(record, "name"), text_field(record, "version"), text_field(record, "url"),
                                text_field(record, "sha256")));
        const auto* pick = plan.solution.pick_of(files.back().name);
        files.back().index = pick != nullptr ? pick->build->index : "conda-forge";
    }
    return files;
}

}  // namespace envresolve
