#pragma once

#include "image/image.hpp"

// Images that lie on this machine as their manifest and layers: what `docker save` writes, and OCI layouts.
// An empty tag is for the only image in it.
namespace envresolve::image {

/// Whether a tar, which may be compressed, starts with members that are named as an image archive's are.
bool starts_as_image_archive(const Source& file);

/// A tar, which may be compressed. One with no manifest is taken for a root, as `docker export` writes it.
Contents open_archive(const std::shared_ptr<const Source>& file, const std::string& identity, const std::string& tag,
                      Platform platform, const context::Context& context);

Image find_layout(const fs::path& folder, const std::string& tag, Platform platform, const context::Context& context);

/// It asks `docker`, or else `podman`.
Image find_in_daemon(const std::string& name, Platform platform, const context::Context& context);

}  // namespace envresolve::image
