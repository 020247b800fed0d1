#include "request/reading.hpp"

#include "cuda/gpu_names.hpp"
#include "os/files.hpp"
#include "request/local_packages.hpp"
#include "request/project_search.hpp"
#include "request/requirement_files.hpp"
#include "request/requirements_text.hpp"
#include "util/dates.hpp"

namespace envresolve::request {
namespace {

bool is_requirements_file_name(const std::string& word) {
    const auto extension = lower(fs::path(word).extension().native());
    if (extension == ".txt" || extension == ".yml") return !contains(word, "@");
    // Packages such as ruamel.yaml end like files, so these count only if such a file is there.
    return (has(words(".yaml .toml .in .lock .cfg .py"), extension) || base_name(word) == "Pipfile") &&
           os::is_file(word);
}

/// A bare word that is a version, a GPU or a file would be installed from the index as a stranger's package.
void refuse_stray_word(const std::string& word, const Strings& gpus, const catalog::Catalog& catalog) {
    if (is_requirements_file_name(word)) throw bad_input("'{0}' is a file of requirements; give it as -r {0}", word);
    const auto requirement = Requirement::parse(word);
    if (!requirement || requirement->str() != requirement->name || catalog.family(requirement->name).is_listed())
        return;

    for (const auto& gpu : gpus) {
        const auto whole = gpu + " " + word;
        const auto models = match_gpus(whole);
        if (!models.empty() && has(gpu_name_tokens(models.front().name), lower(word)))
            throw bad_input("'{}' is part of a GPU's name, not a package; put the name in quotes: --gpu '{}'", word,
                            whole);
    }
    const bool has_digit = std::ranges::any_of(word, is_digit);
    if ((has_digit || !gpus.empty()) && !match_gpus(word).empty())
        throw bad_input("'{0}' is a GPU, not a package; give each GPU its own flag: --gpu {0}", word);
    if (Version::try_parse(word))
        throw bad_input("'{0}' is a version, not a package; join it to the name, as in {1}=={0}", word,
                        default_request);
}

/// Each value may be a list with commas.
Strings names_in(const Strings& values) {
    Strings names;
    for (const auto& value : values) {
        for (const auto name : words(value, ", ")) add_unique(names, normal_name(name));
    }
    return names;
}

/// Each under pip's name and conda's.
Strings ignored_packages(const Strings& values, const catalog::Catalog& catalog) {
    Strings names;
    for (const auto& name : names_in(values)) {
        if (Requirement::name_in(name) != name)
            throw bad_input("--ignore takes a package's name alone, not '{}'", name);
        add_unique(names, name);
        const auto& family = catalog.family(name);
        if (!family.is_itself(name) || family.conda_name.empty()) continue;
        add_unique(names, family.name);
        add_unique(names, family.conda_name);
    }
    return names;
}

std::string day_in(const std::string& typed) {
    if (typed.empty()) return {};
    const auto day = last_day_of(typed);
    if (!day) throw bad_input("--as-of: '{}' is not a date, such as 2023-06-30, 2023-06 or 2023", typed);
    return *day;
}

void refuse_if_empty(const Request& request, const std::vector<InputFile>& files) {
    const bool has_packages = !request.requirements.empty() || !request.pip_requirements.empty() ||
                              !request.conda_specs.empty() || !request.conda_pins.empty();
    if (has_packages || request.project_lock || !request.pip_arguments.empty() || !request.extensions.empty()) return;
    if (files.empty()) throw bad_input("all that is asked for is ignored");
    auto reasons = request.set_aside;
    reasons.insert(reasons.begin(),
                   request.ignored.empty() ? "it lists no requirement" : "it lists no requirement that is not ignored");
    throw bad_input("{}: {}", join(strings_of(files, std::mem_fn(&InputFile::path)), ", "), join(reasons, "; "));
}

/// A request with nothing in it yet but the installer and the project that the files call for.
Request request_for(const std::vector<InputFile>& files, std::optional<Installer> named,
                    const context::Context& context) {
    std::optional<ManagedProject> project;
    bool wants_conda = false;
    for (const auto& file : files) {
        const auto own = managed_project_of(file, named);
        wants_conda = wants_conda || is_for_conda(file, own);
        if (!project) project = own;
    }
    auto sources = wants_conda ? context.sources_for(Installer::conda) : context.sources;
    if (project && is_conda(project->tool) != wants_conda) project.reset();
    if (project) sources = context.sources_for(project->tool).with(project->tool);
    return {.sources = std::move(sources), .project = std::move(project)};
}

std::optional<Installer> named_installer(const context::Context& context) {
    if (context.flags.installer.empty()) return std::nullopt;
    return must(parse_installer(context.flags.installer));
}

}  // namespace

void leave_out_ignored(Request& request) {
    const auto is_ignored = [&](const std::string& name) { return has(request.ignored, normal_name(name)); };
    for (auto* list : {&request.requirements, &request.pip_requirements, &request.constraints})
        std::erase_if(*list, [&](const Requirement& requirement) { return is_ignored(requirement.name); });
    std::erase_if(request.locked, [&](const auto& entry) { return is_ignored(entry.first); });
    std::erase_if(request.conda_pins, [&](const Need& pin) { return is_ignored(pin.name()); });
    std::erase_if(request.conda_specs,
                  [&](const std::string& spec) { return is_ignored(conda::MatchSpec::name_in(spec)); });
}

Request read_request(const RequestFlags& flags, const Strings& gpus, const context::Context& context) {
    const bool wants_extras = !flags.extras.empty() || !flags.groups.empty();
    std::vector<InputFile> files;
    for (const auto& name : flags.files)
        files.push_back(open_input(os::is_folder(name) ? file_of_project(name, named_installer(context), wants_extras)
                                                       : fs::path(name)));
    for (const auto& word : flags.requirements) refuse_stray_word(word, gpus, context.catalog);
    return read_opened(files, flags, context);
}

Request read_opened(const std::vector<InputFile>& files, const RequestFlags& flags, const context::Context& context) {
    const auto& catalog = context.catalog;
    auto request = request_for(files, named_installer(context), context);
    request.cpu = flags.cpu;
    request.ignored = ignored_packages(flags.ignored, catalog);
    request.as_of = day_in(flags.as_of);
    Reading reading{.request = request,
                    .catalog = catalog,
                    .selection = {.extras = names_in(flags.extras),
                                  .groups = names_in(flags.groups),
                                  .is_for_shipping = flags.is_for_shipping}};
    if (request.project) {
        request.project->extras = reading.selection.extras;
        request.project->groups = reading.selection.groups;
    }

    // Beside a file of conda's, pip's files are for pip. Alone, they list what the named installer is to install.
    const bool has_conda_file =
        std::ranges::any_of(files, [&](const InputFile& file) { return is_for_conda(file, request.project); });
    for (const auto& file : files) read_input(reading, file, !has_conda_file);
    reading.selection.verify();
    for (const auto& word : flags.requirements) add_requirement(request, word);
    if (files.empty() && flags.requirements.empty()) add_requirement(request, default_request);
    follow_local_packages(request, catalog);
    leave_out_ignored(request);
    refuse_if_empty(request, files);
    return request;
}

}  // namespace envresolve::request
