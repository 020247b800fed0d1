#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <vector>

#include "util/source.hpp"

// The data of a squashfs, whose files are cut into blocks of one size. Their tails share blocks.
namespace envresolve::image {

struct SquashBlock {
    std::uint64_t place = 0;
    std::uint32_t stored_size = 0;  ///< 0 for a block of zeros.
    std::uint32_t skipped = 0;      ///< What other files' tails take of its start.
    bool is_compressed = false;

    /// From the word that gives its size and whether it is compressed.
    static SquashBlock at(std::uint64_t place, std::uint32_t word);
};

/// Reads blocks, and keeps the latest few. Safe for several threads.
class SquashBlocks {
public:
    /// Cuts `bytes` down to what it fills. Throws if the block is corrupt.
    using Unpack = std::function<void(std::string& stored, std::string& bytes)>;

    SquashBlocks(std::shared_ptr<const Source> image, std::uint32_t block_size, Unpack unpack)
        : image_(std::move(image)), block_size_(block_size), unpack_(std::move(unpack)) {}

    std::uint32_t block_size() const { return block_size_; }
    /// Fills the whole buffer from that offset in the block.
    void read(const SquashBlock& block, std::uint64_t offset, std::span<char> buffer) const;

private:
    using Unpacked = std::shared_ptr<const std::string>;
    Unpacked unpacked(const SquashBlock& block) const;

    std::shared_ptr<const Source> image_;
    std::uint32_t block_size_;
    Unpack unpack_;
    mutable std::mutex mutex_;
    mutable std::list<std::pair<std::uint64_t, Unpacked>> latest_;  ///< By their places, the last used first.
};

std::unique_ptr<Source> squashed_file(std::shared_ptr<const SquashBlocks> blocks, std::vector<SquashBlock> pieces,
                                      std::uint64_t size);

}  // namespace envresolve::image
