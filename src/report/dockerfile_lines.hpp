#pragma once

#include "model/remedy.hpp"

// Remedies for an image, as lines to add to the Dockerfile that it is built from.
namespace envresolve::report {

/// For a change of a variable; empty for any other remedy.
std::string dockerfile_line_for(const Remedy& remedy);

/// `user` is whom the image runs as, and is empty for root.
Strings dockerfile_lines_for(const std::vector<InstallStep>& steps, const std::string& user);

}  // namespace envresolve::report
