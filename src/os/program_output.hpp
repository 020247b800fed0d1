#pragma once

#include "util/source.hpp"
#include "util/text.hpp"

namespace envresolve::os {

/// What a program writes to stdout, however much that is. At its end, the stream throws if the program has failed.
/// The program is ended with the stream.
std::unique_ptr<Stream> output_of_program(const Strings& arguments);

}  // namespace envresolve::os
