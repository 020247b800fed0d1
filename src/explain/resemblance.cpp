#include "explain/resemblance.hpp"

#include "explain/clue_weights.hpp"

namespace envresolve::explain {
namespace {

/// The shares with which a cause leads where no message is known, and among those that a known message leaves open.
constexpr double least_leading_share = 0.25, least_choosing_share = 0.7;
/// Among those, a lower share will do if the report says more than the message.
constexpr double least_informed_choosing_share = 0.4;
/// How many times the share of a rule's cause another needs to take its place.
constexpr double overruling_odds = 10;
/// Under this share, more than half of the likely causes of unseen reports were wrong.
constexpr double least_likely_share = 0.2;
constexpr double least_candidate_share = 0.1;
constexpr std::size_t max_candidates = 3;
/// About twenty words, and their pairs.
constexpr std::size_t least_clues_against_message = 40;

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
    return !clues.is_bare_traceback && clues.words.size() >= least_clues_against_message;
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

bool leads(const std::vector<Likeness>& all, const Explanation& best, const Clues& clues) {
    const auto& first = all.front();
    if (first.cause == Cause::unknown || first.share < least_leading_share) return false;
    if (best.fault.cause != Cause::unknown) return first.share > overruling_odds * share_of(best.fault.cause, all);
    if (best.candidates.empty()) return true;
    const auto least_share = says_more_than_message(clues) ? least_informed_choosing_share : least_choosing_share;
    return first.share >= least_share && is_candidate(first.cause, best.candidates);
}

/// None if the facts rule that cause out.
std::optional<Explanation> explanation_of(Cause cause, const Report& report, Situation situation,
                                          const catalog::Catalog& catalog) {
    situation.values["resembles"] = name_of(cause);
    const auto signature = std::ranges::find(signatures(), "resemblance", &Signature::id);
    return explain_by(*signature, report, situation, catalog);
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
    const auto explanation_for = [&](Cause cause) { return explanation_of(cause, report, situation, catalog); };
    auto guess = explanation_for(all.front().cause);
    if (!guess) return std::nullopt;

    if (is_open_to_doubt(best) && leads(all, best, clues)) {
        const auto line = all.front().line;
        guess->candidates = candidates_for(*guess, best, all, explanation_for);
        guess->fault.evidence = evidence_of(line.empty() ? Strings{} : Strings{report.quoted(line)},
                                            {"this is a guess: reports in words like these mostly had that cause"});
        return guess;
    }
    if (!may_be_weakened(best) || guess->fault.cause == best.fault.cause ||
        share_of(best.fault.cause, all) >= least_likely_share)
        return std::nullopt;
    auto weakened = best;
    weakened.confidence = Confidence::undecided;
    weakened.candidates = candidates_for(best, best, all, explanation_for);
    weakened.fault.evidence.emplace_back("reports in words like these mostly had another cause");
    if (weakened.settle.empty()) weakened.settle = guess->settle;
    return weakened;
}

}  // namespace envresolve::explain
