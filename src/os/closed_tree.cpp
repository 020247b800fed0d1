#include "os/closed_tree.hpp"

#include <ranges>

namespace envresolve::os {
namespace {

class FolderTree final : public ClosedTree {
public:
    FolderTree(const fs::path& root, const FileTree& files)
        : files_(files), root_(files.real_path(fs::absolute(root))) {}

private:
    Entry root() const override { return {.status = files_.status(root_)}; }

    Entry child(const Entry& folder, std::string_view name) const override {
        const fs::path path = fmt::format("{}{}/{}", root_, folder.path, name);
        if (const auto target = files_.link_target(path))
            return {.status = {.kind = FileStatus::Kind::other}, .target = *target};
        return {.status = files_.status(path)};
    }

    Strings children(const Entry& folder) const override { return files_.names_in(root_ + folder.path); }
    std::unique_ptr<Source> content(const Entry& file) const override { return files_.open(root_ + file.path); }

    const FileTree& files_;
    std::string root_;
};

/// The last name is put first, so that the next one is at the back.
void add_names_ahead(std::string_view path, Strings& ahead) {
    const auto names = words(path, "/");
    for (const auto name : std::views::reverse(names)) {
        if (name != ".") ahead.emplace_back(name);
    }
}

}  // namespace

ClosedTree::Entry ClosedTree::resolve(std::string_view path, LastLink last) const {
    if (path.size() > max_path_size || path.find('\0') != path.npos) return {};
    std::vector<Entry> way{root()};
    Strings ahead;
    add_names_ahead(path, ahead);
    for (int links = 0; !ahead.empty();) {
        if (way.back().status.is_refused()) break;
        if (way.back().status.kind != FileStatus::Kind::folder || way.back().path.size() > max_path_size) return {};
        const auto name = std::move(ahead.back());
        ahead.pop_back();
        if (name == "..") {
            if (way.size() > 1) way.pop_back();
            continue;
        }
        auto next = child(way.back(), name);
        if (next.target.empty() || (ahead.empty() && last == LastLink::kept)) {
            next.path = way.back().path + "/" + name;
            way.push_back(std::move(next));
            continue;
        }
        if (++links > max_links_in_path) return {};
        if (next.target.starts_with('/')) way.resize(1);
        add_names_ahead(next.target, ahead);
    }
    return std::move(way.back());
}

FileStatus ClosedTree::status(const fs::path& path) const { return resolve(path.native(), LastLink::followed).status; }

std::optional<fs::path> ClosedTree::link_target(const fs::path& path) const {
    const auto found = resolve(path.native(), LastLink::kept);
    if (found.target.empty()) return std::nullopt;
    return found.target;
}

Strings ClosedTree::names_in(const fs::path& folder) const {
    const auto found = resolve(folder.native(), LastLink::followed);
    if (found.status.is_refused()) throw Error(found.status.refusal, Error::Kind::system).at(folder.native());
    if (found.status.kind != FileStatus::Kind::folder) return {};
    return children(found);
}

std::unique_ptr<Source> ClosedTree::open(const fs::path& path) const {
    const auto found = resolve(path.native(), LastLink::followed);
    if (found.status.is_refused()) throw Error(found.status.refusal, Error::Kind::system);
    if (found.status.is_absent()) throw Error("cannot open: No such file or directory", Error::Kind::system);
    if (found.status.kind != FileStatus::Kind::file) throw bad_input("not a regular file");
    return content(found);
}

std::unique_ptr<FileTree> tree_under(const fs::path& root, const FileTree& files) {
    return std::make_unique<FolderTree>(root, files);
}

}  // namespace envresolve::os
