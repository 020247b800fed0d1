#pragma once

#include "util/text.hpp"

namespace envresolve::rocm {

/// A library that keeps its kernels in files for each target, and opens those of the GPU at run time.
/// A row of data/rocm_kernel_files.tsv.
struct KernelLibrary {
    std::string name;
    std::string folder;
    Strings index_files;  ///< Patterns of the paths in the folder that show a target to be there.
    bool is_essential = false;
    std::string without;  ///< What happens on a GPU that it has no files for.
};

/// Null if it is not known.
const KernelLibrary* find_kernel_library(std::string_view name);
/// The library in whose folder the path lies; null if there is none.
const KernelLibrary* kernel_library_at(std::string_view path);
/// The processor, or a family such as "gfx110x", that the file is the index of; empty for any other file.
std::string indexed_target(std::string_view path);
/// Whether such a name stands for the processor.
bool covers(std::string_view target, std::string_view processor);

}  // namespace envresolve::rocm
