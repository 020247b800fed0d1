#pragma once

#include "check/check.hpp"
#include "fleet/job.hpp"

namespace envresolve::check {

/// Judges the environment or the image that the job would run in, under the variables that it would have. `named` takes
/// its place, unless it is empty. Of several ways in which the script starts Python, the answer is for the worst of
/// those that are meant for the GPU.
Checked check_job(const fleet::Job& job, const std::string& named, const Question& question,
                  const fleet::Machines& machines, const System& system, const context::Context& context);

}  // namespace envresolve::check
