#include "binary/library.hpp"
#include "support/both_readers.hpp"

void envresolve::fuzz(std::string_view input) {
    if (input.starts_with("MZ")) read_both_ways(input);
}
