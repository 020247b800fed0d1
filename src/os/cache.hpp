#pragma once

#include "util/json.hpp"
#include "util/path.hpp"
#include "util/source.hpp"

namespace envresolve::os {

/// Results that can be computed again. A cache that is absent, damaged, read-only or full is only slower, never an
/// error. Safe for several threads and processes.
class Cache {
public:
    /// Entries count only if they were written by this very program, under the same `edition`.
    Cache(fs::path folder, std::string_view edition);

    const fs::path& folder() const { return folder_; }
    /// `key` must cover all else that the value depends on.
    std::optional<Json> read(std::string_view kind, std::string_view key) const;
    void write(std::string_view kind, std::string_view key, const Json& value) const;
    // The same for bytes, which may be more than memory should hold. The first gives null if there is no entry.
    std::shared_ptr<const Source> read_bytes(std::string_view kind, std::string_view key) const;
    void write_bytes(std::string_view kind, std::string_view key, const Source& bytes) const;

private:
    fs::path folder_;
    std::string edition_;
};

}  // namespace envresolve::os
