#pragma once

#include "explain/situation.hpp"

// What reports are compared by. data/explain/clues.yaml describes it.
namespace envresolve::explain {

struct Clues {
    Strings words;  ///< In lower case, and in their order.
    /// The words, their stems and pairs of stems, each with the first line that has it.
    std::map<std::string, std::string_view, std::less<>> terms;
    Strings facts;  ///< In square brackets, which no word has.
    /// Else the report is long, and only its start and the surroundings of its failure gave words.
    bool is_whole = true;
    bool has_complaint = false;
    /// It has a traceback, and no words of a person.
    bool is_bare_traceback = false;
};

std::string_view stem_of(std::string_view word);

/// `place` is that of the failure, or the end of the text. The result points into the report.
Clues clues_in(const Report& report, const Situation& situation, std::size_t place);

}  // namespace envresolve::explain
