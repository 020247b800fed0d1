#include "report/dockerfile_lines.hpp"

namespace envresolve::report {
namespace {

/// A Dockerfile takes the shell's quotes, and expands nothing between single ones.
std::string assignment(const std::string& name, const std::string& value) {
    return fmt::format("{}={}", name, value.empty() ? "\"\"" : shell_quoted(value));
}

Strings run_as_root(const std::string& command, const std::string& user) {
    if (has(Strings{"", "0", "root"}, cut(user, ":").first)) return {"RUN " + command};
    return {"USER 0", "RUN " + command, "USER " + shell_quoted(user)};
}

Strings lines_to_extend(const ExtendLibraryPath& path, const std::string& user) {
    if (!path.folders.empty()) {
        const auto folders = shell_quoted(join(path.folders, ":"));
        return {fmt::format("ENV LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}", folders)};
    }
    // The folders are known only once the wheels are in.
    constexpr auto listing = R"(import glob, nvidia; print(*glob.glob(nvidia.__path__[0] + "/*/lib"), sep="\n"))";
    const auto command = shell_line({path.python, "-c", listing});
    return run_as_root(command + " > /etc/ld.so.conf.d/nvidia-wheels.conf && ldconfig", user);
}

}  // namespace

Strings dockerfile_lines_for(const Remedy& remedy, const std::string& user) {
    if (const auto* install = std::get_if<Install>(&remedy))
        return run_as_root(command_line(install->steps, Shell::posix), user);
    if (const auto* set = std::get_if<SetVariable>(&remedy)) return {"ENV " + assignment(set->name, set->value)};
    if (const auto* path = std::get_if<ExtendLibraryPath>(&remedy)) return lines_to_extend(*path, user);
    // A Dockerfile cannot unset a variable.
    if (const auto* edit = std::get_if<EditVariable>(&remedy); edit != nullptr && edit->entry.empty())
        return strings_of(edit->names, [](const std::string& name) { return "ENV " + assignment(name, ""); });
    const auto* advice = std::get_if<Advice>(&remedy);
    if (advice == nullptr || advice->debian_packages.empty()) return {};
    const auto packages = shell_line(advice->debian_packages);
    return run_as_root("apt-get update && apt-get install -y --no-install-recommends " + packages, user);
}

Strings dockerfile_lines_for(const repair::ManualStep& step, const std::string& user) {
    const bool has_command = !std::holds_alternative<std::monostate>(step.command);
    return dockerfile_lines_for(has_command ? step.command : step.remedy, user);
}

}  // namespace envresolve::report
