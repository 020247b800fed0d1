#pragma once

#include <deque>
#include <map>
#include <memory_resource>

#include "image/layer.hpp"
#include "os/closed_tree.hpp"

namespace envresolve::image {

/// Docker itself stops at 128.
inline constexpr std::size_t max_layers = 256;

/// The files that layers give when each is laid over those before, by the OCI image specification.
class LayeredTree final : public os::ClosedTree {
public:
    /// Throws if a member cannot be placed, and past the limits.
    void add(const Layer& layer);

private:
    using Kind = binary::TarEntry::Kind;
    using Number = std::uint32_t;

    struct Node {
        std::uint64_t size = 0;
        std::uint64_t place = 0;  ///< In its layer's store, or for a link, among the targets.
        std::uint16_t layer = 0;
        Kind kind = Kind::folder;
        Kept kept = Kept::nothing;
        bool is_executable = false;
    };

    Entry root() const override { return entry_of(root_); }
    Entry child(const Entry& folder, std::string_view name) const override;
    Strings children(const Entry& folder) const override;
    std::unique_ptr<Source> content(const Entry& file) const override;

    Entry entry_of(Number number) const;
    Number add_node(const Node& node);
    void set_name(Number folder, std::string_view name, Number node);
    void count_name(std::string_view name);
    void white_out(std::string_view path);
    /// With the folders on the way that no member has made.
    Number folder_at(std::string_view path);
    void place(const LayerEntry& entry, Number folder, std::string_view name);

    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::map<std::pair<Number, std::string_view>, Number> names_{&arena_};
    std::deque<Node> nodes_{Node()};
    std::deque<std::string> targets_;
    std::vector<std::shared_ptr<const Source>> stores_;
    Number root_ = 0;
    std::uint64_t name_count_ = 0;
    std::uint64_t name_bytes_ = 0;
};

}  // namespace envresolve::image
