#pragma once

#include "binary/cursor.hpp"
#include "util/text.hpp"

namespace envresolve::binary {

/// Whether these first bytes, 64 at least, are of a library or program that `abridge` takes.
bool can_abridge(std::string_view head);

/// Reads a library or program once, and gives `keep` every part that this folder's readers look at: its tables, its
/// modules' headers, and the texts that hold any of the `marks`. With zeros for the rest, they find what they would in
/// the whole file, faults too. False if some part was passed before it was known to be needed.
bool abridge(Stream& file, std::uint64_t size, const Strings& marks, const KeepBytes& keep);

}  // namespace envresolve::binary
