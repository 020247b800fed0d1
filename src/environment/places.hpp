#pragma once

#include "model/system.hpp"

namespace envresolve::environment {

/// Where a whole system may hold GPU work.
struct Places {
    std::vector<fs::path> prefixes;  ///< Of virtual and conda environments.
    Strings programs;                ///< Outside those, like the libraries.
    Strings libraries;
    Strings started;  ///< The words of the command at hand, of which some may name a program.
};

/// Walks the system's folders, but for those that hold only data, Python's packages or a toolkit's tools.
/// `command` is what is started on it.
Places find_places(const System& system, const Strings& command);

/// By its first line. A layer keeps such files, since `find_places` may read them.
bool starts_shell_script(std::string_view text);

}  // namespace envresolve::environment
