#pragma once

#include "package/family.hpp"
#include "resolve/request.hpp"
#include "util/files.hpp"

namespace envresolve {

inline bool has_gpu_builds(const std::string& package) { return family_of(package).role < Family::Role::library; }

/// The text of a pyproject.toml in `folder`: its dependencies by PEP 621, or else Poetry's.
void read_project(Request& request, std::string_view text, const fs::path& folder);

}  // namespace envresolve
