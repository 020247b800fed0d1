#include "image/layered_tree.hpp"

#include "image/abridged_file.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

constexpr std::string_view whiteout_prefix = ".wh.";
constexpr std::string_view opaque_whiteout = ".wh..wh..opq";
constexpr std::uint64_t max_name_bytes = 48 << 20;

std::string_view folder_of(std::string_view path) {
    const auto slash = path.rfind('/');
    return path.substr(0, slash == path.npos ? 0 : slash);
}

bool is_whiteout(std::string_view path) { return base_name(path).starts_with(whiteout_prefix); }

}  // namespace

void LayeredTree::add(const Layer& layer) {
    if (stores_.size() == max_layers) throw bad_input("more than the limit of {} layers", max_layers);
    stores_.push_back(layer.store);
    // A whiteout hides only what lower layers hold, wherever it stands in its own.
    layer.index.for_each([&](const LayerEntry& entry) {
        if (is_whiteout(entry.header.path)) white_out(entry.header.path);
    });
    std::optional<std::string> last_folder;
    Number folder = root_;
    layer.index.for_each([&](const LayerEntry& entry) {
        const auto path = entry.header.path;
        if (path.empty() || is_whiteout(path)) return;
        if (last_folder != folder_of(path)) {
            last_folder = folder_of(path);
            folder = located(path, [&] { return folder_at(*last_folder); });
        }
        place(entry, folder, base_name(path));
    });
}

/// No link is followed, since the layer may put a folder in its place.
void LayeredTree::white_out(std::string_view path) {
    auto* folder = &root_;
    for (const auto name : words(folder_of(path), "/")) {
        const auto found = names_.find({*folder, name});
        if (found == names_.end() || nodes_[found->second].kind != Kind::folder) return;
        folder = &found->second;
    }
    if (base_name(path) == opaque_whiteout) {
        *folder = add_node({});
    } else {
        names_.erase({*folder, base_name(path).substr(whiteout_prefix.size())});
    }
}

LayeredTree::Number LayeredTree::folder_at(std::string_view path) {
    auto folder = root_;
    for (const auto name : words(path, "/")) {
        const auto found = names_.find({folder, name});
        if (found != names_.end() && nodes_[found->second].kind == Kind::link) {
            const auto target = resolve({path.begin(), name.end()}, LastLink::followed);
            if (target.status.kind != os::FileStatus::Kind::folder)
                throw bad_input("the link {} on its way leads to no folder, or in a circle", name);
            folder = static_cast<Number>(target.number);
        } else if (found != names_.end() && nodes_[found->second].kind == Kind::folder) {
            folder = found->second;
        } else {
            const auto made = add_node({});
            set_name(std::exchange(folder, made), name, made);
        }
    }
    return folder;
}

void LayeredTree::place(const LayerEntry& entry, Number folder, std::string_view name) {
    const auto& header = entry.header;
    if (header.kind == Kind::hard_link) {
        const auto other = resolve(header.target, LastLink::kept);
        if (other.status.is_absent() || other.status.kind == os::FileStatus::Kind::folder)
            throw bad_input("{} is a hard link to {}, which is no file in the image", header.path, header.target);
        return set_name(folder, name, static_cast<Number>(other.number));
    }
    const auto old = names_.find({folder, name});
    if (header.kind == Kind::folder && old != names_.end() && nodes_[old->second].kind == Kind::folder) return;
    Node node{.size = header.size,
              .place = entry.place,
              .layer = static_cast<std::uint16_t>(stores_.size() - 1),
              .kind = header.kind,
              .kept = entry.kept,
              .is_executable = header.is_executable};
    if (header.kind == Kind::link) {
        count_name(header.target);
        node.place = targets_.size();
        targets_.emplace_back(header.target);
    }
    set_name(folder, name, add_node(node));
}

LayeredTree::Number LayeredTree::add_node(const Node& node) {
    // A later layer may hold every file again, as after a chown.
    constexpr auto max_nodes = 2 * binary::max_tar_entries;
    if (nodes_.size() == max_nodes) throw bad_input("its layers have more than the limit of {} members", max_nodes);
    nodes_.push_back(node);
    return static_cast<Number>(nodes_.size() - 1);
}

void LayeredTree::count_name(std::string_view name) {
    name_bytes_ += name.size();
    if (++name_count_ > binary::max_tar_entries || name_bytes_ > max_name_bytes) {
        throw bad_input("it has more than the limit of {} files, or {} of their names", binary::max_tar_entries,
                        byte_size(max_name_bytes));
    }
}

void LayeredTree::set_name(Number folder, std::string_view name, Number node) {
    if (const auto old = names_.find({folder, name}); old != names_.end()) {
        old->second = node;
        return;
    }
    count_name(name);
    auto* const copy = static_cast<char*>(arena_.allocate(name.size(), 1));
    names_.emplace(std::pair(folder, std::string_view(copy, name.copy(copy, name.size()))), node);
}

LayeredTree::Entry LayeredTree::entry_of(Number number) const {
    const auto& node = nodes_[number];
    Entry entry{.status = {.kind = os::FileStatus::Kind::other, .size = node.size, .is_executable = node.is_executable},
                .number = number};
    if (node.kind == Kind::file) entry.status.kind = os::FileStatus::Kind::file;
    if (node.kind == Kind::folder) entry.status.kind = os::FileStatus::Kind::folder;
    if (node.kind == Kind::link) entry.target = targets_[node.place];
    return entry;
}

LayeredTree::Entry LayeredTree::child(const Entry& folder, std::string_view name) const {
    const auto found = names_.find({static_cast<Number>(folder.number), name});
    return found != names_.end() ? entry_of(found->second) : Entry();
}

Strings LayeredTree::children(const Entry& folder) const {
    Strings names;
    auto next = names_.lower_bound({static_cast<Number>(folder.number), ""});
    for (; next != names_.end() && next->first.first == folder.number; ++next) names.emplace_back(next->first.second);
    return names;
}

std::unique_ptr<Source> LayeredTree::content(const Entry& file) const {
    const auto& node = nodes_[file.number];
    const auto& store = stores_[node.layer];
    switch (node.kept) {
        case Kept::whole: return std::make_unique<SliceSource>(store, node.place, node.size, "the file");
        case Kept::abridged: return open_abridged(store, node.place, node.size);
        case Kept::blank: return blank_file(node.size);
        case Kept::nothing: break;
    }
    throw Error("it cannot be read in one pass over its layer; check the image as a .sif, or from `docker save`",
                Error::Kind::system);
}

}  // namespace envresolve::image
