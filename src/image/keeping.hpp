#pragma once

#include "catalog/catalog.hpp"
#include "image/layer.hpp"
#include "os/file_source.hpp"

namespace envresolve::image {

/// Appends to the store what a check could ask of the file, whichever layers come above and below. The entry says
/// where that is.
LayerEntry keep_file(const binary::TarEntry& file, Stream& content, os::ScratchFile& store,
                     const catalog::Catalog& catalog);

}  // namespace envresolve::image
