#pragma once

#include <functional>
#include <map>

#include "util/source.hpp"

namespace envresolve::binary {

/// Takes a part of a file. Parts come in any order, and may overlap.
using KeepBytes = std::function<void(std::uint64_t offset, std::string_view bytes)>;

/// A position that only moves forward, so that one reader serves both a file and a compressed stream.
class Cursor {
public:
    virtual ~Cursor() = default;
    /// The next bytes: at least `count` unless the end comes first. Valid until the next call.
    virtual std::string_view peek(std::size_t count) = 0;
    void skip(std::uint64_t count) { offset_ += count; }
    std::uint64_t offset() const { return offset_; }

protected:
    std::uint64_t offset_ = 0;
};

/// Over part of a Source. What is skipped is never read.
class SourceCursor final : public Cursor {
public:
    SourceCursor(const Source& source, std::uint64_t offset, std::uint64_t length);
    std::string_view peek(std::size_t count) override;

private:
    const Source& source_;
    std::uint64_t end_;
    std::uint64_t buffer_offset_ = 0;
    std::string buffer_;
};

/// The parts of a stream that were kept as it went by.
class Recording final : public Source {
public:
    /// Thrown on reading a part that was not kept.
    struct Gap : std::exception {
        Gap(std::uint64_t from, std::uint64_t count) : offset(from), length(count) {}
        std::uint64_t offset;
        std::uint64_t length;
    };

    /// The size may be an upper bound, until the stream's end shows the real one.
    explicit Recording(std::uint64_t size) : size_(size) {}
    void set_size(std::uint64_t size) { size_ = size; }
    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override;

    bool holds(std::uint64_t offset, std::uint64_t length) const;

    /// Asks for a range, of which nothing has been offered yet.
    void want(std::uint64_t offset, std::uint64_t length);
    void offer(std::uint64_t offset, std::string_view bytes);

private:
    struct Part {
        std::uint64_t end = 0;
        std::string bytes;
    };
    std::uint64_t size_;
    std::map<std::uint64_t, Part> parts_;
};

/// Over a Stream. Every byte is offered to the recording once the cursor has passed it.
class StreamCursor final : public Cursor {
public:
    StreamCursor(Stream& stream, Recording& recording) : stream_(stream), recording_(recording) {}
    std::string_view peek(std::size_t count) override;
    /// Reads to the end, and returns the stream's length.
    std::uint64_t drain();

private:
    Stream& stream_;
    Recording& recording_;
    std::uint64_t buffer_offset_ = 0;
    std::size_t filled_ = 0;
    std::string buffer_;
};

}  // namespace envresolve::binary
