#pragma once

#include <functional>

#include "util/sha256.hpp"
#include "util/source.hpp"

// Streams and sources that are made of others.
namespace envresolve::inline util {

/// A part of another source.
class SliceSource final : public Source {
public:
    /// Throws, naming `what`, if the part does not lie inside.
    SliceSource(std::shared_ptr<const Source> whole, std::uint64_t offset, std::uint64_t size, std::string_view what);
    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override;

private:
    std::shared_ptr<const Source> whole_;
    std::uint64_t offset_;
    std::uint64_t size_;
};

/// Lets a stream's first bytes be seen before it is read from its start. The stream must outlive it.
class PeekedStream final : public Stream {
public:
    PeekedStream(Stream& stream, std::size_t count);
    /// Shorter than was asked for only if the stream is.
    std::string_view head() const { return head_; }
    std::size_t read(std::span<char> buffer) override;

private:
    Stream& rest_;
    std::string head_;
    std::size_t taken_ = 0;
};

/// Passes a stream on, and hashes what goes by. The stream must outlive it.
class HashedStream final : public Stream {
public:
    explicit HashedStream(Stream& stream) : stream_(stream) {}
    std::size_t read(std::span<char> buffer) override;
    /// Call it once, at the stream's end.
    std::string sha256() { return hash_.finish(); }

private:
    Stream& stream_;
    Sha256 hash_;
};

/// Fills the start of the buffer, which is not empty, from that offset, and returns how much.
using ReadPiece = std::function<std::size_t(std::uint64_t offset, std::span<char> buffer)>;
/// The stream of a source whose bytes lie in pieces.
std::unique_ptr<Stream> stream_of_pieces(std::uint64_t offset, std::uint64_t length, ReadPiece read_piece);

/// The same bytes, read a little ahead by a thread of its own. The stream must outlive the result.
std::unique_ptr<Stream> read_ahead(Stream& stream);

}  // namespace envresolve::inline util
