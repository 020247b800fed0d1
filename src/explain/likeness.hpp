#pragma once

#include "explain/clues.hpp"

namespace envresolve::explain {

/// How much a report is like the labelled reports of one cause.
struct Likeness {
    Cause cause = Cause::unknown;  ///< `unknown` stands for healthy logs and for reports that tell nothing.
    double share = 0;              ///< Those of all causes add up to 1.
    std::string_view line;         ///< The one whose words speak most for the cause; empty if none does.
};

/// One for each cause, the greatest first.
std::vector<Likeness> likenesses(const Clues& clues);

}  // namespace envresolve::explain
