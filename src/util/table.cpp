#include "util/table.hpp"

#include <algorithm>
#include <stdexcept>

#include "util/embedded.hpp"
#include "util/text.hpp"

namespace envresolve::inline util {

Table::Table(std::string_view embedded_path) {
    for (const auto line : split(embedded(embedded_path), '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        if (columns_.empty()) {
            columns_ = split(line, '\t');
        } else {
            rows_.push_back(Row(*this, line));
        }
    }
}

std::optional<Table::Row> Table::find_sorted(std::string_view key) const {
    const auto key_of = [&](const Row& row) { return row[columns_.front()]; };
    const auto found = std::ranges::lower_bound(rows_, key, {}, key_of);
    if (found == rows_.end() || key_of(*found) != key) return std::nullopt;
    return *found;
}

std::string_view Table::Row::operator[](std::string_view column) const {
    auto rest = line_;
    for (const auto name : table_->columns_) {
        const auto [cell, after] = cut(rest, "\t");
        if (name == column) return cell;
        rest = after;
    }
    throw std::logic_error("a built-in table has no column " + std::string(column));
}

}  // namespace envresolve::inline util
