#pragma once

#include <mutex>

#include "catalog/catalog.hpp"

namespace envresolve::inspect {

/// Gathers the files of a package, from any number of threads, and makes a Build of them.
class Contents {
public:
    Contents(binary::ReadOptions options, const catalog::Catalog& catalog) : options_(options), catalog_(catalog) {}

    /// Whether a file at this path inside a package tells anything.
    static bool matters(std::string_view path, const catalog::Catalog& catalog);

    /// A file that matters, or that may be a program. Errors name the member.
    void add(const std::string& path, const Source& content);
    void add(const std::string& path, std::optional<std::uint64_t> size, Stream& content,
             const std::function<std::unique_ptr<Stream>()>& again = {});
    void add(binary::Library library);
    /// True if the path tells all that the file does, which is then added and need not be opened.
    bool add_by_name(const std::string& path);

    const catalog::Catalog& catalog() const { return catalog_; }
    bool has_metadata() const { return !build_.name.empty(); }
    /// For facts known from elsewhere, such as an index.
    Build& build() { return build_; }
    Build finish() &&;

private:
    binary::ReadOptions options_for(const std::string& path) const;
    void add_code(const std::string& path, std::optional<std::uint64_t> size, std::optional<binary::Library> library);
    void add_description(const std::string& path, Stream& content);

    binary::ReadOptions options_;
    const catalog::Catalog& catalog_;
    std::mutex mutex_;
    Build build_;
};

bool is_assembler(std::string_view path);

/// A compiler's cache or a package's test data, for one GPU each, and not what the package needs to start.
bool is_loose_kernel(std::string_view path);

/// Fills in a conda package's name, version, platform, Python, requirements and CUDA from its index.json, or from the
/// like record of a channel or an environment.
void describe_conda_package(Build& build, const Json& record, const catalog::Catalog& catalog);
/// Fills in a distribution's name, version and requirements from its METADATA.
void describe_distribution(Build& build, std::string_view metadata);

}  // namespace envresolve::inspect
