#pragma once

#include "util/json.hpp"

// Other notations read into Json, so that one set of checked accessors serves them all.
namespace envresolve::inline util {

inline constexpr std::size_t max_document_size = 1 << 20;

/// Scalars stay text, so that 3.10 is not 3.1. Throws past a limit on nodes, which stops an alias bomb.
Json parse_yaml(std::string_view text, std::size_t max_size = max_document_size);
/// The same for a text of any number of documents.
std::vector<Json> parse_yaml_documents(std::string_view text);
/// A date, with or without a time, becomes the text of its day.
Json parse_toml(std::string_view text, std::size_t max_size = max_document_size);
/// Sections as objects. Keys are lower-cased with - for _, and indented lines continue a value, as pip reads them.
Json parse_ini(std::string_view text);

// The line of the value that these keys and indexes lead to, or of the last on the way that exists. The text must be
// one that was parsed. It is parsed again, so these are for messages.
std::size_t line_in_yaml(std::string_view text, const Strings& path);
std::size_t line_in_toml(std::string_view text, const Strings& path);

}  // namespace envresolve::inline util
