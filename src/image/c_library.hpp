#pragma once

#include "model/system.hpp"

namespace envresolve::image {

/// glibc holds this, and then its version.
inline constexpr std::string_view glibc_banner = " release version ";

/// The processor that the system's shell or C library is for, as "x86_64"; empty if it has neither.
std::string machine_of_programs(const os::FileTree& files);

/// Of the libc.so.6 that the system's loader finds; none if there is none.
std::optional<GlibcVersion> glibc_of(const System& system);

bool has_musl(const System& system);

}  // namespace envresolve::image
