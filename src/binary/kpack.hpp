#pragma once

#include "binary/elf.hpp"
#include "rocm/bundle.hpp"

// kpack moves a library's AMD code into archives, one for each target or family, which ship in other packages.
namespace envresolve::binary {

struct KpackArchive {
    Strings libraries;  ///< The names under which libraries look their code up.
    std::vector<rocm::Bundle> bundles;
};

bool starts_kpack(std::string_view head);
/// Asks the recording for the parts that `read_kpack` will read.
void plan_kpack(std::string_view head, Recording& recording);
KpackArchive read_kpack(const Source& source);

/// The name under which the library looks its code up in archives; empty if it does not.
std::string kpack_name_of(const Elf& library, const Source& source);

}  // namespace envresolve::binary
