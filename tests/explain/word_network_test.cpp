#include "explain/word_network.hpp"

#include <catch2/catch_test_macros.hpp>

#include "util/text.hpp"

using namespace envresolve;

namespace {

/// How far the network alone prefers one cause to another.
double lead_of(Cause cause, Cause other, std::string_view text, const Strings& facts = {"[any report]"}) {
    explain::Clues clues{.facts = facts};
    for (const auto word : words(text)) clues.words.emplace_back(word);
    const explain::NetworkReading reading(clues);
    return reading.score_of(cause) - reading.score_of(other);
}

}  // namespace

TEST_CASE("the network tells causes apart by words") {
    CHECK(lead_of(Cause::hardware_fault, Cause::python_mismatch, "the card overheats and shows artifacts") > 0);
    CHECK(lead_of(Cause::hardware_fault, Cause::python_mismatch, "there is no wheel for my python") < 0);
}

TEST_CASE("the network tells causes apart by facts") {
    const auto lead_with = [](const std::string& fact) {
        return lead_of(Cause::arch_too_new, Cause::arch_too_old, "my gpu is not supported", {"[any report]", fact});
    };
    CHECK(lead_with("[capability >= 10.0]") > lead_with("[oldest_capability < 5.0]"));
}

TEST_CASE("a word that the network does not know counts as its stem") {
    const auto lead_in = [](std::string_view text) {
        return lead_of(Cause::hardware_fault, Cause::python_mismatch, text);
    };
    CHECK(lead_in("the card overhzzz") == lead_in("the card overh"));
    CHECK(lead_in("the card overhzzz") != lead_in("the card zzzzzzzz"));
}
