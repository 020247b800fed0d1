#pragma once

#include "util/json.hpp"

// Putting text into a container file, where it must stay text.
namespace envresolve::container {

/// Throws unless both formats can hold it on one line.
std::string checked(const std::string& text);
/// Throws also if the file would expand any of its characters.
std::string checked_path(const std::string& path);
std::string as_comment(const std::string& text);

/// The template containers/NAME.in, with these values.
std::string filled(std::string_view name, const Json& values);

}  // namespace envresolve::container
