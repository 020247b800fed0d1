#include "request/lock_beside.hpp"

#include "os/files.hpp"
#include "request/manifest.hpp"
#include "request/project_lock.hpp"
#include "util/log.hpp"

namespace envresolve::request {
namespace {

std::optional<fs::path> lock_beside(const Request& declared, const RequestFlags& flags) {
    if (!declared.project || declared.project_lock || declared.wants_conda()) return std::nullopt;
    if (flags.files.size() != 1 || !flags.requirements.empty() || !flags.as_of.empty()) return std::nullopt;
    const auto* name = declared.project->tool == Installer::uv ? "uv.lock" : "poetry.lock";
    auto file = path_from(declared.project->folder, name);
    if (!os::is_file(file)) return std::nullopt;
    return file;
}

bool has_same_variant(const Request& declared, const std::string& package, const LockedSource& locked) {
    const auto own = declared.own_variants.find(package);
    if (own == declared.own_variants.end()) return !locked.origin.is<VariantIndex>();
    return locked.origin == own->second;
}

/// Both have been put on the target.
bool is_up_to_date(const Request& lock, const Request& declared, const Target& target) {
    const auto is_met = [&](const Requirement& requirement) {
        const auto locked = lock.locked.find(requirement.name);
        if (locked == lock.locked.end() || !requirement.applies(target.markers())) return true;
        return !requirement.url.empty() || requirement.specifier.admits(locked->second.version);
    };
    const auto is_locked = [&](const Requirement& requirement) {
        if (!requirement.applies(target.markers())) return true;
        const auto locked = lock.locked.find(requirement.name);
        if (locked == lock.locked.end() || !has_same_variant(declared, requirement.name, locked->second)) return false;
        return is_met(requirement) || std::ranges::count(declared.overrides, requirement.name, &Requirement::name) > 0;
    };
    return std::ranges::all_of(declared.requirements, is_locked) && std::ranges::all_of(declared.constraints, is_met) &&
           std::ranges::all_of(declared.overrides, is_met);
}

}  // namespace

std::optional<Request> read_lock_beside(const Request& declared, const RequestFlags& flags, const Target& target,
                                        const context::Context& context) {
    const auto file = lock_beside(declared, flags);
    if (!file) return std::nullopt;
    try {
        auto lock = read_opened({open_input(*file)}, flags, context);
        if (is_up_to_date(on_target(lock, target), on_target(declared, target), target)) return lock;
        log(LogLevel::decision, "{} does not meet what the project declares", file->native());
    } catch (const Error& error) {
        // The user did not name it, and it may be older than an extra or a platform of the project.
        log(LogLevel::decision, "the lock is passed over: {}", error.what());
    }
    return std::nullopt;
}

Strings requirements_beyond_lock(const Request& lock, const RequestFlags& flags, const Target& target,
                                 const context::Context& context) {
    if (!lock.project_lock || lock.wants_conda()) return {};
    const fs::path file = lock.project_lock->file;
    const auto pyproject = path_from(folder_of(file), "pyproject.toml");
    if (!has(words("uv.lock poetry.lock"), file.filename().native()) || !os::is_file(pyproject)) return {};
    const auto declared = read_opened({open_input(pyproject)}, flags, context);
    const auto locked = on_target(lock, target).locked;
    Strings beyond;
    for (const auto& requirement : declared.requirements) {
        if (!requirement.applies(target.markers()) || !requirement.url.empty()) continue;
        const auto held = locked.find(requirement.name);
        const bool is_overridden = std::ranges::count(declared.overrides, requirement.name, &Requirement::name) > 0;
        if (held == locked.end() || !(is_overridden || requirement.specifier.admits(held->second.version)))
            add_unique(beyond, requirement.str());
    }
    return beyond;
}

}  // namespace envresolve::request
