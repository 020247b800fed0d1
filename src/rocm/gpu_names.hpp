#pragma once

#include "rocm/gfx.hpp"

namespace envresolve::rocm {

struct GpuModel {
    std::string name;
    Gfx gfx;
};

/// Whether the text is meant as one of AMD's GPUs, known or not.
bool names_amd_gpu(std::string_view typed);

/// The one model that a person means by a product's name in any spelling, a cloud instance type, or a target.
Result<GpuModel> find_gpu(std::string_view typed);

}  // namespace envresolve::rocm
