#pragma once

#include "container/contents.hpp"
#include "container/images.hpp"
#include "util/path.hpp"

namespace envresolve::container {

enum class ContainerFormat { docker, apptainer };

struct RecipeOptions {
    ContainerFormat format = ContainerFormat::docker;
    BaseImage base;
    fs::path wheelhouse;             ///< If set, everything is installed from this folder, with no network.
    bool can_mount = true;           ///< Else the wheelhouse is copied in, for Docker's legacy builder.
    bool fetches_compilers = false;  ///< So that even a build from a wheelhouse needs the network.
    std::string command;             ///< The one that makes this file; empty to name none.
    fs::path file;                   ///< Absolute; empty if the text goes elsewhere.
    fs::path hash_list;              ///< If set, the hashes are in this absolute file, and not in the text.
    fs::path preflight;              ///< If set, the absolute folder with a copy of envresolve.
};

struct RecipeText {
    std::string text;
    std::string hash_list;  ///< Empty if there is to be none.
};

/// The command is on a line of the file that starts so.
inline constexpr std::string_view command_mark = "# Made by:   ";

/// The CUDA whose nvcc the build or the image needs, if any.
std::optional<CudaVersion> toolkit_needed_by(const Contents& contents);

/// A Dockerfile or Apptainer definition that installs the contents in /opt/env, from the templates in containers/.
RecipeText container_file(const Contents& contents, const RecipeOptions& options, const catalog::Catalog& catalog);

}  // namespace envresolve::container
