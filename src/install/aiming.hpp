#pragma once

#include "model/install_step.hpp"
#include "os/file_tree.hpp"

namespace envresolve::install {

/// A step that was written for an active environment, so that it names that one instead. One that names its place
/// already stays as it is.
InstallStep aimed_at(const fs::path& prefix, InstallStep step, const os::FileTree& files = os::local_files());

}  // namespace envresolve::install
