#pragma once

#include "environment/installed.hpp"

namespace envresolve::environment {

/// What a package's Python code does to help the loader, as far as its text tells. The files beside and above its
/// libraries are read when first asked about, and never run.
class Preloading {
public:
    explicit Preloading(const os::FileTree& files) : files_(files) {}

    /// Whether it loads any library by its path.
    bool loads_libraries(const Distribution& package);
    /// Whether it may load that one of NVIDIA's from its wheel.
    bool may_load_from_wheel(const Distribution& package, const std::string& name);
    /// Whether it does so before the loader could search for it.
    bool surely_loads_from_wheel(const Distribution& package, const std::string& name);
    bool imports(const Distribution& package, const std::string& module);
    /// Also inside a block, such as a `try`.
    bool may_import(const Distribution& package, const std::string& module);
    bool catches_failed_import(const Distribution& package) { return code_of(package).catches_failed_import; }

private:
    struct Code {
        std::string imports;  ///< Its lines that import something.
        std::string inner_imports;
        std::string loading;  ///< Its files that load libraries, in lower case.
        bool catches_failed_import = false;
    };
    const Code& code_of(const Distribution& package);
    void read_folder(const fs::path& folder, Code& code) const;

    const os::FileTree& files_;
    std::map<const Distribution*, Code> code_;
};

/// Whether the Python code has a call that loads a library.
bool loads_by_path(std::string_view code);

/// "cublas" of "libcublas.so.12", in lower case.
std::string stem_of_library(std::string_view name);

}  // namespace envresolve::environment
