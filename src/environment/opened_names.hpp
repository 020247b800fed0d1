#pragma once

#include "catalog/catalog.hpp"
#include "os/file_tree.hpp"

namespace envresolve::environment {

/// The libraries of CUDA's that a file opens at run time, by their stems. Any one name of a stem will do. The names
/// are those among its texts. A file that puts a name together gives itself away by the entry point that it looks up,
/// and is taken to want the library of `cuda`. A file that cannot be read opens none.
std::map<std::string, Strings> names_opened_by(const std::string& path, std::optional<CudaVersion> cuda,
                                               const os::FileTree& files, const catalog::Catalog& catalog);

/// Each text that `names_opened_by` could ask of the file holds one of these.
Strings marks_of_opened_names(std::string_view path, const catalog::Catalog& catalog);

}  // namespace envresolve::environment
