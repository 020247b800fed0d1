#pragma once

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "util/error.hpp"

namespace envresolve {

/// Each fuzzer defines this. It may refuse its input; any other exception is a finding.
void fuzz(std::string_view input);

inline void expect(bool holds, const char* property) {
    if (holds) return;
    std::fprintf(stderr, "does not hold: %s\n", property);
    std::abort();
}

/// False if `work` refused its input.
template <class Work>
bool accepted(Work work) {
    try {
        work();
        return true;
    } catch (const Error&) {
        return false;
    } catch (const std::filesystem::filesystem_error&) {
        return false;
    }
}

}  // namespace envresolve

// NOLINTNEXTLINE(misc-definitions-in-headers): a fuzzer is one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    envresolve::accepted([&] { envresolve::fuzz({reinterpret_cast<const char*>(data), size}); });
    return 0;
}
