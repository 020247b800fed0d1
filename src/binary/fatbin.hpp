#pragma once

#include <limits>

#include "binary/offload_bundle.hpp"
#include "cuda/image.hpp"

namespace envresolve::binary {

/// One fatbin: the unit for which the driver chooses an image.
struct Module {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::vector<Image> images;
    std::uint64_t ptx_bytes = 0;         ///< Of its largest PTX, uncompressed.
    std::optional<CudaVersion> toolkit;  ///< Read from a cubin, for the first modules of a run only.
    bool has_no_kernel = false;          ///< nvcc leaves a module even for a source with host code alone.
};

struct FatbinScan {
    struct Fault {
        std::uint64_t offset;
        std::string what;
    };
    std::vector<Module> modules;
    /// Broken modules, and bytes after a module that start no other. They matter only inside the GPU code's section.
    std::vector<Fault> faults;
    BundleScan offload;  ///< AMD's code, which a stream shows in the same pass.
};

inline constexpr std::size_t every_module = std::numeric_limits<std::size_t>::max();

bool starts_fatbin(std::string_view bytes);

/// Notes every fatbin from the cursor on, or the first `limit`. Most payloads are skipped. With only what
/// `keep` is given, and zeros for the rest, a scan finds the same.
FatbinScan scan_fatbins(Cursor& cursor, std::size_t limit = every_module, const KeepBytes& keep = {});

/// The modules that lie in the range. Throws if it holds anything else, unless the scan was `cut_short`.
std::vector<Module> modules_within(FatbinScan scan, std::uint64_t offset, std::uint64_t length, bool cut_short = false);

}  // namespace envresolve::binary
