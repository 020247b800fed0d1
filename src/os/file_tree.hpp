#pragma once

#include <chrono>
#include <optional>

#include "util/path.hpp"
#include "util/source.hpp"
#include "util/text.hpp"

namespace envresolve::os {

/// As many as Linux follows in one path.
inline constexpr int max_links_in_path = 40;

struct FileStatus {
    enum class Kind {
        absent,
        refused,  ///< It could not be looked at, so it may or may not be there.
        file,
        folder,
        other,
    };

    Kind kind = Kind::absent;
    std::uint64_t size = 0;
    bool is_executable = false;
    std::chrono::system_clock::time_point changed;
    std::string identity;  ///< Changes whenever the file or folder does. Empty if it is absent or refused.
    std::string refusal;   ///< Why it was refused.

    bool is_refused() const { return kind == Kind::refused; }
    bool is_absent() const { return kind == Kind::absent; }
};

/// Files under one root, such as this machine's or an image's. Paths are absolute, and no link leads out of the tree.
/// A refusal is an Error of the kind `system`, and is never taken for absence. Safe for several threads.
class FileTree {
public:
    virtual ~FileTree() = default;

    /// Of what the path leads to.
    virtual FileStatus status(const fs::path& path) const = 0;
    /// What a link holds; none if the path is no link.
    virtual std::optional<fs::path> link_target(const fs::path& path) const = 0;
    /// The names in a folder, sorted; none if there is no such folder. Throws if it is refused.
    virtual Strings names_in(const fs::path& folder) const = 0;
    /// Throws unless it is a regular file that can be opened. Errors do not name the file.
    virtual std::unique_ptr<Source> open(const fs::path& path) const = 0;

    // Each is false too if the path is refused.
    bool exists(const fs::path& path) const;
    bool is_file(const fs::path& path) const { return status(path).kind == FileStatus::Kind::file; }
    bool is_folder(const fs::path& path) const { return status(path).kind == FileStatus::Kind::folder; }

    /// The same as `status`, but throws if it is refused.
    FileStatus checked_status(const fs::path& path) const;
    /// The whole of a small file; none if there is no such file. Throws if it is refused.
    std::optional<std::string> read(const fs::path& path) const;
    /// The path with every link followed, whether or not it leads to anything.
    fs::path real_path(const fs::path& path) const;
};

/// This machine's files.
const FileTree& local_files();

}  // namespace envresolve::os
