#include "image/squash_blocks.hpp"

#include <algorithm>

#include "util/streams.hpp"

namespace envresolve::image {
namespace {

constexpr std::size_t max_unpacked_bytes = 32 << 20;
constexpr std::size_t max_unpacked_blocks = 256;

class SquashedFile final : public Source {
public:
    SquashedFile(std::shared_ptr<const SquashBlocks> blocks, std::vector<SquashBlock> pieces, std::uint64_t size)
        : blocks_(std::move(blocks)), pieces_(std::move(pieces)), size_(size) {}

    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override {
        return stream_of_pieces(offset, length, std::bind_front(&SquashedFile::read_piece, this));
    }

private:
    std::size_t read_piece(std::uint64_t at, std::span<char> buffer) const {
        const auto block_size = blocks_->block_size();
        const auto& block = pieces_.at(at / block_size);
        buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), block_size - at % block_size));
        blocks_->read(block, block.skipped + at % block_size, buffer);
        return buffer.size();
    }

    std::shared_ptr<const SquashBlocks> blocks_;
    std::vector<SquashBlock> pieces_;
    std::uint64_t size_;
};

/// The image is at fault, and not the file, which may well be sound elsewhere.
Error damaged_block() { return Error("a block of the image is truncated or corrupt", Error::Kind::system); }

}  // namespace

SquashBlock SquashBlock::at(std::uint64_t place, std::uint32_t word) {
    constexpr std::uint32_t plain_flag = 1 << 24;
    return {.place = place, .stored_size = word & (plain_flag - 1), .is_compressed = (word & plain_flag) == 0};
}

void SquashBlocks::read(const SquashBlock& block, std::uint64_t offset, std::span<char> buffer) const {
    if (block.stored_size == 0) {
        std::ranges::fill(buffer, '\0');
        return;
    }
    const auto room = image_->size() - std::min(image_->size(), block.place);
    if (block.stored_size > std::min<std::uint64_t>(room, block_size_)) throw damaged_block();
    const auto bytes = block.is_compressed ? unpacked(block) : nullptr;
    if (offset + buffer.size() > (bytes ? bytes->size() : block.stored_size)) throw damaged_block();
    if (bytes) {
        bytes->copy(buffer.data(), buffer.size(), offset);
    } else if (image_->stream(block.place + offset, buffer.size())->read_fully(buffer) != buffer.size()) {
        throw damaged_block();
    }
}

SquashBlocks::Unpacked SquashBlocks::unpacked(const SquashBlock& block) const {
    std::unique_lock lock(mutex_);
    const auto known = std::ranges::find_if(latest_, [&](const auto& entry) { return entry.first == block.place; });
    if (known != latest_.end()) {
        latest_.splice(latest_.begin(), latest_, known);
        return known->second;
    }
    lock.unlock();
    const auto bytes = std::make_shared<std::string>(block_size_, '\0');
    try {
        auto stored = image_->read(block.place, block.stored_size, "a block");
        unpack_(stored, *bytes);
    } catch (const Error&) {
        throw damaged_block();
    }
    lock.lock();
    latest_.emplace_front(block.place, bytes);
    if (latest_.size() > std::min(max_unpacked_blocks, max_unpacked_bytes / block_size_)) latest_.pop_back();
    return bytes;
}

std::unique_ptr<Source> squashed_file(std::shared_ptr<const SquashBlocks> blocks, std::vector<SquashBlock> pieces,
                                      std::uint64_t size) {
    return std::make_unique<SquashedFile>(std::move(blocks), std::move(pieces), size);
}

}  // namespace envresolve::image
