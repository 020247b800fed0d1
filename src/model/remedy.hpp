#pragma once

#include <variant>

#include "model/install_step.hpp"
#include "util/json.hpp"

namespace envresolve::inline model {

// What to do about a finding. `judge` knows no installer or index, so it gives one of the first two, and the planner
// in repair/ turns those into an Install.

/// Another build must be chosen.
struct ChooseAgain {
    std::string package;  ///< The name to ask for; empty for the default request.
    Strings target_flags;
    bool operator==(const ChooseAgain&) const = default;
};
/// These very packages must go or come.
struct ChangePackages {
    Strings remove;
    Strings install;     ///< Requirements.
    bool force = false;  ///< They are installed already, but their files are lost or damaged.
    bool operator==(const ChangePackages&) const = default;
};
struct Install {
    std::vector<InstallStep> steps;
    Shell shell = Shell::posix;
    bool operator==(const Install&) const = default;
};
struct EditVariable {
    Strings names;
    std::string entry;  ///< What to take out of the list that it holds; empty to unset it.
    bool operator==(const EditVariable&) const = default;
};
struct SetVariable {
    std::string name;
    std::string value;
    bool operator==(const SetVariable&) const = default;
};
/// These folders must come first on LD_LIBRARY_PATH.
struct ExtendLibraryPath {
    Strings folders;  ///< Empty for those in which wheels that are yet to be installed put CUDA's libraries.
    std::string python = "python";  ///< The interpreter that is then asked for them.
    bool operator==(const ExtendLibraryPath&) const = default;
};
struct ChangeDriver {
    unsigned branch = 0;
    bool or_newer = false;
    bool operator==(const ChangeDriver&) const = default;
};
/// What only a person can do or decide.
struct Advice {
    std::string text;
    Strings debian_packages;  ///< Those that would do it, where an image's Dockerfile can install them.
    bool operator==(const Advice&) const = default;
};

using Remedy = std::variant<std::monostate, ChooseAgain, ChangePackages, Install, EditVariable, SetVariable,
                            ExtendLibraryPath, ChangeDriver, Advice>;

/// The "fix" that users read. It is for output alone: no decision may rest on it.
std::string wording_of(const Remedy& remedy);

/// For a cache. What the planner made is kept as its wording.
Json remedy_to_json(const Remedy& remedy);
Remedy remedy_from_json(const Json& object);

}  // namespace envresolve::inline model
