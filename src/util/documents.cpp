#include "util/documents.hpp"

// Each level of a value may add the levels of a dotted key, and all of them cost stack.
#define TOML_MAX_NESTED_VALUES 32
#define TOML_ENABLE_FORMATTERS 0
// Some of toml++'s assertions fail on malformed text that it goes on to refuse, and NDEBUG makes them assumptions.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
#include <yaml-cpp/yaml.h>

#include "util/encoding.hpp"

namespace envresolve::inline util {
namespace {

constexpr std::size_t max_depth = 100;
constexpr std::size_t max_yaml_nodes = 100'000, max_yaml_text = 16 << 20, max_keys = 20'000;

/// Web pages put it in place of a space.
constexpr std::string_view no_break_space = "\u00A0";

struct YamlBudget {
    std::size_t nodes = 0;
    std::size_t bytes = max_yaml_text;
};

Json from_yaml(const YAML::Node& node, YamlBudget& budget, std::size_t depth) {
    if (depth > max_depth) throw bad_input("the YAML is nested more than {} deep", max_depth);
    if (budget.nodes-- == 0 || node.Scalar().size() > budget.bytes) {
        throw bad_input("the YAML expands past the limit of {} values for each MiB allowed, or {}", max_yaml_nodes,
                        byte_size(max_yaml_text));
    }
    budget.bytes -= node.Scalar().size();
    if (node.IsScalar()) return node.Scalar();
    if (!node.IsMap() && !node.IsSequence()) return nullptr;
    Json value = node.IsMap() ? Json::object() : Json::array();
    if (node.IsMap() && node.size() > max_keys)
        throw bad_input("a YAML map has more than the limit of {} keys", max_keys);
    for (const auto& item : node) {
        if (node.IsMap()) {
            from_yaml(item.first, budget, depth + 1);  // A key can be an alias too.
            value[item.first.Scalar()] = from_yaml(item.second, budget, depth + 1);
        } else {
            value.push_back(from_yaml(item, budget, depth + 1));
        }
    }
    return value;
}

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// Moves the rest of a TOML string, after its opening `quotes`, to `result`. Escapes what it can of non-ASCII text.
void move_toml_string(std::string_view& text, std::string_view quotes, std::string& result) {
    const auto move = [&](std::size_t count) {
        result += text.substr(0, count);
        text.remove_prefix(std::min(count, text.size()));
    };
    const bool basic = quotes[0] == '"';
    while (!text.empty() && !text.starts_with(quotes) && (quotes.size() > 1 || text[0] != '\n')) {
        const auto [code, length] = first_code_point(text);
        if (basic && length > 1) {
            result += fmt::format("\\U{:08X}", static_cast<std::uint32_t>(code));
            text.remove_prefix(length);
        } else {
            const bool escape = basic && code == '\\' && text.size() > 1;
            if (escape && !is_ascii(text[1])) text = "\\?";  // No such escape exists, as the parser will say.
            move(escape ? 2 : 1);
        }
    }
    // A multi-line string may end with up to two quotes of its own.
    move(quotes.size() > 1 ? std::min<std::size_t>(text.find_first_not_of(quotes[0]), 5) : 1);
}

/// A literal string, from after its opening `quotes`, as a basic one of ASCII alone.
std::string as_basic_string(std::string_view rest, std::string_view quotes) {
    const std::string basic_quotes(quotes.size(), '"');
    const bool is_closed = rest.ends_with(quotes);
    if (is_closed) rest.remove_suffix(quotes.size());
    const auto escaped = replace_all(replace_all(rest, "\\", "\\\\"), "\"", "\\\"") + (is_closed ? basic_quotes : "");
    std::string_view unread = escaped;
    auto result = basic_quotes;
    move_toml_string(unread, basic_quotes, result);
    return result;
}

/// The same TOML, clear of two faults in toml++ 3.3: it recurses without limit over a dotted key, and its test for
/// white space is undefined on letters such as é.
std::string safe_toml(std::string_view text) {
    std::string result;
    for (std::size_t dots = 0; !text.empty();) {
        const char c = text[0];
        if (c == '"' || c == '\'') {
            const auto quotes = text.substr(0, text.starts_with(std::string(3, c)) ? 3 : 1);
            text.remove_prefix(quotes.size());
            std::string rest;
            move_toml_string(text, quotes, rest);
            result += c == '"' || std::ranges::all_of(rest, is_ascii) ? std::string(quotes) + rest
                                                                      : as_basic_string(rest, quotes);
        } else if (c == '#') {
            consume_while(text, [](char next) { return next != '\n'; });
        } else if (consume(text, no_break_space)) {
            result += ' ';
        } else if (is_ascii(c)) {
            if (c == '=' || c == ',' || c == '\n') dots = 0;
            if (c == '.') ++dots;
            if (dots > max_depth) throw bad_input("the TOML is nested more than {} deep", max_depth);
            result += c;
            text.remove_prefix(1);
        } else {
            throw bad_input("not valid TOML, at line {}: '{}' may stand only in a string or a comment",
                            std::ranges::count(result, '\n') + 1, text.substr(0, first_code_point(text).length));
        }
    }
    return result;
}

Json from_toml(const toml::node& node, std::size_t depth) {
    if (depth > max_depth) throw bad_input("the TOML is nested more than {} deep", max_depth);
    if (const auto* table = node.as_table()) {
        auto object = Json::object();
        // Its keys are distinct, so none needs looking up.
        auto& fields = object.get_ref<Json::object_t&>();
        fields.reserve(table->size());
        for (const auto& [key, value] : *table) fields.emplace_back(key.str(), from_toml(value, depth + 1));
        return object;
    }
    if (const auto* array = node.as_array()) {
        auto list = Json::array();
        for (const auto& value : *array) list.push_back(from_toml(value, depth + 1));
        return list;
    }
    if (node.is_string()) return node.as_string()->get();
    if (node.is_integer()) return node.as_integer()->get();
    if (node.is_floating_point()) return node.as_floating_point()->get();
    if (node.is_boolean()) return node.as_boolean()->get();
    if (node.is_time()) return nullptr;
    const auto day = node.is_date() ? node.as_date()->get() : node.as_date_time()->get().date;
    return fmt::format("{:04}-{:02}-{:02}", day.year, day.month, day.day);
}

void check_size(std::string_view text, std::size_t max_size, std::string_view notation) {
    if (text.size() > max_size) throw bad_input("larger than the limit of {} for {}", byte_size(max_size), notation);
}

}  // namespace

Json parse_yaml(std::string_view text, std::size_t max_size) {
    check_size(text, max_size, "YAML");
    try {
        YamlBudget budget{.nodes = max_yaml_nodes * (max_size / max_document_size)};
        return from_yaml(YAML::Load(replace_all(text, no_break_space, " ")), budget, 0);
    } catch (const YAML::Exception& error) {
        throw bad_input("not valid YAML, at line {}: {}", error.mark.line + 1, error.msg);
    }
}

std::vector<Json> parse_yaml_documents(std::string_view text) {
    constexpr std::size_t max_yaml_documents = 100;
    // YAML::LoadAll never ends on some texts, such as a lone comma.
    std::vector<std::string> texts(1);
    check_size(text, max_document_size, "YAML");
    std::size_t lines = 0;
    for (const auto line : split(text, '\n')) {
        if (line == "---" || line.starts_with("--- ")) {
            if (texts.size() == max_yaml_documents)
                throw bad_input("more than the limit of {} documents", max_yaml_documents);
            // So that an error gives the line in the whole.
            texts.emplace_back(lines, '\n');
        }
        texts.back().append(line).push_back('\n');
        ++lines;
    }
    std::vector<Json> documents;
    for (const auto& one : texts) documents.push_back(parse_yaml(one, 2 * max_document_size));
    return documents;
}

Json parse_toml(std::string_view text, std::size_t max_size) {
    check_size(text, max_size, "TOML");
    try {
        return from_toml(toml::parse(safe_toml(text)), 0);
    } catch (const toml::parse_error& error) {
        throw bad_input("not valid TOML, at line {}: {}", error.source().begin.line, error.description());
    }
}

std::size_t line_in_yaml(std::string_view text, const Strings& path) {
    try {
        auto node = YAML::Load(replace_all(text, no_break_space, " "));
        for (const auto& step : path) {
            const auto& parent = node;
            const auto child = parent.IsSequence() ? parent[parse_number(step).value_or(0)] : parent[step];
            if (!child.IsDefined()) break;
            node.reset(child);
        }
        return static_cast<std::size_t>(std::max(node.Mark().line, 0)) + 1;
    } catch (const YAML::Exception&) {
        return 1;  // JSON is looked up as YAML, which lacks its comments.
    }
}

std::size_t line_in_toml(std::string_view text, const Strings& path) {
    const toml::table document = toml::parse(safe_toml(text));
    const toml::node* node = &document;
    for (const auto& step : path) {
        const toml::node* child = nullptr;
        if (const auto* list = node->as_array()) child = list->get(parse_number(step).value_or(0));
        if (const auto* table = node->as_table()) child = table->get(step);
        if (child == nullptr) break;
        node = child;
    }
    return std::max<std::size_t>(node->source().begin.line, 1);
}

Json parse_ini(std::string_view text) {
    auto sections = Json::object();
    std::string section;
    std::string key;
    for (const auto line : split(text, '\n')) {
        const auto content = trim(line);
        const auto separator = content.find_first_of("=:");
        if (content.empty() || content[0] == '#' || content[0] == ';') continue;
        if (content[0] == '[') {
            section = lower(cut(content.substr(1), "]").first);
            key.clear();
        } else if (is_space(line[0]) && !key.empty()) {
            sections[section][key].get_ref<std::string&>().append("\n").append(content);
        } else if (separator != content.npos) {
            key = replace_all(lower(trim(content.substr(0, separator))), "_", "-");
            sections[section][key] = trim(content.substr(separator + 1));
        }
    }
    return sections;
}

}  // namespace envresolve::inline util
