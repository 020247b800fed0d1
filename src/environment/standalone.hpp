#pragma once

#include "environment/installed.hpp"
#include "environment/places.hpp"

namespace envresolve::environment {

/// Adds each program with GPU code, and each such library that a program needs, as a package that is named by its path.
/// Where nothing else does GPU work, it adds the plug-ins with GPU code, or else CUDA's own libraries.
/// The installation's libraries must have been read.
void add_standalone_code(Installation& installation, const Places& places, const System& system,
                         const catalog::Catalog& catalog);

}  // namespace envresolve::environment
