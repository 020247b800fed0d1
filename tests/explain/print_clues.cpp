// Each line of input is a report as a JSON string; each line of output has its clues.
// tools/train fits the models to these, so that it reads a report exactly as the program does.
#include <iostream>

#include "explain/clues.hpp"
#include "explain/excerpt.hpp"

namespace envresolve::explain {
namespace {

Json clues_json(std::string_view text, const catalog::Catalog& catalog) {
    const auto report = read_report(text);
    const auto clues = clues_in(report, situation_of(report, {}, catalog), last_error_in(report));
    Json answer{{"facts", clues.facts}, {"words", clues.words}, {"stems", Json::array()}, {"terms", Json::array()}};
    for (const auto& word : clues.words) answer["stems"].push_back(stem_of(word));
    for (const auto& [term, line] : clues.terms) answer["terms"].push_back(term);
    return answer;
}

}  // namespace
}  // namespace envresolve::explain

int main() {
    const envresolve::catalog::Catalog catalog{envresolve::catalog::Layers{}};
    for (std::string line; std::getline(std::cin, line);) {
        const auto text = envresolve::Json::parse(line).get<std::string>();
        std::cout << envresolve::explain::clues_json(text, catalog).dump() << '\n';
    }
}
