#pragma once

#include "util/path.hpp"
#include "util/text.hpp"

namespace envresolve::container {

/// The files and folders of this machine that a build must copy in before its commands can name them.
struct LocalFiles {
    fs::path context;             ///< The absolute folder that holds them all; empty if there are none.
    std::vector<fs::path> paths;  ///< Relative to it.
};

/// Where the context lies in the image.
inline constexpr auto sources_inside = "/src";

/// Makes each of these arguments of pip that names a local path name its copy in the image. The context also
/// holds the absolute folders of `also_held`, which are not copied.
LocalFiles move_local_files(const std::vector<Strings*>& argument_lists, const std::vector<fs::path>& also_held = {});

}  // namespace envresolve::container
