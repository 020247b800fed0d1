#pragma once

#include "os/file_tree.hpp"

namespace envresolve::os {

/// A tree that follows its links itself, as the kernel would with the tree as its root. Those that derive from it only
/// look up one name at a time, and follow nothing.
class ClosedTree : public FileTree {
public:
    FileStatus status(const fs::path& path) const final;
    std::optional<fs::path> link_target(const fs::path& path) const final;
    Strings names_in(const fs::path& folder) const final;
    std::unique_ptr<Source> open(const fs::path& path) const final;

    /// As long as Linux lets a path or a link be.
    static constexpr std::size_t max_path_size = 4096;

protected:
    struct Entry {
        FileStatus status;
        std::string target;        ///< Empty unless it is a link.
        std::uint64_t number = 0;  ///< For the tree's own use.
        std::string path;          ///< With no link in it, and empty for the root. It is set here.
    };

    enum class LastLink { followed, kept };

    /// The path's entry, which is absent if the links go round in a circle.
    Entry resolve(std::string_view path, LastLink last) const;

    virtual Entry root() const = 0;
    /// The name is never empty, "." or "..".
    virtual Entry child(const Entry& folder, std::string_view name) const = 0;
    virtual Strings children(const Entry& folder) const = 0;
    virtual std::unique_ptr<Source> content(const Entry& file) const = 0;
};

/// A folder of this machine, taken for the root. `files` are the machine's, and must outlive it.
std::unique_ptr<FileTree> tree_under(const fs::path& root, const FileTree& files = local_files());

}  // namespace envresolve::os
