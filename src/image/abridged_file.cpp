#include "image/abridged_file.hpp"

#include <algorithm>

#include "util/bytes.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

using Part = AbridgedWriter::Part;

/// The largest real libraries have a tenth as many.
constexpr std::size_t max_parts = 1'000'000;

std::uint64_t end_of(const Part& part) { return part.offset + part.length; }

class AbridgedSource final : public Source {
public:
    AbridgedSource(std::shared_ptr<const Source> store, std::vector<Part> parts, std::uint64_t size)
        : store_(std::move(store)), parts_(std::move(parts)), size_(size) {}

    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override {
        return stream_of_pieces(offset, length, std::bind_front(&AbridgedSource::read_piece, this));
    }

private:
    std::size_t read_piece(std::uint64_t at, std::span<char> buffer) const {
        const auto part = std::ranges::upper_bound(parts_, at, {}, end_of);
        if (part != parts_.end() && part->offset <= at)
            return store_->stream(part->place + (at - part->offset), end_of(*part) - at)->read(buffer);
        const auto gap = (part != parts_.end() ? part->offset : size_) - at;
        const auto zeros = buffer.first(std::min<std::uint64_t>(buffer.size(), gap));
        std::ranges::fill(zeros, '\0');
        return zeros.size();
    }

    std::shared_ptr<const Source> store_;
    std::vector<Part> parts_;  ///< In order, and apart.
    std::uint64_t size_;
};

}  // namespace

void AbridgedWriter::keep(std::uint64_t offset, std::string_view bytes) {
    if (bytes.empty() || parts_.size() > max_parts) return;
    if (!parts_.empty() && end_of(parts_.back()) == offset) {
        parts_.back().length += bytes.size();
    } else {
        parts_.push_back({.offset = offset, .length = bytes.size(), .place = store_.size()});
    }
    store_.append(bytes);
}

std::optional<std::uint64_t> AbridgedWriter::finish() {
    if (parts_.size() > max_parts) return std::nullopt;
    std::ranges::sort(parts_, {}, &Part::offset);
    const auto place = store_.size();
    std::uint64_t covered = 0;
    for (auto& part : parts_) {
        const auto repeated = std::min(covered - std::min(covered, part.offset), part.length);
        covered = std::max(covered, end_of(part));
        part = {.offset = part.offset + repeated, .length = part.length - repeated, .place = part.place + repeated};
    }
    std::erase_if(parts_, [](const Part& part) { return part.length == 0; });
    store_.append(bytes_of(std::uint64_t{parts_.size()}));
    for (const auto& part : parts_) store_.append(bytes_of(part));
    return place;
}

std::unique_ptr<Source> open_abridged(std::shared_ptr<const Source> store, std::uint64_t place, std::uint64_t size) {
    constexpr auto what = "a kept file's parts";
    const auto count = Bytes(store->read(place, sizeof(std::uint64_t), what), what).u64(0);
    const auto table = store->read(place + sizeof count, count * sizeof(Part), what);
    std::vector<Part> parts(count);
    for (std::size_t i = 0; i < count; ++i) parts[i] = Bytes(table, what).get<Part>(i * sizeof(Part));
    return std::make_unique<AbridgedSource>(std::move(store), std::move(parts), size);
}

std::unique_ptr<Source> blank_file(std::uint64_t size) {
    return std::make_unique<AbridgedSource>(nullptr, std::vector<Part>(), size);
}

}  // namespace envresolve::image
