#include "repair/edit_steps.hpp"

#include "conda/match_spec.hpp"
#include "install/aiming.hpp"
#include "install/commands.hpp"
#include "install/conda_commands.hpp"
#include "install/project_edit.hpp"
#include "net/url.hpp"
#include "os/files.hpp"
#include "repair/recompiling.hpp"
#include "util/lists.hpp"

namespace envresolve::repair {
namespace {

using Purpose = InstallStep::Purpose;

/// The channel in a conda package's record, by its name if it is on the public host; empty if it names none.
std::string channel_in_record(const Inventory::Package& package, const Inventory& inventory) {
    const auto text = inventory.text_of(package.record);
    if (text.empty()) return {};
    const auto record = parse_json(text, {"files", "paths_data"});
    const auto address = fs::path(text_field(record, "url")).parent_path().parent_path().native();
    std::string_view channel = address;
    consume(channel, "https://conda.anaconda.org/");
    return std::string(channel);
}

class EditSteps {
public:
    EditSteps(const PackageEdits& edits, const Inventory& inventory, const Installers& installers)
        : edits_(edits),
          inventory_(inventory),
          installers_(installers),
          catalog_(inventory.catalog()),
          target_(inventory.target()),
          is_for_user_folder_(concerns_user_folder(edits, inventory)),
          wheels_(is_for_user_folder_ ? installers.wheels.with(Installer::pip) : installers.wheels),
          destination_{.kind = install::Destination::Kind::given,
                       .prefix = inventory.installation().prefix,
                       .is_repair = true,
                       .kept = edits.kept,
                       .image = inventory.system().is_image ? &inventory.system() : nullptr} {}

    std::vector<InstallStep> make(bool through_project) && {
        if (through_project) {
            edit_project();
        } else {
            remove(edits_.removed);
            install_with_conda();
            install_wheels();
            for (const auto& again : edits_.reinstalled) reinstall(again);
        }
        append(steps_, compiling_steps(edits_.recompiled, wheels_, inventory_));

        const auto is_by_pip = [](const InstallStep& step) { return step.program == Strings{"pip", "install"}; };
        if (installers_.lacks_pip && std::ranges::any_of(steps_, is_by_pip))
            steps_.insert(steps_.begin(), {.program = {"python", "-m", "ensurepip"}});
        for (auto& step : steps_) {
            if (is_for_user_folder_ && is_by_pip(step)) step.flags.emplace_back("--user");
            if (is_managed_by_image()) allow_system_packages(step);
            step = install::aimed_at(destination_.prefix, std::move(step), inventory_.files());
        }
        return std::move(steps_);
    }

private:
    /// By PEP 668. On a machine, that is no choice to make for the user.
    bool is_managed_by_image() const {
        const auto& python = inventory_.installation().python;
        if (!inventory_.system().is_image || !python) return false;
        return inventory_.files().exists(destination_.prefix / "lib" / ("python" + python->str()) /
                                         "EXTERNALLY-MANAGED");
    }

    static void allow_system_packages(InstallStep& step) {
        if (has(step.program, "pip")) step.flags.emplace_back("--break-system-packages");
    }

    /// An installed package stays with its installer, and an absent one goes with whoever needs it.
    bool is_for_conda(const Need& need) const {
        if (const auto* installed = inventory_.find(need.name())) return installed->build.is_conda();
        const auto* asker = inventory_.find(std::string(cut(need.asked_by, " ").first));
        return asker != nullptr && asker->build.is_conda();
    }

    void remove(const std::vector<const Inventory::Package*>& packages) {
        auto by_pip = install::pip_step(wheels_, Purpose::remove);
        auto by_conda = install::conda_step(installers_.conda.installer(), Purpose::remove);
        // Else all that depends on it would go too.
        by_conda.flags = {"--force"};
        for (const auto* package : packages)
            (package->build.is_conda() ? by_conda : by_pip).packages.push_back(package->build.name);
        for (const auto& step : {by_pip, by_conda}) {
            if (!step.packages.empty()) steps_.push_back(step);
        }
    }

    /// With the channels that these packages came from, and those that the picks need.
    InstallStep conda_step_for(const Strings& names, const resolve::Solution& solution) const {
        request::Request request{.sources = installers_.conda};
        for (const auto& name : names) {
            const auto* old = inventory_.find(name);
            const bool is_chosen = solution.pick_of(name) != nullptr;
            if (old == nullptr || !old->build.is_conda() || is_chosen) continue;
            if (const auto channel = channel_in_record(*old, inventory_); !channel.empty())
                add_unique(request.channels, channel);
        }
        auto step = install::conda_step(installers_.conda.installer());
        if (!target_.is_this_machine) step.variables = install::conda_overrides(request, target_);
        step.sources = install::channel_options(install::conda_channels(solution, request, catalog_));
        return step;
    }

    void install_with_conda() {
        resolve::Solution solution;
        std::ranges::copy_if(edits_.picks, std::back_inserter(solution.picks), install::is_for_conda);
        auto specs = install::conda_specs_of_picks(solution, target_, catalog_, edits_.kept);
        for (const auto& need : edits_.needs) {
            if (is_for_conda(need)) specs.push_back(need.spelling.empty() ? need.requirement.str() : need.spelling);
        }
        if (specs.empty()) return;
        // The solver is free to move whatever is not named.
        for (const auto& name : edits_.kept) {
            const auto* kept = inventory_.find(name);
            if (kept != nullptr && kept->build.is_conda()) specs.push_back(exact_spec(kept->build));
        }
        auto& step = steps_.emplace_back(conda_step_for(strings_of(specs, conda::MatchSpec::name_in), solution));
        step.packages = std::move(specs);
    }

    static std::string exact_spec(const Build& build) {
        if (!build.version) return build.name;
        return fmt::format("{}={}={}", build.name, build.version->str(), build.conda_builds.front());
    }

    void install_wheels() {
        resolve::Solution solution{.picks = edits_.picks};
        std::ranges::copy_if(edits_.needs, std::back_inserter(solution.needs),
                             [&](const Need& need) { return !is_for_conda(need); });
        append(steps_, install::install_steps(solution, {.sources = wheels_}, target_, catalog_, destination_));
    }

    /// With --force-reinstall, micromamba does not find a package whose channel is given by its address.
    void reinstall_with_conda(const Inventory::Package& package) {
        remove({&package});
        auto& step = steps_.emplace_back(conda_step_for({package.build.name}, {}));
        step.flags = {"--no-deps"};
        step.packages = {exact_spec(package.build)};
    }

    void reinstall(const Reinstallation& again) {
        const auto& build = again.package->build;
        if (build.is_conda()) return reinstall_with_conda(*again.package);
        auto step = install::pip_step(wheels_);
        step.flags = {"--force-reinstall", "--no-deps"};
        const auto provenance = inventory_.provenance_of(*again.package);
        if (provenance.is_by_name()) {
            step.packages = {build.name + "==" + build.version.value().str()};
            name_own_folder(step, build);
        } else {
            if (provenance.is_editable) step.packages = {"-e"};
            step.packages.push_back(net::without_credentials(provenance.address));
        }
        if (again.is_damaged && step.installer == Installer::uv) step.flags.emplace_back("--no-cache");
        steps_.push_back(std::move(step));
    }

    /// A version with a variant's tag is on its family's index alone.
    void name_own_folder(InstallStep& step, const Build& build) const {
        const auto& index = catalog_.family(build.name).index;
        if (index.empty() || !sources::is_variant_folder(build.version->local)) return;
        const VariantIndex folder{.name = index, .folder = build.version->local};
        if (wheels_.given(folder).empty() && catalog_.index(index)->address.empty()) return;
        step.sources = {"--index-url", net::without_credentials(wheels_.address(folder))};
    }

    /// The lock's own pins give way where the edits ask for something else.
    request::Request loosened_project() const {
        auto request = installers_.project.value();
        for (const auto& need : edits_.needs) {
            for (auto* list : {&request.requirements, &request.pip_requirements})
                std::erase_if(*list, [&](const Requirement& pin) { return pin.name == need.name(); });
            std::erase_if(request.conda_pins, [&](const Need& pin) { return pin.name() == need.name(); });
        }
        return request;
    }

    /// A sync brings back what is absent, and does not look into what is there.
    void edit_project() {
        const auto request = loosened_project();
        auto pixi = install::conda_step(Installer::pixi);
        pixi.program = {"pixi", "reinstall"};
        pixi.flags = install::folder_option("--manifest-path", *request.project);
        for (const auto& name : request.project->groups) append(pixi.flags, {"--environment", name});
        auto taken_out = edits_.removed;
        std::erase_if(taken_out, [](const Inventory::Package* package) { return package->build.is_conda(); });
        std::vector<Reinstallation> unlocked;
        for (const auto& again : edits_.reinstalled) {
            const auto& name = again.package->build.name;
            if (!request.locked.contains(name) || again.is_damaged) {
                unlocked.push_back(again);
            } else if (request.project->tool == Installer::pixi) {
                pixi.packages.push_back(name);
            } else {
                taken_out.push_back(again.package);
            }
        }
        remove(taken_out);
        const resolve::Solution solution{.picks = edits_.picks, .needs = edits_.needs};
        append(steps_, install::install_steps(solution, request, target_, catalog_, destination_));
        if (!pixi.packages.empty()) steps_.push_back(std::move(pixi));
        for (const auto& again : unlocked) reinstall(again);
    }

    const PackageEdits& edits_;
    const Inventory& inventory_;
    const Installers& installers_;
    const catalog::Catalog& catalog_;
    const Target& target_;
    bool is_for_user_folder_;
    sources::Sources wheels_;
    install::Destination destination_;
    std::vector<InstallStep> steps_;
};

}  // namespace

bool concerns_project(const PackageEdits& edits, const Inventory& inventory, const Installers& installers) {
    if (!installers.project) return false;
    const auto& locked = installers.project->locked;
    // A sync would remove what is added for the sake of a locked package.
    if (std::ranges::any_of(edits.kept, [&](const std::string& name) { return locked.contains(name); })) return true;
    if (std::ranges::any_of(edits.needs, [&](const Need& need) { return !inventory.find(need.name()); })) return true;
    return std::ranges::any_of(inventory.packages(), [&](const Inventory::Package& package) {
        return locked.contains(package.build.name) && edits.touches(package) && !edits.recompiles(package);
    });
}

bool concerns_user_folder(const PackageEdits& edits, const Inventory& inventory) {
    return std::ranges::any_of(inventory.installation().outside, [&](const OutsidePackage& place) {
        return place.route == OutsidePackage::Route::user_site && edits.touches(*inventory.find(place.package));
    });
}

std::vector<InstallStep> steps_for(const PackageEdits& edits, bool through_project, const Inventory& inventory,
                                   const Installers& installers) {
    return EditSteps(edits, inventory, installers).make(through_project);
}

}  // namespace envresolve::repair
