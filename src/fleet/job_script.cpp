#include "fleet/constraint.hpp"
#include "fleet/host_list.hpp"
#include "fleet/job.hpp"
#include "fleet/pod.hpp"
#include "os/variables.hpp"
#include "util/encoding.hpp"
#include "util/log.hpp"

namespace envresolve::fleet {
namespace {

/// An option of sbatch that bears on where a job lands, or on how it starts.
struct Directive {
    std::string_view name;
    std::string_view shortest;  ///< The shortest abbreviation that no other option of sbatch shares.
    char letter = 0;
    const char* variable = nullptr;
};

constexpr Directive directives[] = {
    {"partition", "part", 'p', "SBATCH_PARTITION"},
    {"constraint", "cons", 'C', "SBATCH_CONSTRAINT"},
    {"gres", "gres", 0, "SBATCH_GRES"},
    {"gpus", "gpus", 'G', "SBATCH_GPUS"},
    {"gpus-per-node", "gpus-per-n", 0, "SBATCH_GPUS_PER_NODE"},
    {"gpus-per-socket", "gpus-per-s", 0, "SBATCH_GPUS_PER_SOCKET"},
    {"gpus-per-task", "gpus-per-t", 0, "SBATCH_GPUS_PER_TASK"},
    {"tres-per-task", "tres-p", 0, "SBATCH_TRES_PER_TASK"},
    {"ntasks-per-gpu", "ntasks-per-g"},
    {"nodelist", "nodel", 'w'},
    {"exclude", "exclud", 'x'},
    {"nodes", "nodes", 'N'},
    {"ntasks", "ntasks", 'n'},
    {"chdir", "chd", 'D'},
    {"export", "export", 0, "SBATCH_EXPORT"},
    {"container-image", "container-im"},
};
/// sbatch's short options that take no value, and so can stand before another in one word.
constexpr std::string_view flag_letters = "hHOQsvVW";

struct Setting {
    std::string value;
    std::string place;
};
using Settings = std::map<std::string_view, Setting>;

/// Quotes and backslashes are honoured, # starts a comment, and nothing is expanded.
Strings words_of(std::string_view line) {
    Strings found;
    std::string word;
    char quote = 0;
    for (std::size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
        const char c = line[i];
        if (c == '\\' && i + 1 < line.size()) {
            word += line[++i];
        } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
            quote = quote != 0 ? '\0' : c;
        } else if (quote != 0 || !is_space(c)) {
            word += c;
        } else if (!word.empty()) {
            found.push_back(std::exchange(word, ""));
        }
    }
    if (quote != 0) throw bad_input("a {} is not closed", quote);
    if (!word.empty()) found.push_back(word);
    return found;
}

/// The directive that a word names, if any, and the value that is joined to it.
std::pair<const Directive*, std::optional<std::string>> directive_in(std::string_view word) {
    const bool is_long = consume(word, "--");
    // A word with a space in it is the quoted value of another option.
    if (!is_long && (!consume(word, "-") || contains(word, " "))) return {};
    if (!is_long) consume_while(word, [](char c) { return has(flag_letters, c); });
    const auto [name, value] = cut(word, "=");
    for (const auto& directive : directives) {
        if (is_long && name.starts_with(directive.shortest) && directive.name.starts_with(name))
            return {&directive, contains(word, "=") ? std::optional(std::string(value)) : std::nullopt};
        if (!is_long && word.starts_with(directive.letter))
            return {&directive, word.size() > 1 ? std::optional(std::string(word.substr(1))) : std::nullopt};
    }
    return {};
}

void read_directives(std::string_view line, const std::string& place, std::vector<Settings>& components) {
    const auto arguments = words_of(line);
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        if (lower(*word) == "hetjob" || lower(*word) == "packjob") components.emplace_back();
        auto [directive, value] = directive_in(*word);
        if (directive == nullptr) continue;
        if (!value && ++word == arguments.end()) throw bad_input("--{} needs a value", directive->name);
        components.back()[directive->name] = {value ? *value : *word, place};
    }
}

/// Of the options of PBS and LSF, the queue and PBS's count of accelerators bear on the nodes.
void read_foreign_directives(std::string_view line, const std::string& place, Settings& settings) {
    const auto arguments = words_of(line);
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        if (!word->starts_with("-q") && !word->starts_with("-l")) continue;
        const auto option = word->substr(0, 2);
        if (*word == option && word + 1 == arguments.end()) throw bad_input("{} needs a value", option);
        const auto value = *word == option ? *++word : word->substr(2);
        if (option == "-q") {
            settings["partition"] = {value, place};
            continue;
        }
        for (auto resource : words(value, ",:")) {
            if (lower(resource) == "accelerator=true") settings.try_emplace("gres", Setting{"gpu:1", place});
            if (consume(resource, "naccelerators=")) settings["gres"] = {fmt::format("gpu:{}", resource), place};
        }
    }
}

/// sbatch lays these over the #SBATCH lines, and reads on past commands. With any #BSUB line it ignores #PBS.
void read_foreign_lines(std::string_view text, const fs::path& script, Settings& settings) {
    constexpr std::size_t most_other_lines = 100;
    const auto lines = split(text, '\n');
    const auto turns_off = [](std::string_view line) {
        return line.starts_with("#SBATCH") && contains(line, "--ignore-pbs");
    };
    if (os::variable("SBATCH_IGNORE_PBS") || std::ranges::any_of(lines, turns_off)) return;
    const auto* marker = contains(text, "\n#BSUB") ? "#BSUB" : "#PBS";
    std::size_t others = 0;
    for (std::size_t i = 0; i < lines.size() && others <= most_other_lines; ++i) {
        auto line = lines[i];
        const auto place = fmt::format("{}:{}", script.native(), i + 1);
        if (!line.starts_with('#')) ++others;
        if (consume(line, marker)) located(place, [&] { read_foreign_directives(line, place, settings); });
    }
}

/// The last number of "4", "2-8" or "1k".
std::uint64_t largest_count(std::string_view text) {
    auto last = text.substr(text.find_last_of("-,") + 1);
    const auto count = parse_number(consume_while(last, is_digit));
    if (!count) throw bad_input("'{}' is not a count", text);
    return last.empty() || last.front() == ':' ? *count : *count * 1024;
}

/// For --gres and the --gpus options.
void add_gpu_demands(Job& job, std::string_view name, const std::string& value) {
    // A share of a GPU is code on a GPU all the same.
    for (const auto entry : words(value, ",")) {
        if (has(words("shard mps"), cut(entry, ":").first)) job.gpus.emplace_back();
    }
    const auto list = name.starts_with("gpus") ? "gpu:" + replace_all(value, ",", ",gpu:") : value;
    for (auto gpu : gpus_in_gres(list)) {
        if (name == "gpus") gpu.count = 1;  // They may be spread over nodes.
        job.gpus.push_back(gpu);
    }
}

void apply(Job& job, std::string_view name, const std::string& value) {
    if (name == "partition") {
        for (const auto partition : words(value, ",")) job.partitions.emplace_back(partition);
    } else if (name == "constraint") {
        constraint_admits(value, {}, 1);
        job.constraint = value;
    } else if (name == "nodelist" || name == "exclude") {
        // With a slash it is a file of names.
        const auto list = contains(value, "/") ? os::read_text_file(value) : value;
        auto& nodes = name == "exclude" ? job.excluded : job.node_list;
        nodes = host_list_of(expand_host_list(list));
    } else if (name == "chdir") {
        job.folder = value;
    } else if (name == "export") {
        job.exports = value;
    } else if (name == "container-image") {
        job.image = value;
    } else if (name == "nodes") {
        job.nodes = largest_count(value);
    } else if (name == "ntasks") {
        job.tasks = largest_count(value);
    } else if (name == "ntasks-per-gpu") {
        if (job.gpus.empty()) job.gpus.emplace_back();
    } else {
        add_gpu_demands(job, name, value);
    }
}

Job job_of(Settings settings) {
    for (const auto& directive : directives) {
        if (const auto value = directive.variable != nullptr ? os::variable(directive.variable) : std::nullopt)
            settings[directive.name] = {*value, directive.variable};
    }
    Job job;
    for (const auto& entry : settings)
        located(entry.second.place, [&] { apply(job, entry.first, entry.second.value); });
    job.asks_for_gpu = !job.gpus.empty();
    return job;
}

}  // namespace

Job read_job(const fs::path& script) {
    const auto bytes = os::read_file(script);
    const auto text = located(script.native(), [&] { return decode_text(bytes); });
    if (trim(text).empty()) throw bad_input("{}: the script is empty", script.native());
    if (is_kubernetes_manifest(text)) {
        auto job = located(script.native(), [&] { return job_of_manifest(text); });
        job.script = script;
        return job;
    }
    if (!bytes.starts_with("#!") || contains(bytes, "\r\n")) {
        log(LogLevel::warning, "{}: sbatch will refuse it, since {}", script.native(),
            bytes.starts_with("#!") ? "it has Windows line endings" : "its first two bytes are not #!");
    }
    std::vector<Settings> components(1);
    bool commands_began = false;
    std::size_t number = 0;
    for (const auto line : split(text, '\n')) {
        const auto place = fmt::format("{}:{}", script.native(), ++number);
        if (line.starts_with("#SBATCH") && !commands_began) {
            located(place, [&] { read_directives(line.substr(7), place, components); });
        } else if (lower(trim(line)).starts_with("#sbatch")) {
            log(LogLevel::warning, "{}: sbatch ignores this line, since {}", place,
                commands_began ? "a command comes before it" : "it does not start with exactly #SBATCH");
        }
        commands_began = commands_began || (!trim(line).empty() && !trim(line).starts_with('#'));
    }
    read_foreign_lines(text, script, components.front());
    auto job = job_of(components.front());
    job.script = script;
    job.text = text;
    for (const auto& settings : std::span(components).subspan(1)) {
        job.components.push_back(job_of(settings));
        job.asks_for_gpu = job.asks_for_gpu || job.components.back().asks_for_gpu;
    }
    return job;
}

}  // namespace envresolve::fleet
