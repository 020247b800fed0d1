#pragma once

#include <functional>

#include "model/finding.hpp"
#include "model/image_facts.hpp"
#include "model/target.hpp"

namespace envresolve::verdict {

/// An error if the image is for another processor or system. Its files need not have been read.
Judgement judge_image_platform(const ImageFacts& image, const Target& target);

/// Judges the image's packages for a target, which has the driver that they would really get.
using JudgePackages = std::function<Judgement(const Target&)>;

/// Will the image start on the target, which libcuda does it get there, and do its packages run on that?
Judgement judge_image(const ImageFacts& image, const Target& target, const JudgePackages& judge_packages);

}  // namespace envresolve::verdict
