#pragma once

#include "container/recipe.hpp"

// The files that go with a project's container file.
namespace envresolve::container {

/// Beside the container file, under a name that update tools look for.
fs::path hash_list_beside(const fs::path& file, Installer installer);
/// Where the copy of envresolve goes; empty if this program could not run in the image.
fs::path preflight_beside(const fs::path& file, const Target& target);

/// Throws if a file that `write_side_files` would replace is not one that it wrote.
void check_side_files(const RecipeText& recipe, const RecipeOptions& options);
/// The hashes, the copy of envresolve, and the list of what to ignore, unless the user has one. Returns their paths.
std::vector<fs::path> write_side_files(const RecipeText& recipe, const Contents& contents,
                                       const RecipeOptions& options);

}  // namespace envresolve::container
