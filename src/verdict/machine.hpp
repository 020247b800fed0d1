#pragma once

#include "host/host.hpp"
#include "verdict/finding.hpp"

namespace envresolve {

/// What stands between any CUDA program and this machine's GPUs: no GPU, a hidden one, or a broken driver.
Judgement judge_machine(const Host& host);

/// The finding for a status that libcuda gives on starting.
Finding finding_for_start_status(int status, const Host& host);

}  // namespace envresolve
