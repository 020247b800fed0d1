#include "request/uv_lock.hpp"

#include "net/url.hpp"
#include "os/files.hpp"
#include "request/lock_parts.hpp"
#include "request/markers.hpp"
#include "request/project_file.hpp"
#include "util/lists.hpp"

namespace envresolve::request {
namespace {

class UvLockReader {
public:
    UvLockReader(Reading& reading, const Document& document, const fs::path& file)
        : reading_(reading),
          document_(document),
          folder_(folder_of(file)),
          entries_(document.list(document.root(), "package")),
          lock_{.file = file} {}

    void read() {
        const auto& root = document_.root();
        if (document_.find(root, "version") == nullptr || entries_.empty())
            throw document_.placed_at_end(bad_input("it lacks its version or its packages"));
        document_.field(root, "version", [](const std::string& version) {
            if (version != "1")
                throw bad_input(
                    "version {} of uv's locks is not known; give the output of `uv export --format pylock.toml`",
                    version);
        });
        append(reading_.request.requires_python.clauses, document_.parsed<Specifier>(root, "requires-python").clauses);
        for (const auto& marker : document_.list(root, "supported-markers"))
            lock_.machines.push_back(document_.parsed<Marker>(marker));
        for (const auto& entry : entries_) add_package(entry);
        find_projects();
        read_parts();

        auto chosen = chosen_lock(reading_, parts_, std::bind_front(&UvLockReader::lock_for, this));
        for (std::size_t i = 0; i < entries_.size(); ++i) add_files(chosen.packages[i], entries_[i]);
        keep_lock(reading_, std::move(chosen));
    }

private:
    void add_package(const Json& entry) {
        auto package = locked_package(document_, entry);
        const auto& source = document_.table(entry, "source");
        const auto text = [&](std::string_view key) { return document_.text(source, key); };
        const auto path = text("editable") + text("directory");
        if (!text("virtual").empty() || path == ".") {
            package.kind = LockPackage::Kind::project;
        } else if (!path.empty()) {
            take_from_folder(package, path_from(folder_, path), !text("editable").empty(), reading_.catalog);
        } else if (!text("git").empty()) {
            package.url = locked_repository(text("git"));
        } else if (!text("url").empty() || !text("path").empty()) {
            package.url = from_source({}, document_, source, folder_).requirement.url;
            if (package.url.empty()) package.url = net::file_address(folder_ / text("path"));
        } else {
            package.index = index_address(folder_, document_.needed_text(source.empty() ? entry : source,
                                                                         source.empty() ? "source" : "registry"));
            document_.needed_text(entry, "version");
        }
        places_[package.name].push_back(lock_.packages.size());
        lock_.packages.push_back(std::move(package));
    }

    void add_files(LockPackage& package, const Json& entry) const {
        auto listed = document_.one_or_more(entry, "wheels");
        append(listed, document_.one_or_more(entry, "sdist"));
        for (const auto* file : listed) {
            auto address = document_.text(*file, "url");
            if (const auto path = document_.text(*file, "path"); !path.empty())
                address = net::url_under(package.index, path);
            auto& added = package.source.files.emplace_back(
                locked_file("", address.empty() ? package.url : address, document_.text(*file, "hash")));
            added.uploaded = document_.text(*file, "upload-time").substr(0, 10);
        }
    }

    /// `uv sync` installs the project at the root, or every member where the root is none.
    void find_projects() {
        const auto members = document_.texts(document_.table("manifest"), "members");
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            const auto& source = document_.table(entries_[i], "source");
            if (document_.text(source, "virtual") == "." || document_.text(source, "editable") == ".") projects_ = {i};
        }
        if (!projects_.empty()) return;
        for (const auto& name : members) {
            if (places_.contains(name)) projects_.push_back(places_.at(name).front());
        }
        if (projects_.empty() && document_.table("manifest").empty())
            throw document_.placed_at_end(bad_input("the project itself is not among its packages"));
    }

    void read_parts() {
        for (const auto place : projects_) {
            const auto& entry = entries_[place];
            for (const auto& item : document_.table(entry, "optional-dependencies").items()) parts_.extras[item.key()];
            for (const auto& name : document_.texts(document_.table(entry, "metadata"), "provides-extras"))
                parts_.extras[name];
            for (const auto* table : {"dev-dependencies", "metadata.requires-dev"}) {
                for (const auto& item : document_.table(entry, table).items()) parts_.groups[item.key()];
            }
        }
        for (const auto& item : document_.table("manifest.dependency-groups").items()) parts_.groups[item.key()];

        parts_.default_groups = {"dev"};
        const auto file = path_from(folder_, "pyproject.toml");
        if (!os::is_file(file)) return;
        const auto manifest = read_pyproject(file);
        parts_.default_groups = manifest.default_groups;
        parts_.conflicts = manifest.conflicts;
        append(reading_.request.inputs, manifest.inputs);
        append(reading_.request.overrides, manifest.overrides);
        in_pip_part(reading_.request, [&] { give_indexes(reading_.request.sources, manifest.indexes); });
    }

    /// The candidates that an entry of a list of dependencies leaves.
    std::vector<std::size_t> meant_by(const Json& dependency) const {
        const auto name = normal_name(document_.needed_text(dependency, "name"));
        auto places = places_.contains(name) ? places_.at(name) : std::vector<std::size_t>();
        for (const auto* key : {"version", "source"}) {
            const auto* wanted = document_.find(dependency, key);
            if (wanted == nullptr) continue;
            std::erase_if(places, [&](std::size_t place) { return entries_[place].value(key, Json()) != *wanted; });
        }
        if (places.empty())
            throw document_.placed(bad_input("it depends on {}, which is not among the packages", name), dependency);
        return places;
    }

    std::vector<LockEdge> edges_of(const Json& table, std::string_view key, const Strings& active) const {
        std::vector<LockEdge> edges;
        for (const auto& dependency : document_.list(table, key)) {
            auto extras = document_.texts(dependency, "extra");
            append(extras, document_.texts(dependency, "extras"));
            edges.push_back({.candidates = meant_by(dependency),
                             .extras = std::move(extras),
                             .marker = document_.field(dependency, "marker", [&](const std::string& text) {
                                 return marker_given(text, active);
                             })});
        }
        return edges;
    }

    /// Where extras or groups conflict, markers ask for them by such names as "extra-4-demo-gpu".
    Strings conflict_names(const Strings& extras, const Strings& groups) const {
        Strings names;
        for (const auto place : projects_) {
            const auto& project = lock_.packages[place].name;
            names.push_back(fmt::format("project-{}-{}", project.size(), project));
            for (const auto& extra : extras)
                names.push_back(fmt::format("extra-{}-{}-{}", project.size(), project, extra));
            for (const auto& group : groups)
                names.push_back(fmt::format("group-{}-{}-{}", project.size(), project, group));
        }
        return names;
    }

    ProjectLock lock_for(const Strings& extras, Strings groups) const {
        groups = reading_.selection.with_defaults(std::move(groups), parts_.default_groups);
        const auto active = conflict_names(extras, groups);
        auto lock = lock_;
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            lock.packages[i].needs = edges_of(entries_[i], "dependencies", active);
            const auto& optional = document_.table(entries_[i], "optional-dependencies");
            for (const auto& item : optional.items())
                lock.packages[i].extras[item.key()] = edges_of(optional, item.key(), active);
        }

        // A script's lock, and the groups of a root that is no project, have their lists under [manifest].
        lock.roots = edges_of(document_.table("manifest"), "requirements", active);
        for (const auto& group : groups)
            append(lock.roots, edges_of(document_.table("manifest.dependency-groups"), group, active));
        for (const auto place : projects_) {
            for (const auto& group : groups)
                append(lock.roots, edges_of(document_.table(entries_[place], "dev-dependencies"), group, active));
        }
        auto direct = lock.roots;
        for (const auto place : projects_) {
            lock.roots.push_back({.candidates = {place}, .extras = extras});
            append(direct, lock.packages[place].needs);
            for (const auto& extra : extras) append(direct, lock.packages[place].extras[extra]);
        }
        for (const auto& edge : direct) lock.declared.push_back(lock.packages[edge.candidates.front()].name);
        return lock;
    }

    Reading& reading_;
    const Document& document_;
    fs::path folder_;
    const Json::array_t& entries_;
    ProjectLock lock_;  ///< Without edges and files.
    std::map<std::string, std::vector<std::size_t>> places_;
    std::vector<std::size_t> projects_;
    Manifest parts_;  ///< The names of the extras and groups.
};

}  // namespace

void read_uv_lock(Reading& reading, const Document& document, const fs::path& file) {
    UvLockReader(reading, document, file).read();
}

}  // namespace envresolve::request
