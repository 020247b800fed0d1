#include "explain/clues.hpp"

#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "explain/expressions.hpp"
#include "explain/phrases.hpp"
#include "explain/rule_files.hpp"
#include "util/documents.hpp"

namespace envresolve::explain {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t opening_size = 1000, lead_up_size = 2000, aftermath_size = 1000;
constexpr std::size_t longest_whole = opening_size + lead_up_size + aftermath_size;
constexpr std::size_t stem_size = 5, least_repeats = 5;

bool complains(std::string_view line) {
    static const Pattern complaint(text_field(rule_file("clues"), "complaint"));
    return complaint.find(line) && tone_of(line) != Tone::routine;
}

bool starts_traceback(std::string_view line) {
    static const Pattern start(text_field(rule_file("suspects"), "traceback_start"));
    return start.find(line).has_value();
}

bool is_told_by_person(std::string_view line) {
    static const Pattern narration(text_field(rule_file("clues"), "narration"));
    return narration.find(line).has_value();
}

/// A line that the text has many of, apart from their numbers, is left out. If it complains, the first is kept.
Lines unusual_lines(std::string_view text) {
    const auto all = split(text, '\n');
    std::unordered_map<std::uint64_t, std::size_t> counts;
    for (const auto line : all) ++counts[hash_without_digits(line)];
    std::unordered_set<std::uint64_t> repeated;
    Lines lines;
    for (const auto whole_line : all) {
        const auto shape = hash_without_digits(whole_line);
        const auto line = whole_line.substr(0, longest_whole);
        if (counts[shape] < least_repeats || (repeated.insert(shape).second && complains(line))) lines.push_back(line);
    }
    return lines;
}

/// Adds lines from the start of a range, until they have that size.
void take_lines(const auto& range, std::size_t size, Lines& taken) {
    std::size_t total = 0;
    for (const auto line : range) {
        if (total >= size) return;
        taken.push_back(line);
        total += line.size() + 1;
    }
}

/// The first lines, where people tell their trouble, and those around the failure. If no error marks that, it is the
/// last complaint.
Lines telling_lines(const Lines& lines, std::string_view text, std::size_t place) {
    const auto is_failure = [&](std::string_view line) {
        return place < text.size() ? line.data() <= &text[place] : complains(line);
    };
    const auto failure = std::find_if(lines.rbegin(), lines.rend(), is_failure);
    Lines telling;
    take_lines(lines, opening_size, telling);
    take_lines(std::ranges::subrange(failure, lines.rend()), lead_up_size, telling);
    take_lines(std::ranges::subrange(failure.base(), lines.end()), aftermath_size, telling);
    return telling;
}

void add_words(std::string_view line, Clues& clues) {
    static const Pattern any_word(text_field(rule_file("clues"), "word"));
    std::string previous;
    for (const auto& match : any_word.find_all(line, line.size())) {
        const auto word = lower(line.substr(match.begin, match.end - match.begin));
        const auto stem = stem_of(word);
        clues.words.push_back(word);
        clues.terms.emplace(word, line);
        clues.terms.emplace(stem, line);
        if (!previous.empty()) clues.terms.emplace(fmt::format("{} {}", previous, stem), line);
        previous = stem;
    }
}

Strings facts_in(const Situation& situation) {
    Strings facts{"[any report]"};
    const auto values = with_phrases(situation.values);
    for (const auto& condition : texts_field(rule_file("clues"), "facts")) {
        if (holds(condition, values)) facts.push_back(fmt::format("[{}]", condition));
    }
    for (const auto& fault : situation.faults)
        add_unique(facts, fmt::format("[judged {}]", name_of(fault.finding.cause)));
    return facts;
}

}  // namespace

std::string_view stem_of(std::string_view word) { return word.substr(0, stem_size); }

Clues clues_in(const Report& report, const Situation& situation, std::size_t place) {
    auto lines = unusual_lines(report.text());
    std::size_t size = 0;
    for (const auto line : lines) size += line.size() + 1;
    Clues clues{.facts = facts_in(situation), .is_whole = size <= longest_whole};
    if (!clues.is_whole) lines = telling_lines(lines, report.text(), place);
    clues.has_complaint = std::ranges::any_of(lines, complains);
    clues.is_bare_traceback =
        std::ranges::any_of(lines, starts_traceback) && std::ranges::none_of(lines, is_told_by_person);
    for (const auto line : lines) {
        if (tone_of(line) != Tone::routine) add_words(line, clues);
    }
    return clues;
}

}  // namespace envresolve::explain
