#pragma once

#include "rocm/bundle.hpp"
#include "util/source.hpp"

// A code object is an ELF file with the kernels for one AMD target.
namespace envresolve::binary {

bool starts_code_object(std::string_view bytes);

/// By its ELF header, as a bundle of one. A processor that is not known is named by its number, as in "gfx-0x60".
rocm::Bundle describe_code_object(std::string_view header);

/// The same for a whole file. Throws if it is cut short.
rocm::Bundle read_code_object(const Source& source);

}  // namespace envresolve::binary
