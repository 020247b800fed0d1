// AMD's GPU code in files of its own: offload bundles, plain or compressed, code objects and kpack archives.
#include "binary/library.hpp"
#include "support/both_readers.hpp"

void envresolve::fuzz(std::string_view input) { read_both_ways(input); }
