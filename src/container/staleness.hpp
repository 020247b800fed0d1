#pragma once

#include "container/recipe.hpp"

namespace envresolve::container {

/// How the container file and its hashes differ from what would be written now, in a few lines; empty if they do not.
/// Comments, layout and the base's digest do not count.
Strings differences_from(const RecipeText& recipe, const RecipeOptions& options);

/// The call that a container file says it was made by.
struct RecordedCall {
    fs::path folder;    ///< Where it ran.
    Strings arguments;  ///< Those after `envresolve dockerfile`.
};

/// The line for a call that runs in the working folder. `file` is absolute, or empty for stdout.
std::string command_to_record(const Strings& arguments, const fs::path& file);
/// Throws if the file names none.
RecordedCall recorded_call(const fs::path& file);

}  // namespace envresolve::container
