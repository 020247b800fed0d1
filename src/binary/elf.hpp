#pragma once

#include <elf.h>

#include <functional>

#include "binary/cursor.hpp"
#include "util/text.hpp"

namespace envresolve::binary {

struct FileRange {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
};

/// What the dynamic loader reads to link a file.
struct Linkage {
    std::string soname;
    Strings needed;
    Strings rpath;
    Strings runpath;
    std::map<std::string, Strings> needed_versions;  ///< By needed library: "libc.so.6" to "GLIBC_2.28".
    Strings defined_versions;
};

struct ImportedSymbol {
    std::string name;
    std::string library;  ///< The one whose version it asks for; empty if it has no version.
};

/// A 64-bit little-endian ELF file. Each call reads only what it needs.
class Elf {
public:
    explicit Elf(const Source& source);

    /// Asks the recording for the parts that this class will read, judging by the file's first bytes. `tables` is the
    /// most that it asks for in one place.
    static void plan(std::string_view head, Recording& recording, std::uint64_t tables = 16 << 20);
    /// What is mapped into memory, as far as the file's first bytes tell.
    static std::vector<FileRange> loaded_ranges(std::string_view head);
    /// Whether these first bytes are of a file that this class reads.
    static bool is_supported(std::string_view head);

    /// "x86_64", "aarch64", or the number of another.
    std::string machine() const;
    std::optional<FileRange> section(std::string_view name) const;
    /// The JSON in which a forward-compatible libcuda lists the drivers that it works over; empty if there is none.
    std::string forward_compatibility_note() const;
    bool wants_executable_stack() const;
    /// The same from the file's first bytes; false if its program headers lie further on.
    static bool wants_executable_stack(std::string_view head);
    Linkage linkage() const;
    /// The names of all dynamic symbols, each ended by a zero byte.
    std::string symbol_names() const;
    /// Visits the global dynamic symbols. Weak undefined ones are left out, since they may stay undefined.
    void for_each_symbol(const std::function<void(std::string_view name, bool defined)>& visit) const;
    /// The undefined symbols that are not weak.
    std::vector<ImportedSymbol> imports() const;

private:
    std::map<unsigned, std::string> libraries_by_version() const;
    std::optional<std::uint64_t> dynamic_value(std::int64_t tag) const;
    std::uint64_t offset_of(std::uint64_t address) const;
    std::string name_at(std::uint64_t index) const;
    std::vector<Elf64_Shdr> sections() const;
    /// `libraries` gets the library of each version's number.
    void read_versions(Linkage& linkage, std::map<unsigned, std::string>* libraries = nullptr) const;

    const Source& source_;
    Elf64_Ehdr header_;
    std::vector<Elf64_Phdr> segments_;
    std::vector<Elf64_Dyn> dynamic_;
};

}  // namespace envresolve::binary
