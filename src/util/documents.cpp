#include "util/documents.hpp"

#include <toml++/toml.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

namespace envresolve {
namespace {

constexpr std::size_t max_yaml_size = 4 << 20, max_yaml_nodes = 200'000, max_depth = 100;

struct YamlBudget {
    std::size_t nodes = max_yaml_nodes;
    std::size_t bytes = 4 * max_yaml_size;
};

Json from_yaml(const YAML::Node& node, YamlBudget& budget, std::size_t depth) {
    if (depth > max_depth) throw bad_input("the YAML is nested more than {} deep", max_depth);
    if (budget.nodes-- == 0 || node.Scalar().size() > budget.bytes) {
        throw bad_input("the YAML expands past the limit of {} values or {}", max_yaml_nodes,
                        byte_size(4 * max_yaml_size));
    }
    budget.bytes -= node.Scalar().size();
    if (node.IsScalar()) return node.Scalar();
    Json value = node.IsMap() ? Json::object() : node.IsSequence() ? Json::array() : Json();
    for (const auto& item : node) {
        if (node.IsMap()) {
            value[item.first.Scalar()] = from_yaml(item.second, budget, depth + 1);
        } else {
            value.push_back(from_yaml(item, budget, depth + 1));
        }
    }
    return value;
}

}  // namespace

Json parse_yaml(std::string_view text) {
    if (text.size() > max_yaml_size) throw bad_input("larger than the limit of {} for YAML", byte_size(max_yaml_size));
    try {
        YamlBudget budget;
        return from_yaml(YAML::Load(std::string(text)), budget, 0);
    } catch (const YAML::Exception& error) {
        throw bad_input("not valid YAML, at line {}: {}", error.mark.line + 1, error.msg);
    }
}

Json parse_toml(std::string_view text) {
    try {
        std::ostringstream json;
        json << toml::json_formatter(toml::parse(text));
        return parse_json(json.str());
    } catch (const toml::parse_error& error) {
        throw bad_input("not valid TOML, at line {}: {}", error.source().begin.line, error.description());
    }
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

}  // namespace envresolve
