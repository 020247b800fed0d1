#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace envresolve::inline util {

/// An embedded tab-separated file whose first line names the columns. Lines that start with # are comments.
class Table {
public:
    class Row {
    public:
        /// Empty if the line stops before that column.
        std::string_view operator[](std::string_view column) const;

    private:
        friend Table;
        Row(const Table& table, std::string_view line) : table_(&table), line_(line) {}
        const Table* table_;
        std::string_view line_;
    };

    explicit Table(std::string_view embedded_path);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    const std::vector<std::string_view>& columns() const { return columns_; }
    auto begin() const { return rows_.begin(); }
    auto end() const { return rows_.end(); }

    /// The row with that first cell, in a table that is sorted by it.
    std::optional<Row> find_sorted(std::string_view key) const;

private:
    std::vector<std::string_view> columns_;
    std::vector<Row> rows_;
};

}  // namespace envresolve::inline util
