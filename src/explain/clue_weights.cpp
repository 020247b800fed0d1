#include "explain/clue_weights.hpp"

#include <cmath>

#include "util/table.hpp"

namespace envresolve::explain {
namespace {

/// The rows of the clues that a report has.
struct KnownClues {
    std::vector<Table::Row> facts;
    std::vector<Table::Row> terms;
};

const Table& weight_table() {
    static const Table table("data/explain/clue_weights.tsv");
    return table;
}

KnownClues known_of(const Clues& clues) {
    KnownClues known;
    for (const auto& fact : clues.facts) {
        if (const auto row = weight_table().find_sorted(fact)) known.facts.push_back(*row);
    }
    for (const auto& [term, line] : clues.terms) {
        if (const auto row = weight_table().find_sorted(term)) known.terms.push_back(*row);
    }
    return known;
}

/// Weights are written in hundredths, and an empty cell is 0.
double weight_in(std::string_view cell) { return cell.empty() ? 0 : std::stoi(std::string(cell)) / 100.0; }

/// Each term counts for less where there are many, so that length alone proves nothing.
WeighedCause weigh(std::string_view cause, const KnownClues& known, const Clues& clues) {
    WeighedCause weighed{.cause = must(parse_cause(cause))};
    for (const auto& row : known.facts) weighed.score += weight_in(row[cause]);
    std::map<std::string_view, double> by_line;
    for (const auto& row : known.terms) {
        const auto weight = weight_in(row[cause]) / std::sqrt(static_cast<double>(known.terms.size()));
        weighed.score += weight;
        by_line[clues.terms.find(row["clue"])->second] += weight;
    }
    const auto best = std::ranges::max_element(by_line, {}, [](const auto& line) { return line.second; });
    if (best != by_line.end() && best->second > 0) weighed.line = best->first;
    return weighed;
}

}  // namespace

std::vector<WeighedCause> weigh_causes(const Clues& clues) {
    const auto known = known_of(clues);
    std::vector<WeighedCause> all;
    for (const auto cause : std::span(weight_table().columns()).subspan(1)) all.push_back(weigh(cause, known, clues));
    return all;
}

}  // namespace envresolve::explain
