#include "environment/own_libraries.hpp"

namespace envresolve::environment {
namespace {

/// A system's own Python shares its prefix with all else that is installed there, such as CUDA under /usr/local.
std::string own_prefix_of(const Installation& installation, const os::FileTree& files) {
    const auto& prefix = installation.prefix;
    const bool is_shared = installation.python && !installation.is_conda && !files.exists(prefix / "pyvenv.cfg");
    if (prefix.empty() || is_shared) return {};
    return files.real_path(prefix) / "";
}

}  // namespace

OwnLibraries::OwnLibraries(const Installation& installation, const os::FileTree& files)
    : files_(files), real_prefix_(own_prefix_of(installation, files)) {
    for (const auto& package : installation.packages) {
        for (const auto& [path, size] : package.files) {
            if (!files.exists(path)) continue;
            copies_.emplace(base_name(path), Copy{.path = path, .package = &package});
            owners_.emplace(path, &package);
        }
    }
}

const OwnLibraries::Copy* OwnLibraries::named(const std::string& name, const Distribution* preferred) const {
    const auto [first, last] = copies_.equal_range(name);
    for (auto entry = first; entry != last; ++entry) {
        if (entry->second.package == preferred) return &entry->second;
    }
    return first != last ? &first->second : nullptr;
}

const OwnLibraries::Copy* OwnLibraries::starting_with(const std::string& start) const {
    const auto next = copies_.lower_bound(start);
    return next != copies_.end() && next->first.starts_with(start) ? &next->second : nullptr;
}

const Distribution* OwnLibraries::owner_of(const std::string& path) const {
    const auto found = owners_.find(path);
    return found != owners_.end() ? found->second : nullptr;
}

Strings OwnLibraries::names_matching(std::string_view pattern) const {
    Strings names;
    for (const auto& [name, copy] : copies_) {
        if (glob_matches(pattern, name)) add_unique(names, name);
    }
    return names;
}

bool OwnLibraries::is_inside(const std::string& path) const {
    if (owners_.contains(path)) return true;
    if (real_prefix_.empty()) return false;
    const auto [entry, is_new] = is_inside_.try_emplace(path);
    if (is_new) entry->second = files_.real_path(path).native().starts_with(real_prefix_);
    return entry->second;
}

}  // namespace envresolve::environment
