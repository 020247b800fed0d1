#pragma once

#include "request/manifest.hpp"

namespace envresolve::request {

/// The extras and groups that the user asks for, and those that the files read so far have.
struct Selection {
    Strings extras;
    Strings groups;
    Strings known_extras;
    Strings known_groups;
    bool is_for_shipping = false;

    /// The groups, and those that the project's tool installs unasked. What is shipped lacks those for development.
    Strings with_defaults(Strings asked, const Strings& defaults) const;
    /// Notes what a project has, and throws if what is asked for conflicts there.
    void meet(const Manifest& manifest);
    /// Throws if something that was asked for is in no file.
    void verify() const;
};

/// A request while its files are read.
struct Reading {
    Request& request;
    const catalog::Catalog& catalog;
    Selection selection;
};

/// Whether its build is chosen for the GPU when a file names it.
inline bool has_gpu_builds(const catalog::Family& family) {
    return family.does_gpu_work() || family.role == catalog::Role::bundle;
}

/// Says that parts of the project which were not asked for have GPU packages: "--extra gpu" with their names.
void mention_unasked(Request& request, const std::vector<std::pair<std::string, Strings>>& parts);

void give_indexes(sources::Sources& sources, const ProjectIndexes& indexes);

/// Adds a list of the project's. Where it names the project itself, that stands for those of its extras.
void add_dependencies(Request& request, const Manifest& manifest, const Dependencies& list, const Strings& extras = {});

/// Adds the project's dependencies, with the extras and groups that were asked for, and its settings.
void add_manifest(Reading& reading, const Manifest& manifest);

/// Runs `work` with the request's pip part in the place of its requirements, if conda is its installer.
void in_pip_part(Request& request, const std::function<void()>& work);

}  // namespace envresolve::request
