#pragma once

#include "binary/elf.hpp"
#include "binary/fatbin.hpp"
#include "python/interpreter.hpp"

namespace envresolve::binary {

struct GlibcxxTag {
    static constexpr auto name = "libstdc++ version", example = "3.4.22";
};
using GlibcxxVersion = Dotted<GlibcxxTag>;

/// A file of native or GPU code: a shared library, a DLL, or GPU code alone.
struct Library {
    std::string path;
    /// "elf", "pe", "fatbin", "cubin", "ptx", "hipfb", "hsaco" or "kpack"; empty for a declared build's stand-in.
    std::string format;
    std::string machine;  ///< Empty for bare GPU code.
    Linkage linkage;
    std::optional<bool> cxx11_abi;
    bool executable_stack = false;
    std::optional<CudaVersion> cuda;  ///< The toolkit that built it.
    std::vector<Shape> shapes;        ///< In order of first appearance.
    std::vector<Module> modules;      ///< Only with ReadOptions::list_modules.
    bool sampled = false;             ///< Only its first modules were read.
    /// It keeps modules as data, and hands the driver the one that it picks.
    bool has_code_as_data = false;
    std::vector<rocm::Bundle> bundles;  ///< Its code for AMD's GPUs.
    /// The names of the libraries whose code a kpack archive holds, or the one that a library has in such archives.
    Strings kpack_names;

    std::size_t module_count() const;
    bool has_amd_code() const { return !bundles.empty() || !kpack_names.empty(); }
    bool is_bare() const { return machine.empty() && !format.empty(); }
    bool is_program() const;
    std::optional<GlibcVersion> glibc() const;
    std::optional<GlibcxxVersion> glibcxx() const;
};

struct ReadOptions {
    bool list_modules = false;
    /// Stop a stream after its first modules. Its tables are then out of reach, so only GPU code is reported.
    bool quick = false;
    /// Look for modules among the data too, unless the usual section has general ones.
    bool searches_data = false;
};

/// Whether a file of this name can hold native or GPU code that gets loaded.
bool is_code_file(std::string_view path);

/// Whether it is named as programs are, and is large enough to hold kernels.
bool may_be_program(std::string_view path, std::uint64_t size);

/// None if the content is no kind of code. Throws if it is, but is truncated or corrupt. Nothing is executed.
std::optional<Library> read_library(const Source& source, const ReadOptions& options = {});

/// The same in one pass over a stream. In the rare file whose tables lie in an unforeseen place,
/// `again` starts the stream anew; without it, the file's GPU code is reported and its linkage is not.
std::optional<Library> read_library(Stream& stream, std::optional<std::uint64_t> size, const ReadOptions& options,
                                    const std::function<std::unique_ptr<Stream>()>& again = {});

}  // namespace envresolve::binary
