#include "explain/resemblance.hpp"

#include "explain/likeness.hpp"

namespace envresolve::explain {
namespace {

constexpr double least_leading_share = 0.2;
/// A text that is more like those which report no failure gets no guess.
constexpr double most_unknown_share = 0.25;
/// The share with which a cause leads among those that a known message leaves open, if the report says no more.
constexpr double least_choosing_share = 0.7;
/// How many times the share of a rule's cause another needs to take its place.
constexpr double overruling_odds = 6;
/// Under this share, more than half of the likely causes of unseen reports were wrong.
constexpr double least_likely_share = 0.2;
constexpr double least_candidate_share = 0.1;
constexpr std::size_t max_candidates = 3;
constexpr std::size_t least_words_against_message = 24;

/// A rule that has looked at more than the message knows more than the words tell, unless it is itself a guess.
bool is_open_to_doubt(const Explanation& best) {
    const auto& rule = *best.rule;
    if (best.confidence == Confidence::certain || !rule.judged.empty()) return false;
    if (best.confidence == Confidence::likely) return rule.when.empty() && rule.sees.empty();
    return best.fault.cause != Cause::unknown || rule.when.empty();
}

/// A verdict on a build, or a cause that the planner answers, rests on more than words.
bool may_be_weakened(const Explanation& best) {
    return best.confidence == Confidence::likely && best.rule->judged.empty() &&
           best.rule->strategy == FixStrategy::none;
}

/// People mostly post a message when it misleads, so their reports tell nothing of one that comes straight from a log.
bool says_more_than_message(const Clues& clues) {
    return !clues.is_bare_traceback && clues.words.size() >= least_words_against_message;
}

/// Too little to doubt a rule is said by a part of a long report, and by hardly more than the message that it knows.
bool says_enough(const Clues& clues, const Explanation& best) {
    if (best.fault.cause == Cause::unknown) return true;
    return clues.is_whole && (best.signature->patterns.empty() || says_more_than_message(clues));
}

double share_of(Cause cause, const std::vector<Likeness>& all) {
    const auto found = std::ranges::find(all, cause, &Likeness::cause);
    return found == all.end() ? 1 : found->share;
}

bool is_candidate(Cause cause, const std::vector<Candidate>& candidates) {
    return std::ranges::count(candidates, cause, &Candidate::cause) > 0;
}

/// A known message that has several causes, and no lead, has none but those.
bool is_left_open(Cause cause, const Explanation& best) {
    return best.fault.cause != Cause::unknown || best.candidates.empty() || is_candidate(cause, best.candidates);
}

bool leads(const Likeness& first, const std::vector<Likeness>& all, const Explanation& best, const Clues& clues) {
    if (first.share < least_leading_share) return false;
    if (best.fault.cause != Cause::unknown) return first.share > overruling_odds * share_of(best.fault.cause, all);
    return best.candidates.empty() || says_more_than_message(clues) || first.share >= least_choosing_share;
}

/// None if the facts rule that cause out.
std::optional<Explanation> explanation_of(Cause cause, const Report& report, Situation situation,
                                          const catalog::Catalog& catalog) {
    situation.values["resembles"] = name_of(cause);
    const auto signature = std::ranges::find(signatures(), "resemblance", &Signature::id);
    return explain_by(*signature, report, situation, catalog);
}

struct Guess {
    Likeness likeness;
    Explanation explanation;
};

/// The likeliest cause that the message and the facts allow.
std::optional<Guess> first_allowed(const std::vector<Likeness>& all, const Explanation& best,
                                   const auto& explanation_for) {
    for (const auto& likeness : all) {
        if (!is_left_open(likeness.cause, best)) continue;
        if (auto explanation = explanation_for(likeness.cause))
            return Guess{.likeness = likeness, .explanation = *std::move(explanation)};
    }
    return std::nullopt;
}

/// The advice for a message's usual cause is more exact than any guess's, so it is not lost.
Strings evidence_for_guess(const Likeness& likeness, const Explanation& best, const Report& report) {
    Strings lines;
    if (!likeness.line.empty()) lines.push_back(report.quoted(likeness.line));
    Strings remarks{"this is a guess: reports in words like these mostly had that cause"};
    const auto* advice = std::get_if<Advice>(&best.fault.remedy);
    if (advice != nullptr && best.confidence == Confidence::likely)
        remarks.push_back(fmt::format("if it is {} after all: {}", name_of(best.fault.cause), advice->text));
    return evidence_of(lines, remarks);
}

void add_candidate(const Candidate& candidate, std::vector<Candidate>& candidates) {
    if (candidate.cause != Cause::unknown && !is_candidate(candidate.cause, candidates))
        candidates.push_back(candidate);
}

/// The lead's own cause, then the rules', and then those of the reports that this one is like.
std::vector<Candidate> candidates_for(const Explanation& lead, const Explanation& best,
                                      const std::vector<Likeness>& all, const auto& explanation_for) {
    std::vector<Candidate> candidates;
    add_candidate({.cause = lead.fault.cause, .why = lead.fault.message}, candidates);
    add_candidate({.cause = best.fault.cause, .why = best.fault.message}, candidates);
    for (const auto& candidate : best.candidates) add_candidate(candidate, candidates);
    for (const auto& other : all) {
        if (other.share < least_candidate_share || candidates.size() >= max_candidates) break;
        if (const auto explanation = explanation_for(other.cause))
            add_candidate({.cause = other.cause, .why = explanation->fault.message}, candidates);
    }
    if (candidates.size() == 1) candidates.clear();
    return candidates;
}

}  // namespace

std::optional<Explanation> explain_by_resemblance(const Explanation& best, const Report& report,
                                                  const Situation& situation, const catalog::Catalog& catalog) {
    if (!is_open_to_doubt(best) && !may_be_weakened(best)) return std::nullopt;
    const auto place = best.signature->patterns.empty() ? last_error_in(report) : best.place;
    const auto clues = clues_in(report, situation, place);
    if (!clues.has_complaint || !says_enough(clues, best)) return std::nullopt;
    const auto all = likenesses(clues);
    if (share_of(Cause::unknown, all) > most_unknown_share) return std::nullopt;
    const auto explanation_for = [&](Cause cause) { return explanation_of(cause, report, situation, catalog); };
    auto first = first_allowed(all, best, explanation_for);
    if (!first) return std::nullopt;
    auto& [likeness, guess] = *first;

    if (is_open_to_doubt(best) && leads(likeness, all, best, clues)) {
        guess.candidates = candidates_for(guess, best, all, explanation_for);
        guess.fault.evidence = evidence_for_guess(likeness, best, report);
        return std::move(guess);
    }
    if (!may_be_weakened(best) || guess.fault.cause == best.fault.cause ||
        share_of(best.fault.cause, all) >= least_likely_share)
        return std::nullopt;
    auto weakened = best;
    weakened.confidence = Confidence::undecided;
    weakened.candidates = candidates_for(best, best, all, explanation_for);
    weakened.fault.evidence.emplace_back("reports in words like these mostly had another cause");
    if (weakened.settle.empty()) weakened.settle = guess.settle;
    return weakened;
}

}  // namespace envresolve::explain
