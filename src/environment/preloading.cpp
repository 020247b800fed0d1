#include "environment/preloading.hpp"

#include <cstring>
#include <set>

namespace envresolve::environment {
namespace {

constexpr std::size_t max_files_in_folder = 200;
constexpr std::uint64_t max_file_size = 1 << 20;

/// NVIDIA's own helper, which looks in the wheels first.
constexpr std::string_view pathfinder_call = "load_nvidia_dynamic_lib";
/// By custom, a wheel of libraries has a function of this name that loads them and those that they need.
constexpr std::string_view delegating_call = "load_library(";

/// From each library's own up to the top of its Python package.
std::set<fs::path> folders_with_libraries(const Distribution& package, const os::FileTree& files) {
    std::set<fs::path> folders;
    for (const auto& library : package.build.libraries) {
        for (auto folder = fs::path(library.path).parent_path(); folder.has_relative_path();
             folder = folder.parent_path()) {
            const bool is_in_package = contains(folder.native(), "-packages/") || files.exists(folder / "__init__.py");
            if (!is_in_package || !folders.insert(folder).second) break;
        }
    }
    return folders;
}

}  // namespace

bool loads_by_path(std::string_view code) {
    const std::string_view calls[] = {"CDLL(", "LoadLibrary(", "dlopen(", pathfinder_call, delegating_call};
    // Every Python file of an image passes through here, and memmem is several times faster than `find`.
    return std::ranges::any_of(calls, [&](std::string_view call) {
        return ::memmem(code.data(), code.size(), call.data(), call.size()) != nullptr;
    });
}

std::string stem_of_library(std::string_view name) {
    consume(name, "lib");
    return lower(cut(name, ".so").first);
}

void Preloading::read_folder(const fs::path& folder, Code& code) const {
    auto names = files_.names_in(folder);
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(".py"); });
    names.resize(std::min(names.size(), max_files_in_folder));
    for (const auto& name : names) {
        if (files_.status(folder / name).size > max_file_size) continue;
        const auto text = files_.read(folder / name).value_or("");
        if (loads_by_path(text)) code.loading += lower(text);
        if (name != "__init__.py") continue;
        const auto handler = cut(text, "except ImportError").second;
        if (!handler.empty() && !contains(handler, "raise")) code.catches_failed_import = true;
        for (const auto line : words(text, "\r\n")) {
            const auto statement = trim(line);
            if (!statement.starts_with("import ") && !statement.starts_with("from ")) continue;
            (is_space(line.front()) ? code.inner_imports : code.imports) += fmt::format("{}\n", statement);
        }
    }
}

const Preloading::Code& Preloading::code_of(const Distribution& package) {
    const auto [entry, is_new] = code_.try_emplace(&package);
    if (!is_new) return entry->second;
    try {
        for (const auto& folder : folders_with_libraries(package, files_)) read_folder(folder, entry->second);
    } catch (const Error&) {
        // What cannot be read may load anything.
        entry->second.loading += delegating_call;
    }
    return entry->second;
}

bool Preloading::loads_libraries(const Distribution& package) { return !code_of(package).loading.empty(); }

bool Preloading::may_load_from_wheel(const Distribution& package, const std::string& name) {
    const auto& text = code_of(package).loading;
    return contains(text, "nvidia") || contains(text, stem_of_library(name)) || contains(text, delegating_call);
}

bool Preloading::surely_loads_from_wheel(const Distribution& package, const std::string& name) {
    const auto& text = code_of(package).loading;
    return contains(text, "nvidia") && contains(text, stem_of_library(name));
}

bool Preloading::imports(const Distribution& package, const std::string& module) {
    return has(words(code_of(package).imports, " ,.\n"), module);
}

bool Preloading::may_import(const Distribution& package, const std::string& module) {
    return imports(package, module) || has(words(code_of(package).inner_imports, " ,.\n"), module);
}

}  // namespace envresolve::environment
