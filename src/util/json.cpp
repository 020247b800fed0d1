#include "util/json.hpp"

namespace envresolve {
namespace {

constexpr int max_depth = 100;

Error wrong_type(std::string_view key, std::string_view wanted, const Json& value) {
    return bad_input("\"{}\" must be {}, not {}", key, wanted,
                     value.is_structured() ? value.type_name() : dump_json(value));
}

}  // namespace

Json parse_json(std::string_view text) {
    const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
        if (depth > max_depth) throw bad_input("the JSON is nested more than {} deep", max_depth);
        return true;
    };
    // The callback makes parsing quadratic in a list's length, so it runs only on text that could be too deep.
    int depth = 0;
    int deepest = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') in_string = !in_string;
        if (in_string && c == '\\') ++i;
        if (!in_string && (c == '[' || c == '{')) deepest = std::max(deepest, ++depth);
        if (!in_string && (c == ']' || c == '}')) --depth;
        if (!in_string && c == '/') deepest = max_depth + 1;
    }
    try {
        return Json::parse(text, deepest > max_depth ? Json::parser_callback_t(limit_depth) : nullptr, true, true);
    } catch (const Json::exception& error) {
        throw bad_input("not valid JSON: {}", cut(error.what(), "] ").second.substr(0, 300));
    }
}

std::string dump_json(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

const Json* find_field(const Json& object, std::string_view key) {
    if (!object.is_object()) throw bad_input("expected an object with \"{}\", not {}", key, object.type_name());
    for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
        if (name == key) return value.is_null() ? nullptr : &value;
    }
    return nullptr;
}

std::string text_field(const Json& object, std::string_view key) {
    const auto* value = find_field(object, key);
    if (value == nullptr) return {};
    if (value->is_number()) return value->dump();
    if (!value->is_string()) throw wrong_type(key, "text", *value);
    return value->get<std::string>();
}

Strings texts_field(const Json& object, std::string_view key) {
    return strings_of(list_field(object, key), [&](const Json& value) {
        if (!value.is_string()) throw wrong_type(key, "a list of text", value);
        return value.get<std::string>();
    });
}

std::uint64_t number_field(const Json& object, std::string_view key) {
    const auto* value = find_field(object, key);
    if (value == nullptr) return 0;
    if (!value->is_number_integer() || *value < 0) throw wrong_type(key, "a whole number", *value);
    return value->get<std::uint64_t>();
}

std::optional<bool> flag_field(const Json& object, std::string_view key) {
    const auto* value = find_field(object, key);
    if (value == nullptr) return std::nullopt;
    if (!value->is_boolean()) throw wrong_type(key, "true or false", *value);
    return value->get<bool>();
}

const Json::array_t& list_field(const Json& object, std::string_view key) {
    static const Json::array_t none;
    const auto* value = find_field(object, key);
    if (value == nullptr) return none;
    if (!value->is_array()) throw wrong_type(key, "a list", *value);
    return value->get_ref<const Json::array_t&>();
}

void put(Json& object, const char* key, const std::string& value) {
    if (!value.empty()) object[key] = value;
}

void put(Json& object, const char* key, const Strings& value) {
    if (!value.empty()) object[key] = value;
}

unsigned require_format(const Json& object, std::string_view name, unsigned newest) {
    const auto format = object.is_object() ? text_field(object, "format") : "";
    if (format.empty()) throw bad_input("not an {0} file: it lacks \"format\": \"{0}\"", name);
    if (format != name) throw bad_input("this is an {} file, not an {} file", format, name);
    const auto version = number_field(object, "version");
    if (version == 0) throw bad_input("the file lacks its \"version\"");
    if (version > newest) {
        throw bad_input("written by a newer envresolve ({} version {}; this one reads up to {})", name, version,
                        newest);
    }
    return static_cast<unsigned>(version);
}

}  // namespace envresolve
