#pragma once

#include "image/image.hpp"
#include "image/reference.hpp"

// Images in a registry, by the OCI distribution specification.
namespace envresolve::image {

/// It asks what the tag stands for now. All else is fetched only if the cache lacks it.
Image find_in_registry(const Reference& reference, Platform platform, const context::Context& context);

/// The hash of what the tag stands for now, for all platforms.
std::string sha256_in_registry(const Reference& reference, const context::Context& context);

}  // namespace envresolve::image
