#include "model/system.hpp"

namespace envresolve::inline model {

std::string System::variable(std::string_view name) const {
    const auto found = variables.find(name);
    return found != variables.end() ? found->second : "";
}

fs::path System::home() const {
    const auto folder = variable("HOME");
    return absolute(folder.empty() ? "/nonexistent" : folder);
}

std::optional<fs::path> System::find_program(std::string_view name) const {
    auto search_path = variable("PATH");
    if (search_path.empty()) search_path = "/usr/bin:/bin";
    for (const auto folder : words(search_path, ":")) {
        auto program = absolute(folder) / name;
        const auto status = files.status(program);
        if (status.kind == os::FileStatus::Kind::file && status.is_executable) return program;
    }
    return std::nullopt;
}

System System::through(const os::FileTree& tree) const {
    return {.files = tree,
            .variables = variables,
            .platform = platform,
            .glibc = glibc,
            .working_folder = working_folder,
            .ask_python = ask_python,
            .is_image = is_image};
}

}  // namespace envresolve::inline model
