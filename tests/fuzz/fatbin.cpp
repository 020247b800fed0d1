// Bare GPU code: fatbins, and the cubins and PTX inside or outside them.
#include "binary/library.hpp"
#include "support/both_readers.hpp"

void envresolve::fuzz(std::string_view input) { read_both_ways(input); }
