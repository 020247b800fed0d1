#include "container/staleness.hpp"

#include "fleet/job_syntax.hpp"
#include "fleet/job_words.hpp"
#include "net/url.hpp"
#include "os/files.hpp"
#include "util/lists.hpp"

namespace envresolve::container {
namespace {

/// Each with its continuations joined, and its spaces made alike.
Strings statements_in(const std::string& text) {
    Strings statements;
    const auto joined = replace_all(text, "\\\n", " ");
    for (const auto line : words(joined, "\n")) {
        auto parts = strings_of(words(line), std::identity());
        if (parts.empty() || parts.front().starts_with('#')) continue;
        if (parts.size() > 1 && lower(parts.front()).starts_with("from"))
            parts[1] = std::string(cut(parts[1], "@").first);
        statements.push_back(join(parts, " "));
    }
    return statements;
}

/// The first part of a statement that the other lacks, and a little of what follows.
std::string excerpt_of(const std::string& statement, const std::string& other) {
    constexpr std::size_t most = 100;
    if (statement.empty()) return "nothing";
    const auto differs_at = static_cast<std::size_t>(std::ranges::mismatch(statement, other).in1 - statement.begin());
    const auto start = differs_at < most / 2 ? 0 : statement.rfind(' ', differs_at) + 1;
    return fmt::format("`{}{}`", statement.substr(start, most), statement.size() > start + most ? "..." : "");
}

void add_difference(const fs::path& file, const std::string& wanted_text, Strings& differences) {
    const auto name = fs::proximate(file).native();
    if (!os::is_file(file)) return differences.push_back(name + " is missing");
    const auto held = statements_in(os::read_text_file(file));
    const auto wanted = statements_in(wanted_text);
    const auto [old_one, new_one] = std::ranges::mismatch(held, wanted);
    if (old_one == held.end() && new_one == wanted.end()) return;
    const auto before = old_one != held.end() ? *old_one : "";
    const auto after = new_one != wanted.end() ? *new_one : "";
    differences.push_back(fmt::format("{} has {} where it would now have {}", name, excerpt_of(before, after),
                                      excerpt_of(after, before)));
}

}  // namespace

Strings differences_from(const RecipeText& recipe, const RecipeOptions& options) {
    Strings differences;
    add_difference(options.file, recipe.text, differences);
    if (!recipe.hash_list.empty()) add_difference(options.hash_list, recipe.hash_list, differences);
    return differences;
}

std::string command_to_record(const Strings& arguments, const fs::path& file) {
    Strings call{"envresolve", "dockerfile"};
    append(call, strings_of(arguments, net::without_credentials));
    const auto folder = file.empty() ? "." : fs::current_path().lexically_relative(file.parent_path());
    return (folder == "." ? "" : shell_line({"cd", folder}) + " && ") + shell_line(call);
}

RecordedCall recorded_call(const fs::path& file) {
    const auto text = "\n" + os::read_text_file(file);
    const auto line = cut(cut(text, "\n" + std::string(command_mark)).second, "\n").first;
    RecordedCall call{.folder = fs::absolute(file).parent_path()};
    for (const auto& command : fleet::read_shell_commands(line)) {
        Strings parts;
        for (const auto& word : command.words) append(parts, fleet::expand_word(word, {}));
        if (parts.size() == 2 && parts[0] == "cd") call.folder /= parts[1];
        if (parts.size() < 2 || parts[0] != "envresolve" || parts[1] != "dockerfile") continue;
        call.arguments.assign(parts.begin() + 2, parts.end());
        return call;
    }
    throw bad_input("{} does not say which command made it; give --check the same options as that", file.native());
}

}  // namespace envresolve::container
