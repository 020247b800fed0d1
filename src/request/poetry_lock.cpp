#include "request/poetry_lock.hpp"

#include <set>

#include "os/files.hpp"
#include "request/lock_parts.hpp"
#include "request/poetry_settings.hpp"
#include "request/project_file.hpp"
#include "request/version_ranges.hpp"
#include "util/lists.hpp"

namespace envresolve::request {
namespace {

/// Old packages tell their versions in ways that Poetry takes and PEP 440 does not. Such a range rules out nothing.
std::vector<Specifier> lenient_ranges(std::string_view text) {
    try {
        return poetry_ranges(text);
    } catch (const Error&) {
        return {Specifier()};
    }
}

class PoetryLockReader {
public:
    PoetryLockReader(Reading& reading, const Document& document, const fs::path& file)
        : reading_(reading),
          document_(document),
          folder_(folder_of(file)),
          entries_(document.list(document.root(), "package")),
          lock_{.file = file} {}

    void read() {
        const auto& metadata = document_.table("metadata");
        if (metadata.empty()) throw document_.placed_at_end(bad_input("it ends without its [metadata]"));
        append(reading_.request.requires_python.clauses,
               document_
                   .field(metadata, "python-versions",
                          [](const std::string& text) { return python_range(poetry_ranges(text)); })
                   .clauses);
        for (const auto& entry : entries_) add_package(entry);
        read_project();

        auto chosen = chosen_lock(reading_, project_, std::bind_front(&PoetryLockReader::lock_for, this));
        for (std::size_t i = 0; i < entries_.size(); ++i) add_files(chosen.packages[i], entries_[i]);
        keep_lock(reading_, std::move(chosen));
    }

private:
    void add_package(const Json& entry) {
        document_.needed_text(entry, "version");
        auto package = locked_package(document_, entry);
        const auto pythons = lenient_ranges(document_.text(entry, "python-versions"));
        if (pythons.size() == 1) package.requires_python = pythons[0];
        const auto& source = document_.table(entry, "source");
        const auto type = document_.text(source, "type");
        const auto address = document_.text(source, "url");
        if (type == "git") {
            auto revision = document_.text(source, "resolved_reference");
            if (revision.empty()) revision = document_.text(source, "reference");
            package.url = repository_address(address, revision, document_.text(source, "subdirectory"));
        } else if (type == "directory") {
            take_from_folder(package, path_from(folder_, address), document_.flag(entry, "develop"), reading_.catalog);
        } else if (type == "file" || type == "url") {
            package.url = index_address(folder_, address);
        } else {
            package.index = address;
        }
        places_[package.name].push_back(lock_.packages.size());
        lock_.packages.push_back(std::move(package));
    }

    /// Before Poetry 1.3 the files were listed at the end.
    void add_files(LockPackage& package, const Json& entry) const {
        auto files = document_.one_or_more(entry, "files");
        append(files, document_.one_or_more(document_.table("metadata.files"), document_.text(entry, "name")));
        for (const auto* file : files)
            package.source.files.push_back(
                locked_file(document_.needed_text(*file, "file"), package.url, document_.text(*file, "hash")));
    }

    void read_project() {
        const auto file = path_from(folder_, "pyproject.toml");
        has_project_ = os::is_file(file);
        if (has_project_) {
            project_ = read_pyproject(file);
            append(reading_.request.inputs, project_.inputs);
            in_pip_part(reading_.request, [&] { give_indexes(reading_.request.sources, project_.indexes); });
        }
        for (const auto& item : document_.table("extras").items()) project_.extras[normal_name(item.key())];
        for (const auto& entry : entries_) {
            for (const auto& group : groups_of(entry)) {
                if (group != "main") project_.groups[normal_name(group)];
            }
        }
    }

    Strings groups_of(const Json& entry) const {
        if (const auto category = document_.text(entry, "category"); !category.empty()) return {category};
        return document_.find(entry, "groups") != nullptr ? document_.texts(entry, "groups") : Strings{"main"};
    }

    /// The newest of the package's versions comes first. There is none if the lock has no need of the package.
    std::optional<LockEdge> edge_to(const std::string& name, const std::vector<Specifier>& ranges) const {
        if (!places_.contains(name)) return std::nullopt;
        LockEdge edge{.candidates = places_.at(name)};
        const auto version_at = [&](std::size_t place) { return lock_.packages[place].source.version; };
        const auto is_excluded = [&](std::size_t place) {
            return std::ranges::none_of(ranges,
                                        [&](const Specifier& range) { return range.admits(version_at(place)); });
        };
        if (!std::ranges::all_of(edge.candidates, is_excluded)) std::erase_if(edge.candidates, is_excluded);
        std::ranges::stable_sort(edge.candidates, std::greater(), version_at);
        return edge;
    }

    std::optional<LockEdge> edge_of(const std::string& name, const Json& value, const Strings& extras) const {
        if (!value.is_object()) return edge_to(name, lenient_ranges(document_.text(value)));
        auto edge = edge_to(name, lenient_ranges(document_.text(value, "version")));
        if (!edge) return edge;
        edge->extras = strings_of(document_.texts(value, "extras"), normal_name);
        edge->marker = document_.at(value, [&] {
            return both(marker_given(document_.text(value, "markers"), extras), poetry_machines(document_, value));
        });
        return edge;
    }

    void add_edges(LockPackage& package, const Json& entry, const Strings& project_extras) const {
        const auto& dependencies = document_.table(entry, "dependencies");
        const auto& extras = document_.table(entry, "extras");
        for (const auto& item : dependencies.items()) {
            const auto name = normal_name(item.key());
            for (const auto* value : document_.one_or_more(dependencies, item.key())) {
                const auto add = [&](std::vector<LockEdge>& edges, const Strings& active) {
                    if (auto edge = edge_of(name, *value, active)) edges.push_back(*std::move(edge));
                };
                if (!value->is_object() || !document_.flag(*value, "optional")) {
                    add(package.needs, project_extras);
                    continue;
                }
                for (const auto& extra : extras.items()) {
                    if (has(strings_of(document_.texts(extras, extra.key()), Requirement::name_in), name))
                        add(package.extras[normal_name(extra.key())], {normal_name(extra.key())});
                }
            }
        }
    }

    /// From Poetry 2 on, each package tells its groups, and the machines and extras that it is for.
    void add_marked_roots(ProjectLock& lock, const Strings& extras, const Strings& groups) const {
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            const auto* markers = document_.find(entries_[i], "markers");
            const bool is_by_group = markers != nullptr && markers->is_object();
            for (const auto& group : groups_of(entries_[i])) {
                if (!has(groups, normal_name(group))) continue;
                const auto read = [&](const std::string& text) { return marker_given(text, extras); };
                lock.roots.push_back({.candidates = {i},
                                      .marker = is_by_group ? document_.field(*markers, group, read)
                                                            : document_.field(entries_[i], "markers", read)});
            }
        }
    }

    void add_declared_roots(ProjectLock& lock, const Strings& extras, const Strings& groups) const {
        auto wanted = project_.dependencies;
        for (const auto& [name, list] : project_.extras) {
            if (has(extras, name)) append(wanted, list);
        }
        for (const auto& [name, list] : project_.groups) {
            if (has(groups, name)) append(wanted, list);
        }
        for (const auto& dependency : wanted) {
            const auto& requirement = dependency.requirement;
            if (!dependency.remark.empty() || requirement.name.empty() || requirement.name == project_.name) continue;
            auto edge = edge_to(requirement.name, {requirement.specifier});
            if (!edge) {
                add_unique(reading_.request.set_aside,
                           fmt::format("the lock lacks {}, which the project lists; `poetry lock` brings it up to date",
                                       requirement.name));
                continue;
            }
            edge->extras = requirement.extras;
            edge->marker = requirement.marker;
            lock.roots.push_back(*std::move(edge));
        }
    }

    /// With no pyproject.toml, the project needs what no package does, and what the lock lists for its extras.
    void add_likely_roots(ProjectLock& lock, const Strings& extras, const Strings& groups) const {
        std::set<std::string> needed;
        for (const auto& entry : entries_) {
            for (const auto& item : document_.table(entry, "dependencies").items())
                needed.insert(normal_name(item.key()));
        }
        Strings in_extras;
        const auto& listed = document_.table("extras");
        for (const auto& item : listed.items()) {
            if (has(extras, normal_name(item.key())))
                append(in_extras, strings_of(document_.texts(listed, item.key()), normal_name));
        }
        for (const auto& [name, places] : places_) {
            const auto& entry = entries_[places.front()];
            const bool is_top =
                !needed.contains(name) && !document_.flag(entry, "optional") && has(groups, groups_of(entry).front());
            if (!is_top && !has(in_extras, name)) continue;
            // Poetry lists an extra's dependencies only if something asks for that extra.
            auto& edge = lock.roots.emplace_back(*edge_to(name, {}));
            for (const auto& [extra, edges] : lock.packages[places.front()].extras) edge.extras.push_back(extra);
        }
    }

    ProjectLock lock_for(const Strings& extras, Strings groups) const {
        groups = reading_.selection.with_defaults(std::move(groups), project_.default_groups);
        groups.emplace_back("main");
        auto lock = lock_;
        lock.declared = has_project_ ? declared_names(project_) : likely_declared(lock, reading_.catalog);
        if (!entries_.empty() && document_.find(entries_.front(), "groups") != nullptr) {
            add_marked_roots(lock, extras, groups);
            return lock;
        }
        for (std::size_t i = 0; i < entries_.size(); ++i) add_edges(lock.packages[i], entries_[i], extras);
        if (has_project_) {
            add_declared_roots(lock, extras, groups);
        } else {
            add_likely_roots(lock, extras, groups);
        }
        return lock;
    }

    Reading& reading_;
    const Document& document_;
    fs::path folder_;
    const Json::array_t& entries_;
    ProjectLock lock_;  ///< Without edges and files.
    std::map<std::string, std::vector<std::size_t>> places_;
    Manifest project_;
    bool has_project_ = false;
};

}  // namespace

void read_poetry_lock(Reading& reading, const Document& document, const fs::path& file) {
    PoetryLockReader(reading, document, file).read();
}

}  // namespace envresolve::request
