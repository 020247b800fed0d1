#pragma once

#include "image/image.hpp"
#include "image/layer_reader.hpp"

// The documents of the OCI image specification, which Docker's own match field for field.
namespace envresolve::image {

/// As large as registries let a manifest be.
inline constexpr std::size_t max_manifest_size = 4 << 20;

struct Manifest {
    std::string config_sha256;
    std::vector<LayerBlob> layers;
};

/// A document by its hash, which the caller checks. None if it is not there.
using FindDocument = std::function<std::optional<std::string>(const std::string& sha256)>;

/// The document, checked against its hash.
Json document_by_hash(const std::string& sha256, const FindDocument& find);

/// From a manifest, or from an index of them. Of an index it takes the one for the platform, or else any.
Manifest read_manifest(Json document, Platform platform, const FindDocument& find);

/// From an image's config document.
Configuration configuration_of(const Json& config);

/// Calls `layer_at` for each layer in turn. Errors name the layer.
std::unique_ptr<os::FileTree> stack_layers(std::size_t count, const std::function<Layer(std::size_t)>& layer_at);

}  // namespace envresolve::image
