#pragma once

#include "container/recipe.hpp"

namespace envresolve::container {

/// The shell steps of a container file, as values for its template. Each has a comment and a script, and the number of
/// the list that it installs, or 0.
class RecipeSteps {
public:
    /// All must outlive it.
    RecipeSteps(const Contents& contents, const RecipeOptions& options, const catalog::Catalog& catalog);

    Json::array_t setup() const;
    Json::array_t layers();
    Json compiling(const Compilation& compilation);
    /// What comes after the compilation, and may name the user's folders.
    Json::array_t last_layers() const;
    /// Installs a g++ that the nvcc of that CUDA takes.
    Json host_compiler(CudaVersion cuda) const;

    /// The lists that the steps so far have left to the file of hashes.
    const std::vector<Strings>& lists() const { return lists_; }

private:
    enum class Pinning { pinned, unpinned };

    Json filled_step(std::string_view name, Json values, Pinning pinning = Pinning::pinned) const;
    /// The step gets the lines in /tmp/packages.txt.
    Json step_with_list(std::string_view name, Json values, const Strings& lines);
    Json commands_step(const std::string& comment, const std::vector<InstallStep>& steps, bool needs_uv) const;
    Json::array_t conda_layers();
    Json::array_t wheel_layers();
    bool needs_git() const;
    std::string source_options() const;
    Strings lines_for(const std::vector<lock::LockedFile>& files) const;
    std::string build_variables(const Compilation& compilation, CudaVersion cuda) const;

    const Contents& contents_;
    const catalog::Catalog& catalog_;
    bool is_offline_;
    bool has_hash_list_;
    bool keeps_cache_;
    std::vector<Strings> lists_;
};

/// Whether the installers' caches outlast a step, in a mount.
bool keeps_cache(const Contents& contents, const RecipeOptions& options);

}  // namespace envresolve::container
