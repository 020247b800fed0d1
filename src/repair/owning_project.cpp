#include "repair/owning_project.hpp"

#include "install/manifest.hpp"
#include "os/variables.hpp"
#include "request/reading.hpp"
#include "util/log.hpp"

namespace envresolve::repair {
namespace {

bool is_same_folder(const fs::path& a, const fs::path& b) {
    std::error_code absent;
    return fs::equivalent(a, b, absent);
}

/// Poetry names an environment that it keeps outside a project NAME-HASH-pyX.Y.
bool is_named_for_project(const fs::path& prefix, const fs::path& folder) {
    const install::Manifest manifest(folder / "pyproject.toml");
    auto name = text_field(manifest.table("project"), "name");
    if (name.empty()) name = text_field(manifest.table("tool.poetry"), "name");
    return glob_matches(normal_name(name) + "-*-py3-*", normal_name(prefix.filename().native()));
}

/// Empty if there is none.
fs::path lock_file_for(const fs::path& prefix) {
    const auto parent = prefix.parent_path();
    std::vector<fs::path> locks;
    if (parent.native().ends_with("/.pixi/envs")) locks = {parent.parent_path().parent_path() / "pixi.lock"};
    if (prefix.filename() == ".venv") locks = {parent / "uv.lock", parent / "poetry.lock"};
    // A project that keeps its environment elsewhere is known only from inside its folder.
    if (is_same_folder(prefix, os::variable("UV_PROJECT_ENVIRONMENT").value_or("")))
        locks.push_back(fs::absolute("uv.lock"));
    if (os::is_file("poetry.lock") && is_named_for_project(prefix, ".")) locks.push_back(fs::absolute("poetry.lock"));
    const auto found = std::ranges::find_if(locks, os::is_file);
    return found != locks.end() ? *found : fs::path();
}

/// The extras and groups of which every package is installed.
std::vector<install::Section> installed_sections(const install::Manifest& manifest, const Inventory& inventory) {
    std::vector<install::Section> sections;
    for (const auto& declaration : manifest.declarations()) {
        if (declaration.section.kind != install::Section::Kind::main) add_unique(sections, declaration.section);
    }
    for (const auto& [section, requirement] : manifest.declarations()) {
        if (requirement.applies(inventory.target().markers()) && inventory.find(requirement.name) == nullptr)
            std::erase(sections, section);
    }
    return sections;
}

request::Request read_lock_with(const fs::path& file, const std::vector<install::Section>& sections,
                                const Inventory& inventory, const context::Context& context) {
    request::RequestFlags flags{.files = {file}};
    for (const auto& section : sections)
        (section.kind == install::Section::Kind::extra ? flags.extras : flags.groups).push_back(section.name);
    return request::on_target(request::read_request(flags, {}, context), inventory.target());
}

request::Request read_lock_as_installed(const fs::path& file, const Inventory& inventory,
                                        const context::Context& context) {
    if (file.filename() == "pixi.lock") {
        const auto name = inventory.installation().prefix.filename().native();
        if (name == "default") return read_lock_with(file, {}, inventory, context);
        return read_lock_with(file, {{.kind = install::Section::Kind::group, .name = name}}, inventory, context);
    }
    const install::Manifest manifest(file.parent_path() / "pyproject.toml");
    const auto sections = installed_sections(manifest, inventory);
    if (sections.size() < 2 || !manifest.table("tool.uv").contains("conflicts"))
        return read_lock_with(file, sections, inventory, context);
    // Such lists name the same packages in other builds, and one of them is in use.
    std::vector<request::Request> locks;
    for (const auto& section : sections) locks.push_back(read_lock_with(file, {section}, inventory, context));
    return *std::ranges::min_element(locks, {}, [&](const request::Request& lock) {
        return std::pair(strays_from(lock, inventory).size(), -std::ssize(lock.locked));
    });
}

}  // namespace

std::optional<request::Request> lock_of_owning_project(const Inventory& inventory, const context::Context& context) {
    if (inventory.system().is_image) return std::nullopt;
    try {
        const auto file = lock_file_for(inventory.installation().prefix);
        if (file.empty()) return std::nullopt;
        auto lock = read_lock_as_installed(file, inventory, context);
        if (lock.project) return lock;
    } catch (const Error& error) {
        log(LogLevel::warning, "the fix leaves the project as it is, so its next sync may undo it: {}", error.what());
    }
    return std::nullopt;
}

Strings strays_from(const request::Request& lock, const Inventory& inventory) {
    Strings strays;
    for (const auto& [name, locked] : lock.locked) {
        const auto* package = inventory.find(name);
        const bool is_comparable = package != nullptr && package->build.version && !locked.version.release.empty();
        if (package == nullptr || (is_comparable && package->build.version != locked.version)) strays.push_back(name);
    }
    return strays;
}

}  // namespace envresolve::repair
