#pragma once

#include "explain/clues.hpp"

// data/explain/clue_weights.tsv, a logistic regression that tools/train/weigh_clues.py fits.
namespace envresolve::explain {

struct WeighedCause {
    Cause cause = Cause::unknown;
    double score = 0;       ///< The logarithm of its share, but for a constant.
    std::string_view line;  ///< The one whose words speak most for the cause; empty if none does.
};

/// One for each cause that labelled reports have.
std::vector<WeighedCause> weigh_causes(const Clues& clues);

}  // namespace envresolve::explain
