#pragma once

#include "host/target.hpp"
#include "package/build.hpp"
#include "verdict/finding.hpp"

namespace envresolve {

/// What comes of a build's modules and compilers on one GPU. Part of `judge`.
std::vector<Finding> judge_gpu_code(const Build& build, const Gpu& gpu, const Target& target);

}  // namespace envresolve
