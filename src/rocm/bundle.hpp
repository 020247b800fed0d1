#pragma once

#include "rocm/gfx.hpp"

namespace envresolve::rocm {

/// The offload bundles of a library that are alike. A bundle holds one source file's kernels, once for each target.
struct Bundle {
    std::vector<Gfx> targets;   ///< Sorted and distinct.
    unsigned code_version = 0;  ///< Of its code objects; 0 if none was seen.
    unsigned compression = 0;   ///< The version of the CCOB format that holds it; 0 if it is plain.
    std::size_t count = 1;

    /// "12 gfx90a gfx1100 code=5 ccob=3"; the count comes first.
    static Result<Bundle> parse(std::string_view text);
    std::string str() const;
};

/// Adds `more` to the entry that is like it, or to the end.
void merge_bundle(std::vector<Bundle>& bundles, Bundle more);
std::size_t bundle_count(const std::vector<Bundle>& bundles);
/// Those that any of the bundles has.
std::vector<Gfx> targets_of(const std::vector<Bundle>& bundles);

}  // namespace envresolve::rocm
