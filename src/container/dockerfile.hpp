#pragma once

#include "container/recipe.hpp"
#include "lock/job.hpp"

namespace envresolve::container {

struct DockerfileFlags {
    lock::JobFlags job;
    std::string format;
    std::string base_image;
    std::string wheelhouse;
    std::string output;
    std::string project;
    std::string check;  ///< If set, it is the output, which is compared and not written.
    Strings typed;      ///< The arguments that gave these flags, for the file to record.
};

struct ContainerFile {
    std::string text;
    std::string path;                  ///< Empty if the text is for stdout.
    std::vector<fs::path> side_files;  ///< Those that were written with it.
    std::optional<bool> is_stale;      ///< Set if it was only compared.
    std::string base_image;
    Target target;
    Judgement judgement;
    /// What it installs: a lock, or where there can be none, a plan's picks.
    std::variant<lock::Lock, resolve::Solution> packages;
};

/// The whole of the `dockerfile` command.
lock::Outcome<ContainerFile> write_container_file(DockerfileFlags flags, const context::Context& context,
                                                  const std::function<void(const lock::Progress&)>& show_progress);

/// Chooses the base image: the one named, or else the config's, or else the usual one. The job's target gets its glibc
/// and Python, and its request the installer that the image will need.
BaseImage move_into_container(lock::Job& job, const std::string& named_base, const context::Context& context,
                              std::optional<unsigned> newest_gcc = {});

}  // namespace envresolve::container
