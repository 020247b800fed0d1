#pragma once

#include <array>

#include "explain/clues.hpp"

// data/explain/word_network.tsv, a convolutional network. tools/train/network.py defines it, and names its rows.
namespace envresolve::explain {

/// What the network makes of one report.
class NetworkReading {
public:
    static constexpr std::size_t word_size = 32, filter_count = 384;
    using Filters = std::array<float, filter_count>;

    explicit NetworkReading(const Clues& clues);

    /// The logarithm of the cause's share, but for a constant.
    double score_of(Cause cause) const;

private:
    Filters strongest_{};
};

}  // namespace envresolve::explain
