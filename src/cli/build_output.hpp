#pragma once

#include "package/build.hpp"

namespace envresolve {

void print_build(const Build& build);
/// The package's facts, without its libraries.
Json build_json(const Build& build);
Json library_json(const Library& library);

}  // namespace envresolve
