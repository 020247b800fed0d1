#include "explain/word_network.hpp"

#include <charconv>
#include <numeric>

#include "util/table.hpp"

namespace envresolve::explain {
namespace {

constexpr std::size_t word_size = NetworkReading::word_size, window_size = 3;
/// What the numbers of a word's row, and of any other, are whole multiples of.
constexpr float word_unit = 0.05F, filter_unit = 0.001F;

using Filters = NetworkReading::Filters;

/// A row that the table lacks adds nothing.
void add_row(std::string_view name, float unit, std::span<float> sums) {
    static const Table table("data/explain/word_network.tsv");
    const auto row = table.find_sorted(name);
    if (!row) return;
    const auto cells = split((*row)["numbers"], ' ');
    if (cells.size() != sums.size()) throw std::logic_error(fmt::format("the network's row {} has another size", name));
    for (std::size_t i = 0; i < cells.size(); ++i) {
        int number = 0;
        std::from_chars(cells[i].begin(), cells[i].end(), number);
        sums[i] += unit * static_cast<float>(number);
    }
}

Filters filter_row(std::string_view name) {
    Filters row{};
    add_row(name, filter_unit, row);
    return row;
}

/// The words' vectors one after another, between two empty ones.
std::vector<float> vectors_of(const Strings& words) {
    std::vector<float> vectors((words.size() + 2) * word_size);
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto vector = std::span(vectors).subspan((i + 1) * word_size, word_size);
        const auto stem = stem_of(words[i]);
        add_row(stem, word_unit, vector);
        if (stem != words[i]) add_row(words[i], word_unit, vector);
    }
    return vectors;
}

/// For each number in a window of words, what it adds to each filter.
std::vector<Filters> window_weights() {
    std::vector<Filters> weights(window_size * word_size);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = filter_row(fmt::format("<window {}>", i));
    return weights;
}

Filters response_to(std::span<const float> window, const std::vector<Filters>& weights, Filters response) {
    for (std::size_t i = 0; i < window.size(); ++i) {
        for (std::size_t filter = 0; filter < response.size(); ++filter)
            response[filter] += window[i] * weights[i][filter];
    }
    return response;
}

}  // namespace

NetworkReading::NetworkReading(const Clues& clues) {
    Filters of_facts{};
    for (const auto& fact : clues.facts) add_row(fact, filter_unit, of_facts);
    const auto vectors = vectors_of(clues.words);
    const auto weights = window_weights();
    for (std::size_t i = 0; i < clues.words.size(); ++i) {
        const auto response = response_to(std::span(vectors).subspan(i * word_size, weights.size()), weights, of_facts);
        std::ranges::transform(strongest_, response, strongest_.begin(), std::ranges::max);
    }
}

double NetworkReading::score_of(Cause cause) const {
    const auto weights = filter_row(fmt::format("<{}>", name_of(cause)));
    return std::inner_product(weights.begin(), weights.end(), strongest_.begin(), 0.0);
}

}  // namespace envresolve::explain
