#pragma once

#include "binary/sequential_archive.hpp"

namespace envresolve::image {

/// How much of a file's content a layer holds.
enum class Kept : std::uint8_t {
    whole,
    abridged,  ///< The parts that a check looks at.
    blank,     ///< It is known to tell nothing, and reads as zeros.
    nothing,   ///< Reading it is refused.
};

struct LayerEntry {
    binary::TarEntry header;  ///< Its paths are relative to the root, and have no "." or "..".
    Kept kept = Kept::nothing;
    std::uint64_t place = 0;  ///< In the layer's store.
};

/// The entries of a layer, in their order and in little memory.
class LayerIndex {
public:
    LayerIndex() = default;
    /// From what `bytes` gave.
    explicit LayerIndex(std::string bytes) : bytes_(std::move(bytes)) {}

    /// Makes the paths plain. Throws if one leads out of the root, and past the limits.
    void add(const LayerEntry& entry);
    void for_each(const std::function<void(const LayerEntry&)>& visit) const;
    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
    std::string last_path_;
};

struct Layer {
    LayerIndex index;
    std::shared_ptr<const Source> store;  ///< The tar itself, or what was kept of it.
};

/// A member's name without "./", and with no slash at either end. Throws if it holds "..", or is too long.
std::string plain_path(std::string_view name);

/// A plain tar, whose files are read where they lie.
Layer layer_in_place(std::shared_ptr<const Source> tar);

}  // namespace envresolve::image
