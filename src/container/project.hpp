#pragma once

#include "catalog/catalog.hpp"
#include "request/request.hpp"

namespace envresolve::container {

/// The application that an image is for.
struct Project {
    fs::path folder;                                   ///< Absolute.
    bool is_package = false;                           ///< Else its files are only copied.
    bool needs_history = false;                        ///< Its build takes the version from git.
    Strings entry_point;                               ///< Empty if it has none.
    std::optional<request::LocalExtension> extension;  ///< Set if its own build compiles GPU code.
};

/// Its files are read, and none is run.
Project read_project(const fs::path& folder, const catalog::Catalog& catalog);

/// The names that no image should hold, at any depth, as patterns.
Strings names_left_out(const Project& project);
/// The folders directly in the project that are virtual or conda environments.
Strings environments_in(const Project& project);

}  // namespace envresolve::container
