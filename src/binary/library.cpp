#include "binary/library.hpp"

#include <cstring>

#include "binary/bare_code.hpp"
#include "binary/code_object.hpp"
#include "binary/kpack.hpp"
#include "binary/pe.hpp"
#include "binary/zip.hpp"
#include "cuda/releases.hpp"
#include "util/bytes.hpp"
#include "util/lists.hpp"

namespace envresolve::binary {
namespace {

constexpr std::size_t head_size = 64 << 10;
constexpr std::size_t max_cubin_size = 256 << 20;
constexpr std::size_t quick_modules = 12;
constexpr std::size_t max_passes = 6;
constexpr std::size_t max_shapes = 2000;

enum class Format { none, elf, pe, fatbin, cubin, ptx, bundle, code_object, kpack };

Format format_of(std::string_view head) {
    if (starts_cubin(head)) return Format::cubin;
    if (starts_code_object(head)) return Format::code_object;
    if (Elf::is_supported(head)) return Format::elf;
    if (head.starts_with("MZ")) return Format::pe;
    if (starts_fatbin(head)) return Format::fatbin;
    if (starts_bundle(head)) return Format::bundle;
    if (starts_kpack(head)) return Format::kpack;
    return image_of_ptx(head) ? Format::ptx : Format::none;
}

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    while (const auto* found = static_cast<const char*>(::memmem(text.data(), text.size(), part.data(), part.size()))) {
        text.remove_prefix(static_cast<std::size_t>(found - text.data()) + part.size());
        ++count;
    }
    return count;
}

/// By which std::string its symbols mention more: a library that links libstdc++ statically has some of both.
std::optional<bool> uses_cxx11_abi(std::string_view symbol_names) {
    const auto modern = occurrences(symbol_names, "St7__cxx1112basic_stringIc");
    const auto old = occurrences(symbol_names, "RKSs") + occurrences(symbol_names, "_ZNSs");
    return modern == old ? std::nullopt : std::optional(modern > old);
}

void add_modules(Library& library, const std::vector<Module>& modules, const ReadOptions& options) {
    std::optional<PtxIsa> newest_isa;
    for (const auto& module : modules) {
        if (!library.cuda) library.cuda = module.toolkit;
        if (module.has_no_kernel) continue;
        for (const auto& image : module.images) newest_isa = std::max(newest_isa, image.isa);
        merge_shape(library.shapes, {module.images, 1, module.ptx_bytes, module.offset, module.size});
        if (library.shapes.size() > max_shapes)
            throw bad_input("more than the limit of {} distinct sets of GPU images", max_shapes);
    }
    if (!library.cuda && newest_isa) library.cuda = cuda_of(*newest_isa);
    if (options.list_modules) append(library.modules, modules);
}

/// The modules in a range. Unless it is `mixed` with other content, it must hold nothing else.
using ModulesIn = std::function<std::vector<Module>(FileRange, bool mixed)>;

/// The same for offload bundles, which are never mixed.
using BundlesIn = std::function<std::vector<rocm::Bundle>(FileRange)>;

std::vector<rocm::Bundle> bundles_from(Cursor& cursor, FileRange code) {
    BundleScan scan;
    scan_bundles(cursor, scan);
    return bundles_within(scan, code);
}

std::vector<Module> modules_from(Cursor& cursor, FileRange code, bool mixed) {
    return modules_within(scan_fatbins(cursor), code.offset, code.length, mixed);
}

Elf64_Ehdr elf_header(std::string_view head) { return Bytes(head, "the ELF header").get<Elf64_Ehdr>(0); }

/// A large library's data is searched only if its symbols show that it can hand a module to CUDA.
void add_modules_in_data(Library& library, const Elf& elf, std::string_view symbol_names, const ReadOptions& options,
                         const ModulesIn& modules_in) {
    constexpr std::uint64_t small_section = 2 << 20;
    if (!std::ranges::all_of(library.shapes, &Shape::is_for_particular_gpus)) return;
    const auto is_imported = [&](std::string_view name) { return occurrences(symbol_names, name) != 0; };
    const bool uses_cuda =
        !library.shapes.empty() || std::ranges::any_of(words("libcuda cuModuleLoad LibraryLoad"), is_imported);
    for (const auto name : words(".rodata .lrodata .data .ldata")) {
        const auto section = elf.section(name);
        if (!section || (section->length > small_section && !uses_cuda)) continue;
        const auto before = library.module_count();
        add_modules(library, modules_in(*section, true), options);
        library.has_code_as_data = library.has_code_as_data || library.module_count() != before;
    }
}

Library read_elf(const Source& source, const ReadOptions& options, const ModulesIn& modules_in,
                 const BundlesIn& bundles_in) {
    const Elf elf(source);
    Library library{.format = "elf", .machine = elf.machine(), .linkage = elf.linkage()};
    const auto symbol_names = elf.symbol_names();
    library.cxx11_abi = uses_cxx11_abi(symbol_names);
    library.executable_stack = elf.wants_executable_stack();
    // A library loads without its section table, and some tools strip it.
    if (elf_header(source.read(0, sizeof(Elf64_Ehdr), "the ELF header")).e_shnum == 0) {
        add_modules(library, modules_in({0, source.size()}, true), options);
        return library;
    }
    if (const auto code = elf.section(".nv_fatbin")) add_modules(library, modules_in(*code, false), options);
    if (options.searches_data) add_modules_in_data(library, elf, symbol_names, options, modules_in);
    if (auto name = kpack_name_of(elf, source); !name.empty()) {
        library.kpack_names = {std::move(name)};
    } else if (const auto code = elf.section(".hip_fatbin")) {
        library.bundles = bundles_in(*code);
    }
    return library;
}

Library read_tables(Format format, const Source& source, const ReadOptions& options, const ModulesIn& modules_in,
                    const BundlesIn& bundles_in) {
    if (format == Format::elf) return read_elf(source, options, modules_in, bundles_in);
    if (format == Format::bundle) return {.format = "hipfb", .bundles = bundles_in({0, source.size()})};
    if (format == Format::code_object) return {.format = "hsaco", .bundles = {read_code_object(source)}};
    if (format == Format::kpack) {
        auto archive = read_kpack(source);
        return {.format = "kpack", .bundles = std::move(archive.bundles), .kpack_names = std::move(archive.libraries)};
    }
    Library library;
    std::optional<FileRange> code = FileRange{0, source.size()};
    std::vector<Module> modules;
    if (format == Format::pe) {
        const Pe pe(source);
        code = pe.section(".nv_fatb");
        library = {.format = "pe", .machine = pe.machine(), .linkage = {.needed = pe.needed()}};
    } else if (format == Format::fatbin) {
        library.format = "fatbin";
    } else {
        const bool ptx = format == Format::ptx;
        const auto bytes =
            source.read(0, ptx ? std::min<std::uint64_t>(source.size(), head_size) : source.size(), "the code");
        library.format = ptx ? "ptx" : "cubin";
        modules.push_back({.size = source.size(),
                           .images = {ptx ? image_of_ptx(bytes).value() : image_of_cubin(bytes)},
                           .ptx_bytes = ptx ? source.size() : 0,
                           .toolkit = ptx ? toolkit_in_banner(bytes) : toolkit_of_cubin(bytes)});
        code.reset();
    }
    add_modules(library, code ? modules_in(*code, false) : modules, options);
    return library;
}

std::string format_name(Format format) {
    if (format == Format::elf) return "elf";
    if (format == Format::pe) return "pe";
    return "fatbin";
}

std::string elf_machine_name(unsigned machine) {
    if (machine == EM_X86_64) return "x86_64";
    if (machine == EM_AARCH64) return "aarch64";
    return "another";
}

/// Asks for the parts of a streamed file that its tables are likely to lie in.
void plan_recording(Format format, std::string_view head, Recording& recording) {
    if (format == Format::elf) Elf::plan(head, recording);
    if (format == Format::pe) Pe::plan(head, recording);
    if (format == Format::cubin) recording.want(0, max_cubin_size);
    if (format == Format::ptx || format == Format::code_object) recording.want(0, head_size);
    if (format == Format::kpack) plan_kpack(head, recording);
}

/// All that can be told of a file whose tables were not reached.
Library without_tables(Format format, std::string_view head, const FatbinScan& scan, const ReadOptions& options) {
    const MemorySource headers(head);
    Library library{.format = format_name(format)};
    if (format == Format::pe) library.machine = Pe(headers).machine();
    if (format == Format::elf) {
        library.machine = elf_machine_name(elf_header(head).e_machine);
        library.executable_stack = Elf::wants_executable_stack(head);
    }
    add_modules(library, scan.modules, options);
    for (const auto& [range, bundle] : scan.offload.bundles) {
        if (!bundle.targets.empty()) rocm::merge_bundle(library.bundles, bundle);
    }
    return library;
}

template <class Version>
std::optional<Version> newest_needed(const Linkage& linkage, std::string_view prefix) {
    std::optional<Version> newest;
    for (const auto& [library, versions] : linkage.needed_versions) {
        for (std::string_view version : versions) {
            if (consume(version, prefix)) newest = std::max(newest, Version::try_parse(version));
        }
    }
    return newest;
}

}  // namespace

std::size_t Library::module_count() const {
    std::size_t count = 0;
    for (const auto& shape : shapes) count += shape.modules;
    return count;
}

bool Library::is_program() const { return format == "elf" && !contains(base_name(path), "."); }

std::optional<GlibcVersion> Library::glibc() const { return newest_needed<GlibcVersion>(linkage, "GLIBC_"); }
std::optional<GlibcxxVersion> Library::glibcxx() const { return newest_needed<GlibcxxVersion>(linkage, "GLIBCXX_"); }

bool is_code_file(std::string_view path) {
    const auto name = lower(base_name(path));
    const auto version = cut(name, ".so.").second;
    if (!version.empty() && version.find_first_not_of("0123456789.") == version.npos) return true;
    static const auto extensions = words(".so .dll .pyd .fatbin .cubin .ptx .hipfb .hsaco .co .kpack");
    return has(extensions, name.substr(std::min(name.rfind('.'), name.size())));
}

bool may_be_program(std::string_view path, std::uint64_t size) {
    constexpr std::uint64_t smallest = 8 << 10;
    return size >= smallest && !contains(base_name(path), ".") && !contains(path, "-info/");
}

std::optional<Library> read_library(const Source& source, const ReadOptions& options) {
    auto head = source.read(0, std::min<std::uint64_t>(source.size(), sizeof(Elf64_Ehdr)), "the file");
    // Text has no magic number, and its first bytes may end within a word.
    if (format_of(head) == Format::none || format_of(head) == Format::ptx)
        head = source.read(0, std::min<std::uint64_t>(source.size(), head_size), "the file");
    const auto format = format_of(head);
    if (format == Format::none) return std::nullopt;
    const auto modules_in = [&](FileRange code, bool mixed) {
        SourceCursor cursor(source, code.offset, code.length);
        return modules_from(cursor, code, mixed);
    };
    const auto bundles_in = [&](FileRange code) {
        SourceCursor cursor(source, code.offset, code.length);
        return bundles_from(cursor, code);
    };
    return read_tables(format, source, options, modules_in, bundles_in);
}

std::optional<Library> read_library(Stream& stream, std::optional<std::uint64_t> size, const ReadOptions& options,
                                    const std::function<std::unique_ptr<Stream>()>& again) {
    Recording recording(size.value_or(max_inflated_size));
    StreamCursor cursor(stream, recording);
    const std::string head(cursor.peek(head_size).substr(0, head_size));
    const auto format = format_of(head);
    if (format == Format::none) {
        cursor.drain();  // Only the checksum at its end can tell a damaged library from a linker script.
        return std::nullopt;
    }
    plan_recording(format, head, recording);
    const bool quick = options.quick && (format == Format::elf || format == Format::pe || format == Format::fatbin);
    auto scan = scan_fatbins(cursor, quick ? quick_modules : every_module);
    if (quick && scan.modules.size() == quick_modules) {
        auto library = without_tables(format, head, scan, options);
        library.sampled = true;
        return library;
    }
    recording.set_size(cursor.drain());

    const auto modules_in = [&](FileRange code, bool mixed) {
        // Data that looks like a module can lead the scan past the start of the real ones.
        const bool overshot = std::ranges::find(scan.modules, code.offset, &Module::offset) == scan.modules.end();
        if (!overshot || mixed || code.offset == 0 || code.length == 0 || !again)
            return modules_within(scan, code.offset, code.length, mixed);
        const auto anew = again();
        Recording nothing(0);
        StreamCursor second(*anew, nothing);
        second.skip(code.offset);
        return modules_from(second, code, mixed);
    };
    const auto bundles_in = [&](FileRange code) {
        if (met_bundle_at(scan.offload, code.offset) || !again) return bundles_within(scan.offload, code);
        const auto anew = again();
        Recording nothing(0);
        StreamCursor second(*anew, nothing);
        second.skip(code.offset);
        return bundles_from(second, code);
    };
    std::vector<FileRange> gaps;
    while (true) {
        try {
            return read_tables(format, recording, options, modules_in, bundles_in);
        } catch (const Recording::Gap& gap) {
            if (!again || gaps.size() == max_passes) return without_tables(format, head, scan, options);
            constexpr std::uint64_t margin = 8 << 20;
            gaps.push_back({gap.offset - std::min(gap.offset, margin), gap.length + 2 * margin});
            recording = Recording(recording.size());
            plan_recording(format, head, recording);
            for (const auto& range : gaps) recording.want(range.offset, range.length);
            StreamCursor(*again(), recording).drain();
        }
    }
}

}  // namespace envresolve::binary
