#pragma once

#include "check/check.hpp"
#include "fleet/job.hpp"
#include "lock/lock.hpp"

// The machines that a check is about.
namespace envresolve::check {

/// That of --job, if it is given.
std::optional<fleet::Job> job_of(const Options& options);

/// Those that `find` gives for the flags, and with --job only the kinds of node that the job could land on.
fleet::Machines machines_for_job(const Options& options, std::optional<fleet::Job> job, const fs::path& site_profile,
                                 const std::function<fleet::Machines(const fleet::TargetFlags&)>& find);

/// The same by the site's profile. On a machine without a GPU, a lock says what it is meant for.
fleet::Machines machines_for(const Options& options, const std::optional<fleet::Job>& job,
                             const std::optional<lock::Lock>& lock, const fs::path& site_profile);

/// Adds to each finding about one GPU the partitions that have it.
void name_the_partitions(Judgement& judgement, const std::vector<fleet::NodeKind>& kinds);

}  // namespace envresolve::check
