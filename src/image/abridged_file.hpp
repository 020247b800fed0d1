#pragma once

#include <vector>

#include "os/file_source.hpp"

// A file of which only some parts are stored. The rest reads as zeros.
namespace envresolve::image {

class AbridgedWriter {
public:
    /// The store must outlive it.
    explicit AbridgedWriter(os::ScratchFile& store) : store_(store) {}

    /// Parts may come in any order, and overlap.
    void keep(std::uint64_t offset, std::string_view bytes);
    /// The file's place in the store; none if it has too many parts.
    std::optional<std::uint64_t> finish();

    struct Part {
        std::uint64_t offset = 0;
        std::uint64_t length = 0;
        std::uint64_t place = 0;
    };

private:
    os::ScratchFile& store_;
    std::vector<Part> parts_;
};

std::unique_ptr<Source> open_abridged(std::shared_ptr<const Source> store, std::uint64_t place, std::uint64_t size);
/// One with no part at all.
std::unique_ptr<Source> blank_file(std::uint64_t size);

}  // namespace envresolve::image
