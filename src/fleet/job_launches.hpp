#pragma once

#include "fleet/job.hpp"
#include "model/system.hpp"

namespace envresolve::fleet {

/// An environment that a script picks.
struct ChosenEnvironment {
    fs::path prefix;    ///< Empty if it cannot be told, or is not on this machine.
    std::string place;  ///< The file, line and command that pick it.
    bool operator==(const ChosenEnvironment&) const = default;
};

/// How a job's script starts a Python program.
struct Launch {
    std::optional<ChosenEnvironment> environment;  ///< None if it stays that of the shell which submits the job.
    Variables variables;                           ///< Without what is not known of them.
    fs::path folder;                               ///< Empty if it is not known.
    /// The variables whose values are not wholly known, each with the place that sets it.
    std::map<std::string, std::string> doubts;
    Strings unfollowed;                  ///< The places before it that may change any variable.
    std::optional<Container> container;  ///< If it is set, `environment` has only the place.
};

/// The different ways in which the script starts Python; at least one. `system` is where it is submitted. The script,
/// and those that it sources, are read and never run.
std::vector<Launch> launches_of(const Job& job, const System& system);

/// The variables that a shell on the system exports once it has been through the script.
Variables variables_after(const std::string& script, const System& system);

}  // namespace envresolve::fleet
