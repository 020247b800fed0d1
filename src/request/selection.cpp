#include "request/selection.hpp"

#include "request/markers.hpp"
#include "request/requirements_text.hpp"
#include "util/lists.hpp"

namespace envresolve::request {
namespace {

constexpr std::size_t max_parts_mentioned = 6;

void verify_names(const Strings& asked, const Strings& known, std::string_view kind, const Strings& others,
                  std::string_view other_kind) {
    for (const auto& name : asked) {
        if (has(known, name)) continue;
        if (has(others, name)) throw bad_input("there is no {0} '{1}'; give it as --{2} {1}", kind, name, other_kind);
        if (known.empty()) throw bad_input("there is no {0} '{1}': what is asked for has no {0}s", kind, name);
        throw bad_input("there is no {0} '{1}'; the {0}s are {2}", kind, name, in_prose(known));
    }
}

class ListAdder {
public:
    ListAdder(Request& request, const Manifest& manifest, Strings extras)
        : request_(request), manifest_(manifest), asked_extras_(std::move(extras)) {}

    void add(const Dependencies& list, const std::optional<Marker>& marker) {
        for (auto dependency : list) {
            if (++count_ > max_listed) throw bad_input("more than the limit of {} requirements", max_listed);
            dependency.requirement.marker = both(marker, decided(dependency.requirement.marker));
            for (auto& index : dependency.indexes) index.marker = decided(index.marker);
            add_one(dependency);
        }
    }

    void add_extras(const Strings& extras, const std::optional<Marker>& marker) {
        for (const auto& extra : extras) {
            if (has(open_extras_, extra) || has(whole_extras_, extra) || !manifest_.extras.contains(extra)) continue;
            if (open_extras_.size() == max_parts_open)
                throw bad_input("extras are nested more than {} deep", max_parts_open);
            if (!marker) whole_extras_.push_back(extra);
            open_extras_.push_back(extra);
            add(manifest_.extras.at(extra), marker);
            open_extras_.pop_back();
        }
    }

private:
    static constexpr std::size_t max_parts_open = 20;

    /// Poetry's markers may ask which of the project's extras are installed.
    std::optional<Marker> decided(const std::optional<Marker>& marker) const {
        if (!marker) return std::nullopt;
        auto extras = asked_extras_;
        append(extras, open_extras_);
        return marker_given(marker->str(), extras);
    }

    void add_one(const Dependency& dependency) {
        const auto& requirement = dependency.requirement;
        if (!dependency.remark.empty()) return add_unique(request_.set_aside, dependency.remark);
        if (!dependency.list.empty()) return add_list_file(dependency);
        if (!dependency.folder.empty()) return add_folder(dependency);
        if (requirement.name == manifest_.name) return add_extras(requirement.extras, requirement.marker);
        for (const auto& index : dependency.indexes) check_word(index.address);
        append(request_.package_indexes, dependency.indexes);
        add_named_requirement(request_, requirement);
    }

    void add_list_file(const Dependency& dependency) {
        const auto first = request_.requirements.size();
        include_requirements(request_, dependency.list);
        for (auto& requirement : std::span(request_.requirements).subspan(first))
            requirement.marker = both(dependency.requirement.marker, requirement.marker);
    }

    void add_folder(const Dependency& dependency) {
        const auto& requirement = dependency.requirement;
        const auto path = pip_path(dependency.folder);
        auto argument = Requirement{.name = path, .extras = requirement.extras}.name_with_extras();
        // pip takes no marker after -e.
        if (requirement.marker) argument += "; " + requirement.marker->str();
        const bool is_editable = dependency.is_editable && !requirement.marker;
        add_unique(request_.pip_arguments, is_editable ? Strings{"-e", argument} : Strings{argument});
        add_unique(request_.set_aside, fmt::format("{} comes from {}, and from no index", requirement.name, path));
    }

    Request& request_;
    const Manifest& manifest_;
    Strings asked_extras_;
    Strings open_extras_;
    Strings whole_extras_;  ///< Those that were added for every machine.
    std::size_t count_ = 0;
};

/// The packages for the GPU in an extra or a group that the request lacks, or takes from elsewhere.
Strings gpu_packages_in(const Dependencies& list, const Strings& extras, const Manifest& manifest,
                        const Reading& reading) {
    Request part{.sources = reading.request.sources};
    try {
        add_dependencies(part, manifest, list, extras);
    } catch (const Error&) {
        return {};  // A fault in what was not asked for is in nobody's way.
    }
    Strings names;
    for (const auto& requirement : part.requirements) {
        if (!has_gpu_builds(reading.catalog.family(requirement.name))) continue;
        const auto is_it = [&](const Requirement& other) {
            return other.name_with_extras() == requirement.name_with_extras() ||
                   (requirement.extras.empty() && other.name == requirement.name);
        };
        const auto has_index = [&](const Request& request) {
            return std::ranges::count(request.package_indexes, requirement.name, &PackageIndex::package) > 0;
        };
        if (std::ranges::none_of(reading.request.requirements, is_it) ||
            (has_index(part) && !has_index(reading.request)))
            add_unique(names, requirement.name_with_extras());
    }
    return names;
}

}  // namespace

void Selection::meet(const Manifest& manifest) {
    for (const auto& [name, list] : manifest.extras) add_unique(known_extras, name);
    for (const auto& [name, list] : manifest.groups) add_unique(known_groups, name);
    auto given = strings_of(extras, [](const std::string& name) { return "--extra " + name; });
    for (const auto& name : groups) given.push_back("--group " + name);
    for (auto conflict : manifest.conflicts) {
        std::erase_if(conflict, [&](const std::string& flag) { return !has(given, flag); });
        if (conflict.size() > 1)
            throw bad_input("the project says that {} conflict; give one of them", in_prose(conflict));
    }
}

Strings Selection::with_defaults(Strings asked, const Strings& defaults) const {
    static const auto for_development =
        words("dev develop development test tests testing lint linting typing doc docs");
    for (const auto& group : defaults) {
        if (!is_for_shipping || !has(for_development, group)) asked.push_back(group);
    }
    return asked;
}

void Selection::verify() const {
    verify_names(extras, known_extras, "extra", known_groups, "group");
    verify_names(groups, known_groups, "group", known_extras, "extra");
}

void mention_unasked(Request& request, const std::vector<std::pair<std::string, Strings>>& parts) {
    Strings offers;
    for (const auto& [flag, packages] : parts) {
        if (!packages.empty()) offers.push_back(fmt::format("{} for {}", flag, in_prose(packages)));
    }
    if (offers.size() > max_parts_mentioned) {
        const auto rest = offers.size() - max_parts_mentioned;
        offers.resize(max_parts_mentioned);
        offers.push_back(fmt::format("and {} more", rest));
    }
    if (!offers.empty())
        add_unique(request.set_aside,
                   "the project has optional GPU packages, which are left out: add " + join(offers, "; "));
}

void give_indexes(sources::Sources& sources, const ProjectIndexes& indexes) {
    if (!indexes.main.empty()) sources.give(indexes.main);
    for (const auto& address : indexes.extras) sources.give_extra(address);
    for (const auto& address : indexes.links) sources.give_links(address);
}

void add_dependencies(Request& request, const Manifest& manifest, const Dependencies& list, const Strings& extras) {
    ListAdder adder(request, manifest, extras);
    adder.add(list, std::nullopt);
    adder.add_extras(extras, std::nullopt);
}

void add_manifest(Reading& reading, const Manifest& manifest) {
    auto& request = reading.request;
    const auto& selection = reading.selection;
    reading.selection.meet(manifest);
    if (manifest.python) request.python = manifest.python;
    if (request.as_of.empty()) request.as_of = manifest.newest_day;
    append(request.requires_python.clauses, manifest.requires_python.clauses);
    append(request.constraints, manifest.constraints);
    append(request.overrides, manifest.overrides);
    append(request.set_aside, manifest.remarks);
    append(request.inputs, manifest.inputs);
    give_indexes(request.sources, manifest.indexes);

    const auto groups =
        selection.with_defaults(selection.groups, request.project ? manifest.default_groups : Strings());
    auto wanted = manifest.dependencies;
    for (const auto& [name, list] : manifest.groups) {
        if (has(groups, name)) append(wanted, list);
    }
    add_dependencies(request, manifest, wanted, selection.extras);

    // Who names an extra has made their choice among them.
    if (!selection.extras.empty()) return;
    std::vector<std::pair<std::string, Strings>> unasked;
    for (const auto& [name, list] : manifest.extras)
        unasked.emplace_back("--extra " + name, gpu_packages_in({}, {name}, manifest, reading));
    for (const auto& [name, list] : manifest.groups) {
        if (!has(groups, name)) unasked.emplace_back("--group " + name, gpu_packages_in(list, {}, manifest, reading));
    }
    mention_unasked(request, unasked);
}

void in_pip_part(Request& request, const std::function<void()>& work) {
    if (!request.wants_conda()) return work();
    const auto installer = request.sources.installer();
    request.sources = request.sources.with(Installer::pip);
    std::swap(request.requirements, request.pip_requirements);
    work();
    std::swap(request.requirements, request.pip_requirements);
    request.sources = request.sources.with(installer);
}

}  // namespace envresolve::request
