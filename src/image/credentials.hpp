#pragma once

#include <optional>

#include "image/reference.hpp"

namespace envresolve::image {

/// "USER:PASSWORD" in base64, from where `docker login`, `podman login` or `apptainer registry login` left it for that
/// registry, or from the helper that they name.
std::optional<std::string> credentials_for(const Reference& reference);

/// The authorities that Docker and Podman are told to trust for that registry, as PEM.
std::string certificates_for(const Reference& reference);

}  // namespace envresolve::image
