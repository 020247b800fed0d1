#include "container/project.hpp"

#include "install/manifest.hpp"
#include "os/files.hpp"
#include "request/project_folder.hpp"

namespace envresolve::container {
namespace {

bool is_built_as_package(const fs::path& folder, const install::Manifest& pyproject) {
    if (const auto wanted = flag_field(pyproject.table("tool.uv"), "package")) return *wanted;
    if (!flag_field(pyproject.table("tool.poetry"), "package-mode").value_or(true)) return false;
    if (!pyproject.table("build-system").empty() || os::is_file(folder / "setup.py")) return true;
    // uv leaves a project without a build system uninstalled, where pip would build it with setuptools.
    return !pyproject.table("project.scripts").empty() && !os::is_file(folder / "uv.lock");
}

/// The names in the `name = module:function` that follow console_scripts, in a setup.py or a setup.cfg.
Strings scripts_of_setuptools(const fs::path& file) {
    const auto text = os::is_file(file) ? os::read_text_file(file) : "";
    const auto rest = cut(text, "console_scripts").second;
    Strings names;
    for (const auto entry : words(rest.substr(0, rest.find(']')), "\n\"',")) {
        const auto [name, target] = cut(entry, "=");
        if (contains(target, ":") && words(name).size() == 1) names.emplace_back(trim(name));
    }
    return names;
}

Strings scripts_of(const fs::path& folder, const install::Manifest& pyproject) {
    Strings names;
    for (const auto* table : {"project.scripts", "tool.poetry.scripts"}) {
        for (const auto& script : pyproject.table(table).items()) names.push_back(script.key());
    }
    for (const auto* file : {"setup.cfg", "setup.py"}) {
        if (names.empty()) names = scripts_of_setuptools(folder / file);
    }
    return names;
}

Strings entry_point_of(const Project& project, const std::string& name, const install::Manifest& pyproject) {
    const auto& folder = project.folder;
    if (project.is_package) {
        auto scripts = scripts_of(folder, pyproject);
        const auto own =
            std::ranges::find(scripts, name, [](const std::string& script) { return normal_name(script); });
        if (own != scripts.end()) return {*own};
        // Of several, none of which bears its name, any choice would be a guess.
        if (scripts.size() == 1) return scripts;
    }
    const auto module = replace_all(name, "-", "_");
    const bool has_main = os::is_file(folder / module / "__main__.py") ||
                          (project.is_package && os::is_file(folder / "src" / module / "__main__.py"));
    if (!module.empty() && has_main) return {"python", "-m", module};
    if (os::is_file(folder / "main.py")) return {"python", "main.py"};
    return {};
}

}  // namespace

Project read_project(const fs::path& folder, const catalog::Catalog& catalog) {
    if (!os::is_folder(folder)) throw bad_input("--project: {} is no folder", folder.native());
    const install::Manifest pyproject(folder / "pyproject.toml");
    const auto manifest = request::read_package_folder(folder);
    Project project{.folder = fs::canonical(folder), .is_package = is_built_as_package(folder, pyproject)};
    project.entry_point = entry_point_of(project, manifest.name, pyproject);
    if (!project.is_package) return project;
    const auto reads_history = [](const std::string& tool) {
        return tool.ends_with("-scm") || tool.ends_with("-vcs") || contains(tool, "version") || tool == "pbr";
    };
    project.needs_history = std::ranges::any_of(manifest.build_needs, reads_history);
    project.extension = request::extension_of(manifest, catalog);
    if (project.extension) project.extension->arguments = {project.folder};
    return project;
}

Strings names_left_out(const Project& project) {
    Strings names{".venv",         ".pixi",       ".tox", ".nox",   "__pycache__", "*.pyc", "*.egg-info", ".mypy_cache",
                  ".pytest_cache", ".ruff_cache", ".env", ".env.*", ".netrc",      "*.sif", "*.sqsh"};
    if (!project.needs_history) names.insert(names.begin(), ".git");
    return names;
}

Strings environments_in(const Project& project) {
    Strings names;
    for (const auto& entry : os::list_folder(project.folder)) {
        if (os::is_file(entry / "pyvenv.cfg") || os::is_folder(entry / "conda-meta")) names.push_back(entry.filename());
    }
    return names;
}

}  // namespace envresolve::container
