#include "explain/suspects.hpp"

#include <ranges>
#include "explain/rule_files.hpp"

namespace envresolve::explain {
namespace {

constexpr std::size_t max_mentions = 5000, longest_traceback = 4000, longest_message = 400;

std::string package_of_module(const std::string& module) {
    // A package's compiled module often has its name after an underscore.
    auto name = normal_name(module.starts_with('_') ? module.substr(1) : module);
    for (const auto& [pattern, package] : rule_file("suspects").at("modules").items()) {
        if (glob_matches(pattern, name)) return package.get<std::string>();
    }
    return name;
}

/// The same for all the spellings of a package.
std::string family_name(const std::string& package, const catalog::Catalog& catalog) {
    const auto& family = catalog.family(package);
    return family.is_listed() ? family.name : package;
}

void add_suspect(const std::string& package, const QuotedMatch& match, const catalog::Catalog& catalog,
                 std::vector<Suspect>& suspects) {
    static const Pattern known_extension("^%extension%$");
    const auto& family = catalog.family(package);
    const bool is_compiled = match.groups.contains("compiled") || known_extension.find(package);
    const bool is_extension = family.is_listed() ? family.is_tied() : is_compiled;
    if (is_extension || family.does_gpu_work() || !match.groups.contains("module"))
        suspects.push_back({.package = package, .place = match.place, .is_extension = is_extension});
}

/// Where the traceback of the error at that place starts, or else as far back as one may reach.
std::size_t traceback_start(std::string_view text, std::size_t place) {
    static const Pattern boundary(text_field(rule_file("suspects"), "traceback_start"));
    const auto earliest = place - std::min(place, longest_traceback);
    const auto starts = boundary.find_all(text.substr(earliest, place - earliest), max_mentions);
    return earliest + (starts.empty() ? 0 : starts.back().begin);
}

bool rests_on(const Suspect& suspect, const std::string& package, const catalog::Catalog& catalog) {
    const auto& family = catalog.family(package);
    const auto& own = catalog.family(suspect.package);
    if (family.is_listed() && !family.is_asked_for()) return true;
    if (family.role != catalog::Role::framework || own.role == catalog::Role::framework) return false;
    if (own.is_tied()) return own.anchor == family.name;
    return suspect.is_extension || own.role == catalog::Role::application;
}

}  // namespace

std::vector<Suspect> all_suspects(const Report& report, const catalog::Catalog& catalog) {
    static const auto frames = patterns_field(rule_file("suspects"), "frames");
    std::vector<Suspect> suspects;
    for (const auto& pattern : frames) {
        for (const auto& match : report.find_all(pattern, max_mentions))
            add_suspect(package_of_module(value_named(match.groups, "module")), match, catalog, suspects);
    }
    for (const auto& [package, wording] : rule_file("suspects").at("wordings").items()) {
        for (const auto& match : report.find_all(Pattern(wording.get<std::string>()), max_mentions))
            add_suspect(package, match, catalog, suspects);
    }
    std::ranges::stable_sort(suspects, {}, &Suspect::place);
    return suspects;
}

std::size_t last_error_in(const Report& report) {
    static const Pattern error("%exception%");
    const auto errors = error.find_all(report.text(), max_mentions);
    return errors.empty() ? report.text().size() : errors.back().begin;
}

std::vector<Suspect> suspects_at(std::size_t place, const std::vector<Suspect>& all, const Report& report) {
    const std::string_view text = report.text();
    if (place >= text.size()) return {};
    const auto begin = traceback_start(text, place);
    const auto end = std::min(text.find('\n', place), place + longest_message);
    std::vector<Suspect> suspects;
    for (const auto& suspect : std::views::reverse(all)) {
        if (suspect.place < begin || suspect.place >= end) continue;
        if (std::ranges::count(suspects, suspect.package, &Suspect::package) == 0) suspects.push_back(suspect);
    }
    return suspects;
}

std::size_t nearness(const std::string& package, const std::vector<Suspect>& suspects,
                     const catalog::Catalog& catalog) {
    if (suspects.empty() || package.empty()) return 1;
    for (std::size_t depth = 0; depth < suspects.size(); ++depth) {
        if (family_name(suspects[depth].package, catalog) == family_name(package, catalog))
            return 1 + suspects.size() - depth;
    }
    const auto needs_it = [&](const Suspect& suspect) { return rests_on(suspect, package, catalog); };
    return std::ranges::any_of(suspects, needs_it) ? 1 : 0;
}

}  // namespace envresolve::explain
