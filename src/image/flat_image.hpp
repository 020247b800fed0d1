#pragma once

#include "image/image.hpp"

// Images with no layers, whose settings lie among their files: Apptainer's, enroot's and unpacked roots.
namespace envresolve::image {

bool starts_sif(std::string_view head);

struct SifPartitions {
    std::uint64_t root_offset = 0;  ///< Of its squashfs.
    bool has_overlay = false;
};

/// By the Singularity Image Format, version 1.
SifPartitions read_sif(const Source& file);

/// A SIF, or a bare squashfs.
Contents open_squashed_image(const fs::path& file);
Contents open_root(const std::shared_ptr<const os::FileTree>& files);
Image find_root(const fs::path& folder);

}  // namespace envresolve::image
