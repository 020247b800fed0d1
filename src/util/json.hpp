#pragma once

#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/text.hpp"

namespace envresolve::inline util {

/// Keeps its keys in the order written, so that output and saved files are stable and read well.
using Json = nlohmann::ordered_json;

/// Throws an Error that gives the line and column. Comments are allowed; nesting is limited.
Json parse_json(std::string_view text);
/// Without these members of the top-level object, which then cost no memory.
Json parse_json(std::string_view text, const Strings& skipped_keys);
/// The first value in MessagePack bytes, within the same limits.
Json parse_message_pack(std::string_view bytes);
/// Invalid UTF-8 is replaced and control characters are escaped. A negative indent gives one line.
std::string dump_json(const Json& value, int indent = 2);

// Checked reading of an object's fields. An absent or null field gives the empty value; a wrong type is an Error.
const Json* find_field(const Json& object, std::string_view key);
/// A number is accepted too, since people write a driver as 580.
std::string text_field(const Json& object, std::string_view key);
Strings texts_field(const Json& object, std::string_view key);
std::uint64_t number_field(const Json& object, std::string_view key);
std::optional<bool> flag_field(const Json& object, std::string_view key);
const Json::array_t& list_field(const Json& object, std::string_view key);
const Json& object_field(const Json& object, std::string_view key);

/// A text field read by `T::parse`.
template <class T>
std::optional<T> parsed_field(const Json& object, std::string_view key) {
    const auto text = text_field(object, key);
    if (text.empty()) return std::nullopt;
    return located(key, [&] { return must(T::parse(text)); });
}

// Each writes the field unless the value is empty.
void put(Json& object, const char* key, const std::string& value);
void put(Json& object, const char* key, const Strings& value);
template <class T>
void put(Json& object, const char* key, const std::optional<T>& value) {
    if (!value) return;
    if constexpr (requires { value->str(); }) {
        object[key] = value->str();
    } else {
        object[key] = *value;
    }
}

/// Stored files start with {"format": NAME, "version": N}. Throws if `object` is another format, or newer than
/// `newest`.
unsigned require_format(const Json& object, std::string_view name, unsigned newest);

}  // namespace envresolve::inline util

// These are large and used everywhere, so json.cpp alone compiles them.
extern template void nlohmann::ordered_json::json_value::destroy(nlohmann::ordered_json::value_t);
extern template nlohmann::ordered_json::basic_json(const nlohmann::ordered_json&);
extern template nlohmann::ordered_json::basic_json(nlohmann::ordered_json::initializer_list_t, bool,
                                                   nlohmann::ordered_json::value_t);
extern template nlohmann::ordered_json& nlohmann::ordered_json::operator[](std::string);
extern template void nlohmann::ordered_json::push_back(nlohmann::ordered_json&&);
extern template void nlohmann::ordered_json::push_back(const nlohmann::ordered_json&);
extern template void nlohmann::ordered_json::update(const nlohmann::ordered_json&, bool);
extern template std::string nlohmann::ordered_json::dump(int, char, bool,
                                                         nlohmann::ordered_json::error_handler_t) const;
