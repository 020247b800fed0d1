#include "request/flat_locks.hpp"

#include "net/url.hpp"
#include "os/files.hpp"
#include "request/lock_parts.hpp"
#include "request/markers.hpp"
#include "request/pipfile.hpp"
#include "util/lists.hpp"

namespace envresolve::request {
namespace {

sources::IndexFile pylock_file(const Document& document, const Json& entry, const fs::path& folder) {
    auto address = document.text(entry, "url");
    if (address.empty()) address = net::file_address(folder / document.needed_text(entry, "path"));
    auto file =
        locked_file(document.text(entry, "name"), address, document.text(document.table(entry, "hashes"), "sha256"));
    file.uploaded = document.text(entry, "upload-time").substr(0, 10);
    return file;
}

LockPackage pylock_package(const Document& document, const Json& entry, const fs::path& folder,
                           const catalog::Catalog& catalog) {
    auto package = locked_package(document, entry);
    package.index = document.text(entry, "index");
    for (const auto* key : {"wheels", "sdist", "archive"}) {
        for (const auto* file : document.one_or_more(entry, key))
            package.source.files.push_back(pylock_file(document, *file, folder));
    }
    const auto& files = package.source.files;
    if (const auto& directory = document.table(entry, "directory"); !directory.empty()) {
        take_from_folder(package, path_from(folder, document.needed_text(directory, "path")),
                         document.flag(directory, "editable"), catalog);
    } else if (const auto& vcs = document.table(entry, "vcs"); !vcs.empty()) {
        const auto address = index_address(folder, document.text(vcs, "path")) + document.text(vcs, "url");
        package.url =
            repository_address(address, document.needed_text(vcs, "commit-id"), document.text(vcs, "subdirectory"));
        package.url.replace(0, 3, document.needed_text(vcs, "type"));
    } else if (const auto& archive = document.table(entry, "archive"); !archive.empty()) {
        const auto subdirectory = document.text(archive, "subdirectory");
        package.url = files.back().url + (subdirectory.empty() ? "" : "#subdirectory=" + subdirectory);
    } else if (files.size() == 1 && (files[0].url.starts_with("file:") || package.source.version.release.empty())) {
        package.url = files[0].url;
    } else {
        document.needed_text(entry, "version");
    }
    return package;
}

LockPackage pipenv_package(const Dependency& dependency, const Manifest& manifest, const catalog::Catalog& catalog) {
    const auto& requirement = dependency.requirement;
    LockPackage package{.name = requirement.name,
                        .source = {.version = requirement.specifier.pin().value_or(Version())},
                        .url = requirement.url,
                        .index = dependency.indexes.empty() ? manifest.indexes.main : dependency.indexes[0].address};
    if (!dependency.folder.empty()) take_from_folder(package, dependency.folder, dependency.is_editable, catalog);
    return package;
}

ProjectLock pipenv_lock_for(const Manifest& manifest, const Strings& groups, const catalog::Catalog& catalog) {
    ProjectLock lock{.file = manifest.file};
    auto wanted = manifest.dependencies;
    for (const auto& [name, list] : manifest.groups) {
        if (has(groups, name)) append(wanted, list);
    }
    for (const auto& dependency : wanted) {
        const auto& requirement = dependency.requirement;
        lock.roots.push_back(
            {.candidates = {lock.packages.size()},
             .extras = requirement.extras,
             .marker = requirement.marker ? marker_given(requirement.marker->str(), {}) : std::nullopt});
        lock.packages.push_back(pipenv_package(dependency, manifest, catalog));
    }
    return lock;
}

}  // namespace

void read_pylock(Reading& reading, const Document& document, const fs::path& file) {
    const auto& root = document.root();
    if (document.find(root, "lock-version") == nullptr || document.find(root, "packages") == nullptr)
        throw document.placed_at_end(bad_input("it lacks its lock-version or its packages"));
    document.field(root, "lock-version", [](const std::string& version) {
        if (cut(version, ".").first != "1") throw bad_input("version {} of the format is not known", version);
    });
    append(reading.request.requires_python.clauses, document.parsed<Specifier>(root, "requires-python").clauses);

    Manifest parts{.default_groups = strings_of(document.texts(root, "default-groups"), normal_name)};
    for (const auto& name : document.texts(root, "extras")) parts.extras[normal_name(name)];
    for (const auto& name : document.texts(root, "dependency-groups")) parts.groups[normal_name(name)];

    ProjectLock whole{.file = file};
    for (const auto& marker : document.list(root, "environments"))
        whole.machines.push_back(document.parsed<Marker>(marker));
    const auto& entries = document.list(root, "packages");
    for (const auto& entry : entries)
        whole.packages.push_back(pylock_package(document, entry, folder_of(file), reading.catalog));
    whole.declared = likely_declared(whole, reading.catalog);

    const auto lock_for = [&](const Strings& extras, Strings groups) {
        groups = reading.selection.with_defaults(std::move(groups), parts.default_groups);
        const auto read = [&](const std::string& text) { return marker_given(text, extras, groups); };
        auto lock = whole;
        for (std::size_t i = 0; i < entries.size(); ++i)
            lock.roots.push_back({.candidates = {i}, .marker = document.field(entries[i], "marker", read)});
        return lock;
    };
    keep_lock(reading, chosen_lock(reading, parts, lock_for));
}

void read_pipenv_lock(Reading& reading, const Document& document, const fs::path& file) {
    const auto manifest = read_pipfile_lock(document, file);
    if (manifest.python) reading.request.python = manifest.python;
    const auto lock_for = [&](const Strings& /*extras*/, const Strings& groups) {
        return pipenv_lock_for(manifest, groups, reading.catalog);
    };
    auto chosen = chosen_lock(reading, manifest, lock_for);

    chosen.declared = likely_declared(chosen, reading.catalog);
    if (const auto pipfile = path_from(folder_of(file), "Pipfile"); os::is_file(pipfile)) {
        chosen.declared = read_toml_file(
            pipfile, [&](const Document& written) { return declared_names(read_pipfile(written, pipfile)); });
        reading.request.inputs.push_back(pipfile);
    }
    keep_lock(reading, std::move(chosen));
}

}  // namespace envresolve::request
