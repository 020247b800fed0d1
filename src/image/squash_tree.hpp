#pragma once

#include "os/file_tree.hpp"

namespace envresolve::image {

inline bool starts_squashfs(std::string_view head) { return head.starts_with("hsqs"); }

/// The squashfs that starts at this offset of the file. Only the blocks that are asked for are read.
std::unique_ptr<os::FileTree> open_squashfs(const fs::path& file, std::uint64_t offset);

}  // namespace envresolve::image
