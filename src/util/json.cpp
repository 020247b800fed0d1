#include "util/json.hpp"

namespace envresolve::inline util {
namespace {

constexpr std::size_t max_json_depth = 100;
/// Keys are kept in order, so each new one is compared with all before it.
constexpr std::size_t max_json_keys = 20'000;

/// Builds a document from the callbacks of nlohmann's parser, within the limits. The simpler callback of Json::parse
/// would not do: with it, the time for a list of objects grows with the square of its length.
class JsonBuilder {
public:
    explicit JsonBuilder(const Strings& skipped_keys, const char* format = "JSON")
        : skipped_keys_(skipped_keys), format_(format) {}

    Json take() { return std::move(document_); }

    bool null() { return add(nullptr); }
    bool boolean(bool value) { return add(value); }
    bool number_integer(Json::number_integer_t value) { return add(value); }
    bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
    bool number_float(Json::number_float_t value, const std::string& /*text*/) { return add(value); }
    bool string(const std::string& value) { return add(value); }
    bool binary(const Json::binary_t& /*value*/) { return add(nullptr); }
    bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
    bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        if (++open_.back().keys > max_json_keys) {
            throw bad_input("a JSON object has more than the limit of {} keys", max_json_keys);
        }
        if (open_.size() == 1) skipping_ = has(skipped_keys_, name);
        if (!skipping_) member_ = &(*open_.back().value)[name];
        return true;
    }

    bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) {
        throw bad_input("not valid {}: {}", format_, cut(error.what(), "] ").second.substr(0, 300));
    }

private:
    struct Container {
        Json* value = nullptr;  ///< Null inside a skipped member.
        std::size_t keys = 0;
    };

    Json& next_place() {
        if (open_.empty()) return document_;
        auto& parent = *open_.back().value;
        return parent.is_array() ? parent.emplace_back() : *member_;
    }

    template <class Value>
    bool add(const Value& value) {
        if (!skipping_) next_place() = value;
        return true;
    }

    bool open(Json::value_t type) {
        if (open_.size() == max_json_depth) throw bad_input("the JSON is nested more than {} deep", max_json_depth);
        Container container;
        if (!skipping_) {
            container.value = &next_place();
            *container.value = Json(type);
        }
        open_.push_back(container);
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    const Strings& skipped_keys_;
    const char* format_;
    Json document_;
    std::vector<Container> open_;
    Json* member_ = nullptr;  ///< Where the value of the last key goes.
    bool skipping_ = false;
};

Error wrong_type(std::string_view key, std::string_view wanted, const Json& value) {
    return bad_input("\"{}\" must be {}, not {}", key, wanted,
                     value.is_structured() ? value.type_name() : dump_json(value));
}

}  // namespace

Json parse_json(std::string_view text) { return parse_json(text, {}); }

Json parse_json(std::string_view text, const Strings& skipped_keys) {
    JsonBuilder builder(skipped_keys);
    Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return builder.take();
}

Json parse_message_pack(std::string_view bytes) {
    const Strings no_keys;
    JsonBuilder builder(no_keys, "MessagePack");
    Json::sax_parse(bytes, &builder, Json::input_format_t::msgpack, /*strict=*/false);
    return builder.take();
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

const Json& object_field(const Json& object, std::string_view key) {
    static const auto none = Json::object();
    const auto* value = find_field(object, key);
    if (value == nullptr) return none;
    if (!value->is_object()) throw wrong_type(key, "an object", *value);
    return *value;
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

}  // namespace envresolve::inline util

template void nlohmann::ordered_json::json_value::destroy(nlohmann::ordered_json::value_t);
template nlohmann::ordered_json::basic_json(const nlohmann::ordered_json&);
template nlohmann::ordered_json::basic_json(nlohmann::ordered_json::initializer_list_t, bool,
                                            nlohmann::ordered_json::value_t);
template nlohmann::ordered_json& nlohmann::ordered_json::operator[](std::string);
template void nlohmann::ordered_json::push_back(nlohmann::ordered_json&&);
template void nlohmann::ordered_json::push_back(const nlohmann::ordered_json&);
template void nlohmann::ordered_json::update(const nlohmann::ordered_json&, bool);
template std::string nlohmann::ordered_json::dump(int, char, bool, nlohmann::ordered_json::error_handler_t) const;
