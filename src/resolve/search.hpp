#pragma once

#include "resolve/candidates.hpp"
#include "resolve/request.hpp"

namespace envresolve {

struct Pick {
    SharedBuild build;
    Strings extras;
    std::string requested_as;  ///< The name that the user gave; empty for a dependency.
    bool held_back = false;    ///< Left alone, the installer would take a newer release.
    Judgement judgement;
};

struct Rejection {
    SharedBuild build;
    Finding reason;
};

struct Solution {
    bool found = false;
    std::vector<Pick> picks;
    std::vector<Need> needs;  ///< All of them, on untracked packages too.
    /// The builds of requested packages that were tried before the picks, or in vain, in order.
    std::vector<Rejection> rejections;
    std::optional<Finding> obstacle;  ///< Why nothing was found.
    std::vector<Need> unlisted;       ///< Needs on tracked packages for which the matrix has no release.

    Judgement judgement() const;
    const Pick* pick_of(const std::string& package) const;
    const Pick* torch() const;
};

struct SearchOptions {
    /// Try these packages' releases by their distance from a version, rather than newest first.
    std::map<std::string, Version> near;
    /// Take the first set that runs, whatever its warnings.
    bool tolerant = false;
};

/// The newest coherent set of builds among those with the fewest and mildest faults. It tracks only the packages in
/// the matrix, and asks `judge` about each build.
Solution search(const Request& request, const Target& target, const Matrix& matrix, const SearchOptions& options = {});

/// The requirements that apply on the target, under the names that the installer knows.
std::vector<Requirement> active_requirements(const Request& request, const Target& target);

}  // namespace envresolve
