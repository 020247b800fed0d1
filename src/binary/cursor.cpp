#include "binary/cursor.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace envresolve::binary {

SourceCursor::SourceCursor(const Source& source, std::uint64_t offset, std::uint64_t length)
    : source_(source), end_(offset + length) {
    source.require(offset, length, "the GPU code");
    offset_ = buffer_offset_ = offset;
}

std::string_view SourceCursor::peek(std::size_t count) {
    if (offset_ >= end_) return {};
    count = std::min<std::uint64_t>(count, end_ - offset_);
    if (offset_ + count > buffer_offset_ + buffer_.size()) {
        constexpr std::size_t least = 512;
        buffer_ =
            source_.read(offset_, std::min<std::uint64_t>(std::max(count, least), end_ - offset_), "the GPU code");
        buffer_offset_ = offset_;
    }
    return std::string_view(buffer_).substr(offset_ - buffer_offset_);
}

bool Recording::holds(std::uint64_t offset, std::uint64_t length) const {
    auto part = parts_.upper_bound(offset);
    if (part == parts_.begin()) return false;
    --part;
    return offset + length <= part->first + part->second.bytes.size();
}

std::unique_ptr<Stream> Recording::stream(std::uint64_t offset, std::uint64_t length) const {
    if (!holds(offset, length)) throw Gap(offset, length);
    const auto& [start, part] = *std::prev(parts_.upper_bound(offset));
    return MemorySource(part.bytes).stream(offset - start, length);
}

void Recording::want(std::uint64_t offset, std::uint64_t length) {
    if (offset >= size_) return;
    auto end = offset + std::min(length, size_ - offset);
    for (auto part = parts_.begin(); part != parts_.end();) {
        if (part->first > end || part->second.end < offset) {
            ++part;
            continue;
        }
        offset = std::min(offset, part->first);
        end = std::max(end, part->second.end);
        part = parts_.erase(part);
    }
    parts_[offset].end = end;
}

void Recording::offer(std::uint64_t offset, std::string_view bytes) {
    for (auto& [start, part] : parts_) {
        const auto next = start + part.bytes.size();
        if (next < offset || next >= offset + bytes.size() || next == part.end) continue;
        // Most files are small, so the room is taken only once a part turns out to be long.
        if (!part.bytes.empty()) part.bytes.reserve(std::min<std::uint64_t>(part.end - start, 32 << 20));
        part.bytes += bytes.substr(next - offset, part.end - next);
    }
}

std::string_view StreamCursor::peek(std::size_t count) {
    // Small enough to stay in the cache between the inflater and the scan.
    constexpr std::size_t chunk = 256 << 10;
    while (offset_ + count > buffer_offset_ + filled_) {
        const auto passed = std::min<std::uint64_t>(offset_ - buffer_offset_, filled_);
        recording_.offer(buffer_offset_, {buffer_.data(), passed});
        std::memmove(buffer_.data(), buffer_.data() + passed, filled_ - passed);
        buffer_offset_ += passed;
        filled_ -= passed;
        buffer_.resize(
            std::max({buffer_.size(), count, buffer_offset_ < buffer_.size() || buffer_.empty() ? 0 : chunk}));
        const auto added = stream_.read(std::span(buffer_).subspan(filled_));
        if (added == 0) break;
        filled_ += added;
    }
    return std::string_view(buffer_.data(), filled_).substr(std::min<std::uint64_t>(offset_ - buffer_offset_, filled_));
}

std::uint64_t StreamCursor::drain() {
    offset_ = std::numeric_limits<std::uint64_t>::max() / 2;
    peek(1);
    return buffer_offset_;
}

}  // namespace envresolve::binary
