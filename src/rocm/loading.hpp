#pragma once

#include "rocm/bundle.hpp"

namespace envresolve::rocm {

/// What a current HIP runtime does with one bundle.
struct Loading {
    enum class Outcome {
        native,
        jit,        ///< It compiles the SPIR-V.
        uncertain,  ///< It depends on the GPU's sramecc, or on the family of a processor that is not known.
        no_code,
    };
    Outcome outcome = Outcome::no_code;
    const Gfx* target = nullptr;  ///< The one that it picks, among those given.
};

/// The GPU's own processor wins, then its family, then SPIR-V. Nothing is forward compatible, and a feature that the
/// code names must be the GPU's.
Loading load_bundle(const std::vector<Gfx>& targets, const Gfx& gpu);

/// A form of code that only newer runtimes read. A row of data/rocm_formats.tsv.
struct CodeFormat {
    std::string description;
    RocmVersion last_refusing;
    RocmVersion first_reading;  ///< Of the releases between the two, nothing is known.
};

/// The formats that a runtime must read to load this target of the bundle.
std::vector<CodeFormat> formats_of(const Bundle& bundle, const Gfx& target);

}  // namespace envresolve::rocm
