#include "image/layer.hpp"

#include "os/closed_tree.hpp"
#include "util/bytes.hpp"

namespace envresolve::image {
namespace {

constexpr std::size_t max_index_size = 64 << 20;

/// After it come the rest of the path, and the target.
struct IndexRecord {
    std::uint64_t size = 0;
    std::uint64_t place = 0;
    std::uint16_t shared_length = 0;  ///< Of the start that the path shares with the one before.
    std::uint16_t rest_length = 0;
    std::uint16_t target_length = 0;
    binary::TarEntry::Kind kind = {};
    Kept kept : 7 = {};
    bool is_executable : 1 = false;
};

void check_path_size(std::string_view path) {
    if (path.size() > os::ClosedTree::max_path_size)
        throw bad_input("a member's name or link is longer than the limit of {} bytes", os::ClosedTree::max_path_size);
}

}  // namespace

std::string plain_path(std::string_view name) {
    check_path_size(name);
    std::string path;
    for (const auto part : words(name, "/")) {
        if (part == "..") throw bad_input("the member {} leads out of the image", name);
        if (part == ".") continue;
        if (!path.empty()) path += '/';
        path += part;
    }
    return path;
}

void LayerIndex::add(const LayerEntry& entry) {
    const auto& header = entry.header;
    auto path = plain_path(header.path);
    const bool is_hard_link = header.kind == binary::TarEntry::Kind::hard_link;
    const auto target = is_hard_link ? plain_path(header.target) : std::string(header.target);
    check_path_size(target);
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(path, last_path_).in1 - path.begin());
    const IndexRecord record{.size = header.size,
                             .place = entry.place,
                             .shared_length = static_cast<std::uint16_t>(shared),
                             .rest_length = static_cast<std::uint16_t>(path.size() - shared),
                             .target_length = static_cast<std::uint16_t>(target.size()),
                             .kind = header.kind,
                             .kept = entry.kept,
                             .is_executable = header.is_executable};
    if (bytes_.size() + sizeof record + record.rest_length + target.size() > max_index_size)
        throw bad_input("its members' names pass the limit of {}", byte_size(max_index_size));
    bytes_.append(bytes_of(record)).append(path, shared).append(target);
    last_path_ = std::move(path);
}

void LayerIndex::for_each(const std::function<void(const LayerEntry&)>& visit) const {
    const Bytes index(bytes_, "a layer's index");
    std::string path;
    for (std::size_t at = 0; at < index.size();) {
        const auto record = index.get<IndexRecord>(at);
        at += sizeof record;
        path.resize(record.shared_length);
        path += index.slice(at, record.rest_length).view();
        at += record.rest_length;
        const auto target = index.slice(at, record.target_length).view();
        at += record.target_length;
        visit({.header = {.path = path,
                          .kind = record.kind,
                          .target = target,
                          .size = record.size,
                          .is_executable = record.is_executable},
               .kept = record.kept,
               .place = record.place});
    }
}

Layer layer_in_place(std::shared_ptr<const Source> tar) {
    Layer layer{.store = std::move(tar)};
    binary::list_tar(*layer.store, [&](const binary::TarEntry& header, std::optional<std::uint64_t> offset) {
        layer.index.add({.header = header, .kept = offset ? Kept::whole : Kept::nothing, .place = offset.value_or(0)});
    });
    return layer;
}

}  // namespace envresolve::image
