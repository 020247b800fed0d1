#pragma once

#include <functional>
#include <map>

#include "os/file_tree.hpp"
#include "python/interpreter.hpp"

namespace envresolve::inline model {

using Variables = std::map<std::string, std::string, std::less<>>;

/// Where an environment lives, and what its programs would start with. All that is known of it is read through this.
struct System {
    const os::FileTree& files;
    Variables variables;
    Platform platform = Platform::linux_x86_64;
    std::optional<GlibcVersion> glibc;
    fs::path working_folder = "/";
    /// What a Python program prints for an expression; empty if it fails. Unset where nothing can be started.
    std::function<std::string(const fs::path& python, std::string_view expression)> ask_python;
    bool is_image = false;

    /// Empty if it is unset.
    std::string variable(std::string_view name) const;
    fs::path home() const;
    /// The path as a program in the working folder means it. Links are not followed.
    fs::path absolute(const fs::path& path) const { return working_folder / path; }
    /// The first executable of that name on the PATH.
    std::optional<fs::path> find_program(std::string_view name) const;
    /// The same system, seen through another tree.
    System through(const os::FileTree& tree) const;
};

}  // namespace envresolve::inline model
