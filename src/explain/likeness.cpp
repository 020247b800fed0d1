#include "explain/likeness.hpp"

#include <cmath>

#include "explain/clue_weights.hpp"
#include "explain/word_network.hpp"

namespace envresolve::explain {
namespace {

/// The two models err on different reports. With these parts, their shares fitted unseen reports best.
constexpr double regression_part = 0.5, network_part = 0.45;

}  // namespace

std::vector<Likeness> likenesses(const Clues& clues) {
    const NetworkReading reading(clues);
    std::vector<Likeness> all;
    double total = 0;
    for (const auto& weighed : weigh_causes(clues)) {
        const auto score = regression_part * weighed.score + network_part * reading.score_of(weighed.cause);
        all.push_back({.cause = weighed.cause, .share = std::exp(score), .line = weighed.line});
        total += all.back().share;
    }
    for (auto& likeness : all) likeness.share /= total;
    std::ranges::stable_sort(all, std::greater(), &Likeness::share);
    return all;
}

}  // namespace envresolve::explain
