#include "report/dockerfile_lines.hpp"

namespace envresolve::report {
namespace {

/// A Dockerfile takes the shell's quotes, and expands nothing between single ones.
std::string assignment(const std::string& name, const std::string& value) {
    return fmt::format("{}={}", name, value.empty() ? "\"\"" : shell_quoted(value));
}

}  // namespace

std::string dockerfile_line_for(const Remedy& remedy) {
    if (const auto* set = std::get_if<SetVariable>(&remedy)) return "ENV " + assignment(set->name, set->value);
    // A Dockerfile cannot unset a variable.
    if (const auto* edit = std::get_if<EditVariable>(&remedy); edit != nullptr && edit->entry.empty())
        return "ENV " +
               join(strings_of(edit->names, [](const std::string& name) { return assignment(name, ""); }), " ");
    const auto* path = std::get_if<ExtendLibraryPath>(&remedy);
    if (path == nullptr) return {};
    if (!path->folders.empty())
        return fmt::format("ENV LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                           shell_quoted(join(path->folders, ":")));
    // The folders are known only once the wheels are in.
    constexpr auto listing = R"(import glob, nvidia; print(*glob.glob(nvidia.__path__[0] + "/*/lib"), sep="\n"))";
    return fmt::format("RUN {} > /etc/ld.so.conf.d/nvidia-wheels.conf && ldconfig",
                       shell_line({path->python, "-c", listing}));
}

Strings dockerfile_lines_for(const std::vector<InstallStep>& steps, const std::string& user) {
    const auto line = "RUN " + command_line(steps, Shell::posix);
    if (has(Strings{"", "0", "root"}, cut(user, ":").first)) return {line};
    return {"USER 0", line, "USER " + shell_quoted(user)};
}

}  // namespace envresolve::report
