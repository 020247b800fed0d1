#pragma once

#include "util/source.hpp"

namespace envresolve::binary {

/// As many first bytes as tell a tar, gzip and zstd apart.
inline constexpr std::size_t tar_head_size = 512;

/// Whether these first bytes are gzip's or zstd's.
bool starts_compressed(std::string_view head);
/// Whether they are those of a tar, which may be an empty one.
bool starts_tar(std::string_view head);

/// What a gzip or zstd stream holds, and any other as it is. It is several times faster than libarchive's filters.
/// The stream must outlive the result.
std::unique_ptr<Stream> decompressed(Stream& stream);

}  // namespace envresolve::binary
