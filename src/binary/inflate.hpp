#pragma once

#include <optional>

#include "util/source.hpp"

namespace envresolve::binary {

enum class Framing { raw, gzip };

/// Inflates a deflate stream: with ISA-L where it can be opened, else with zlib.
std::unique_ptr<Stream> inflate_stream(std::unique_ptr<Stream> deflated, Framing framing = Framing::raw);
/// zlib alone, so that the fallback can be tested beside ISA-L.
std::unique_ptr<Stream> inflate_with_zlib(std::unique_ptr<Stream> deflated, Framing framing = Framing::raw);

/// The size that a block in zlib's framing inflates to; none if it is corrupt, or does not fit the room.
std::optional<std::size_t> inflate_zlib_block(std::span<char> block, std::span<char> room);

/// Passes a stream on, and throws unless it ends with this size and CRC-32. It never yields more than `size`.
std::unique_ptr<Stream> checked_stream(std::unique_ptr<Stream> stream, std::uint64_t size, std::uint32_t crc);

}  // namespace envresolve::binary
