#pragma once

#include <functional>
#include <optional>

#include "util/source.hpp"

namespace envresolve::binary {

/// A member's size is unknown only in a zip that was written to a pipe.
using VisitMember = std::function<void(const std::string& name, std::optional<std::uint64_t> size, Stream& content)>;

/// Visits the regular files of a tar (plain, bzip2, gzip or zstd) or a zip in one pass, with libarchive.
/// Given the archive's `size`, a member that would inflate past the limits is refused before it is read.
void for_each_member(Stream& archive, const VisitMember& visit, std::optional<std::uint64_t> size = std::nullopt);

/// Several times what the largest images hold.
inline constexpr std::uint64_t max_tar_entries = 1'000'000;

/// Its texts last only as long as the call that is given it.
struct TarEntry {
    enum class Kind : std::uint8_t { file, folder, link, hard_link, other };

    std::string_view path;
    Kind kind = Kind::other;
    std::string_view target;
    std::uint64_t size = 0;
    bool is_executable = false;
};

/// Visits every entry of a plain tar, with its content. The limits go by `stored_size`, which it had when compressed.
void for_each_tar_entry(Stream& tar, std::optional<std::uint64_t> stored_size,
                        const std::function<void(const TarEntry&, Stream& content)>& visit);

/// The same from the headers alone, with the offset of each content. A sparse file has none.
void list_tar(const Source& tar, const std::function<void(const TarEntry&, std::optional<std::uint64_t>)>& visit);

}  // namespace envresolve::binary
