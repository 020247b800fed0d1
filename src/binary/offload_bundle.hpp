#pragma once

#include "binary/elf.hpp"
#include "rocm/bundle.hpp"

namespace envresolve::binary {

/// The linker starts each bundle on such a boundary.
inline constexpr std::uint64_t bundle_alignment = 4096;

/// Where a file's offload bundles lie, and what they hold.
struct BundleScan {
    struct Found {
        FileRange range;
        rocm::Bundle bundle;
    };
    struct Fault {
        std::uint64_t offset = 0;
        std::string what;
    };
    std::vector<Found> bundles;
    std::vector<Fault> faults;         ///< They matter only inside the GPU code's section.
    std::uint64_t unpacked_whole = 0;  ///< Bytes of the bundles whose end only unpacking them tells.
};

/// By eight bytes. A bundle may be plain, or compressed as a CCOB.
bool starts_bundle(std::string_view bytes);

/// Notes the bundles from the cursor on, up to the first bytes that are neither one nor zeros. Of a compressed one,
/// only the start is unpacked. With only what `keep` is given, and zeros for the rest, it finds the same.
void scan_bundles(Cursor& cursor, BundleScan& scan, const KeepBytes& keep = {});

/// Whether the scan came upon a bundle, sound or not, at that offset.
bool met_bundle_at(const BundleScan& scan, std::uint64_t offset);

/// The bundles that lie in the range, merged. Throws if it holds anything else.
std::vector<rocm::Bundle> bundles_within(const BundleScan& scan, FileRange range);

}  // namespace envresolve::binary
