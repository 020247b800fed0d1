#pragma once

#include "environment/installed.hpp"

namespace envresolve::environment {

/// The libraries that an environment's packages hold, by the names under which the loader asks for them.
class OwnLibraries {
public:
    struct Copy {
        std::string path;
        const Distribution* package = nullptr;
    };

    /// The installation must outlive it.
    OwnLibraries(const Installation& installation, const os::FileTree& files);

    // Each is null if there is none.
    const Copy* named(const std::string& name, const Distribution* preferred) const;
    const Copy* starting_with(const std::string& start) const;
    const Distribution* owner_of(const std::string& path) const;

    Strings names_matching(std::string_view pattern) const;
    /// Whether the file is a package's, or lies under a prefix of its own once links are followed.
    bool is_inside(const std::string& path) const;

private:
    const os::FileTree& files_;
    std::string real_prefix_;
    std::multimap<std::string, Copy> copies_;
    std::map<std::string, const Distribution*> owners_;
    mutable std::map<std::string, bool> is_inside_;
};

}  // namespace envresolve::environment
