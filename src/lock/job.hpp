#pragma once

#include "fleet/machines.hpp"
#include "lock/download.hpp"
#include "lock/locking.hpp"
#include "request/reading.hpp"
#include "suggest/environments.hpp"

namespace envresolve::lock {

/// What lock, download, dockerfile and verify work on: a request and a target, or a lock file.
struct JobFlags {
    request::RequestFlags request;
    fleet::TargetFlags target;
    std::string lock_file;
    bool keeps_projects_lock = false;  ///< A pyproject.toml is read through the lock beside it, while that meets it.
};

/// Why a command has no result.
struct Refusal {
    Target target;
    Judgement judgement;
    /// If no builds fit: why not, or the several environments that the machines need.
    std::vector<suggest::Environment> environments;
};

template <class T>
using Outcome = tl::expected<T, Refusal>;

/// What is known of the system that the packages will be installed in, where that is not the machines' own.
struct InstallSystem {
    std::optional<Python> python;
    std::optional<GlibcVersion> glibc;
};

/// What has no hash, and so is installed beside a lock.
struct Unlocked {
    Strings arguments;  ///< For pip: folders and repositories.
    std::vector<request::LocalExtension> extensions;
};

/// The way from such flags to a lock, and on to its files.
class Job {
public:
    /// A stored lock is judged again here if the flags name another machine.
    static Outcome<Job> open(const JobFlags& flags, const context::Context& context);

    const Target& target() const { return target_; }
    Installer installer() const { return query_.request.sources.installer(); }
    const request::Request& request() const { return query_.request; }
    bool is_stored() const { return is_stored_; }
    /// The files that were read, and the local packages that are named. No output may replace one.
    std::vector<fs::path> inputs() const;

    /// Where the Python was only assumed, takes one that the request has builds for.
    void settle_python();
    /// Gives the target that Python and glibc. One that is not known counts as assumed, unless a flag gave it.
    void move_into(const InstallSystem& system);
    void require(const std::string& package);
    void add_extension(request::LocalExtension extension);
    /// Whether a package with GPU code comes from a repository, or an extension has no framework to tell its CUDA.
    bool has_unlockable_gpu_code() const;
    /// Leaves the user's folders and repositories out of the lock, and asks for what builds their extensions.
    Unlocked take_unlocked();

    /// Made once, unless a download proves it wrong.
    Outcome<Lock> lock();
    /// The choice alone, without asking any installer.
    Outcome<suggest::Plan> plan() const;
    /// Downloads the lock, and chooses again if a row proves wrong. It removes only files that it fetched itself.
    Outcome<Lock> download(const Destination& destination);

private:
    Job(JobFlags flags, request::Request request, const context::Context& context);

    static Outcome<Job> from_request(const JobFlags& flags, const context::Context& context);
    static Outcome<Job> from_lock_file(const JobFlags& flags, const context::Context& context);
    void judge_for_named_machines();
    Refusal refusal_of(suggest::Plan plan) const;
    Refusal refusal_of(const Judgement& judgement) const { return {.target = target_, .judgement = judgement}; }

    JobFlags flags_;
    const context::Context* context_;
    resolve::Query query_;
    Target target_;
    std::vector<fleet::NodeKind> kinds_;
    Judgement faults_;   ///< Of the machines, and of the rows that a download proved wrong.
    Judgement remarks_;  ///< Those that came with `lock_`.
    std::optional<Lock> lock_;
    bool is_stored_ = false;
};

}  // namespace envresolve::lock
