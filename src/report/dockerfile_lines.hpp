#pragma once

#include "repair/repair_plan.hpp"

// Remedies for an image, as lines to add to the Dockerfile that it is built from.
namespace envresolve::report {

/// None for a remedy that no line carries out. `user` is whom the image runs as, and is empty for root.
Strings dockerfile_lines_for(const Remedy& remedy, const std::string& user);
/// Those for the step's command, or for its remedy where it has none.
Strings dockerfile_lines_for(const repair::ManualStep& step, const std::string& user);

}  // namespace envresolve::report
