#include "inspect/inspect.hpp"

#include "binary/compression.hpp"
#include "binary/sequential_archive.hpp"
#include "binary/zip.hpp"
#include "inspect/contents.hpp"
#include "os/file_source.hpp"
#include "python/wheel_name.hpp"
#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/streams.hpp"

namespace envresolve::inspect {
namespace {

constexpr std::size_t head_size = 512;

bool is_zip(std::string_view head) { return head.starts_with("PK\3\4") || head.starts_with("PK\5\6"); }

bool is_tar(std::string_view head) {
    return head.starts_with("BZh") || binary::starts_compressed(head) ||
           (head.size() > 262 && head.substr(257, 5) == "ustar");
}

/// A .conda file is a zip of two of these.
bool is_conda_part(std::string_view name) {
    return name.ends_with(".tar.zst") && (name.starts_with("info-") || name.starts_with("pkg-")) &&
           !contains(name, "/");
}

bool is_wanted(const std::string& name, const InspectOptions& options, const catalog::Catalog& catalog) {
    if (!options.loose_kernels && is_loose_kernel(name)) return false;
    return Contents::matters(name, catalog) && (!options.metadata_only || name.ends_with("/METADATA"));
}

binary::Library peek_at(const binary::Zip& zip, const binary::ZipMember& member) {
    auto start = member;
    start.stored_size = std::min<std::uint64_t>(member.stored_size, 64 << 10);
    std::string head(std::min<std::uint64_t>(member.size, 4096), '\0');
    zip.open(start)->read_fully(head);
    return {.path = member.name,
            .executable_stack = binary::Elf::is_supported(head) && binary::Elf::wants_executable_stack(head)};
}

/// Each part has the limits to itself, so their number is limited too.
void check_conda_parts(std::size_t count) {
    if (count > 2) throw bad_input("it has more than the two parts of a conda package");
}

void read_sequentially(Stream& archive, std::optional<std::uint64_t> archive_size, Contents& contents,
                       const InspectOptions& options, bool nested = false) {
    std::size_t parts = 0;
    const auto visit = [&](const std::string& name, std::optional<std::uint64_t> size, Stream& member) {
        const auto path = name.starts_with("./") ? name.substr(2) : name;
        if (!nested && is_conda_part(path)) {
            check_conda_parts(++parts);
            located(path, [&] { read_sequentially(member, size, contents, options, true); });
        }
        if (is_wanted(path, options, contents.catalog())) contents.add(path, size, member);
    };
    binary::for_each_member(archive, visit, archive_size);
}

void read_zip(const Source& source, Contents& contents, const InspectOptions& options) {
    const binary::Zip zip(source);
    std::vector<const binary::ZipMember*> wanted;
    std::size_t parts = 0;
    for (const auto& member : zip.members()) {
        if (is_conda_part(member.name)) check_conda_parts(++parts);
        const bool reads_program =
            !options.gpu_code_only && !options.metadata_only && binary::may_be_program(member.name, member.size);
        if (is_wanted(member.name, options, contents.catalog()) || is_conda_part(member.name) || reads_program)
            wanted.push_back(&member);
    }
    // The largest first, so that the others fill the time beside it.
    std::ranges::stable_sort(wanted, std::greater(), &binary::ZipMember::size);
    parallel_for(wanted.size(), [&](std::size_t index) {
        const auto& member = *wanted[index];
        if (contents.add_by_name(member.name)) return;
        if (options.gpu_code_only && binary::is_code_file(member.name) &&
            contents.catalog().library(member.name).kind == catalog::KnownLibrary::Kind::cpu) {
            if (!options.peek_at_cpu_code) return contents.add({.path = member.name});
            return contents.add(located(member.name, [&] { return peek_at(zip, member); }));
        }
        log(LogLevel::decision, "reading {} ({})", member.name, byte_size(member.size));
        const auto stream = located(member.name, [&] { return zip.open(member); });
        if (is_conda_part(member.name))
            return located(member.name,
                           [&] { read_sequentially(*stream, member.stored_size, contents, options, true); });
        contents.add(member.name, member.size, *stream, [&] { return zip.open(member); });
    });
}

/// Links to folders are not followed, so a loop cannot form. A link to a file counts once, and only if the file lies
/// outside: uv, Spack and Nix fill whole environments with such links.
Strings files_that_matter(const fs::path& folder, const catalog::Catalog& catalog) {
    const auto inside = (fs::canonical(folder) / "").native();
    Strings paths;
    std::map<fs::path, std::string> linked;
    std::size_t seen = 0;
    std::error_code fault;
    fs::recursive_directory_iterator entry(folder, fault);
    auto last = folder;
    for (; !fault && entry != fs::end(entry); entry.increment(fault)) {
        if (++seen > 10 * binary::max_archive_members)
            throw bad_input("more than the limit of {} files", 10 * binary::max_archive_members);
        last = entry->path();
        auto path = entry->path().lexically_relative(folder).string();
        if (!Contents::matters(path, catalog) || !os::is_file(entry->path())) continue;
        if (!entry->is_symlink()) {
            paths.push_back(std::move(path));
        } else if (const auto file = fs::canonical(entry->path()); !file.native().starts_with(inside)) {
            // Of libx.so and libx.so.12, the longer name is the one that others ask for.
            linked[file] = std::max(linked[file], path);
        }
    }
    if (fault) throw unavailable("{} cannot be listed: {}", last.native(), fault.message());
    for (const auto& [file, path] : linked) paths.push_back(path);
    std::ranges::sort(paths);
    return paths;
}

Build inspect_folder(const fs::path& folder, const InspectOptions& options, const catalog::Catalog& catalog) {
    const auto paths = files_that_matter(folder, catalog);
    // The metadata of one package among many would misname the whole folder.
    const bool one_package =
        std::ranges::count_if(paths, [](const auto& path) { return path.ends_with("/METADATA"); }) <= 1;
    Contents contents(options.read, catalog);
    parallel_for(paths.size(), [&](std::size_t index) {
        const auto& path = paths[index];
        if (contents.add_by_name(path)) return;
        if (one_package || binary::is_code_file(path))
            contents.add(path, located(path, [&] { return os::FileSource(folder / path); }));
    });
    if (!contents.has_metadata()) contents.build().name = fs::weakly_canonical(folder / "").parent_path().filename();
    return std::move(contents).finish();
}

Build finish_archive(Contents& contents, const std::string& file_name) {
    auto& build = contents.build();
    if (!contents.has_metadata()) {
        throw bad_input(
            "this archive is no wheel or conda package: it has neither a .dist-info/METADATA nor an info/index.json");
    }
    // Installers go by the file's name, and repaired wheels often keep their old tags inside.
    if (const auto wheel = WheelName::parse(file_name)) {
        build.python_tags = {wheel->python_tag};
        build.platform_tag = wheel->platform_tag;
        if (wheel->name == build.name) build.version = wheel->version;
    }
    build.file = file_name;
    return std::move(contents).finish();
}

/// What a file that we cannot read seems to be.
std::string_view hint_for(std::string_view head) {
    const auto start = lower(trim(head));
    if (start.starts_with("<!doctype") || start.starts_with("<html") || start.starts_with("<?xml"))
        return " but a web page, as a failed download leaves";
    if (start.starts_with("version https://git-lfs")) return " but a Git LFS pointer";
    if (start.starts_with("!<arch>")) return " but a static library";
    if (head.starts_with(ELFMAG)) return " but a 32-bit or big-endian ELF file";
    if (head.starts_with("\xCF\xFA\xED\xFE")) return " but a macOS library";
    return head.find_first_not_of('\0') == head.npos ? ": it starts with zeros, as an interrupted copy does" : "";
}

Build finish_loose(std::optional<binary::Library> library, std::string_view head, const std::string& file_name,
                   const catalog::Catalog& catalog) {
    if (head.empty()) throw bad_input("the file is empty");
    if (!library)
        throw bad_input("not a wheel, conda package, shared library, DLL, fatbin, cubin, PTX or file of AMD code{}",
                        hint_for(head));
    library->path = file_name;
    Contents contents({}, catalog);
    contents.add(*std::move(library));
    contents.build().name = contents.build().file = file_name;
    return std::move(contents).finish();
}

}  // namespace

Build inspect_stream(Stream& stream, const std::string& file_name, const InspectOptions& options,
                     const catalog::Catalog& catalog) {
    PeekedStream whole(stream, head_size);
    const auto head = whole.head();
    if (!is_zip(head) && !is_tar(head))
        return finish_loose(binary::read_library(whole, std::nullopt, options.read), head, file_name, catalog);
    Contents contents(options.read, catalog);
    read_sequentially(whole, std::nullopt, contents, options);
    return finish_archive(contents, file_name);
}

Build inspect_file(const Source& source, const std::string& file_name, const InspectOptions& options,
                   const catalog::Catalog& catalog) {
    const auto head = source.read(0, std::min<std::uint64_t>(source.size(), head_size), "the file");
    if (!is_zip(head) && !is_tar(head))
        return finish_loose(binary::read_library(source, options.read), head, file_name, catalog);
    Contents contents(options.read, catalog);
    if (is_zip(head)) {
        read_zip(source, contents, options);
    } else {
        read_sequentially(*source.stream(0, source.size()), source.size(), contents, options);
    }
    return finish_archive(contents, file_name);
}

Build inspect_path(const fs::path& path, const InspectOptions& options, const catalog::Catalog& catalog) {
    return located(path.native(), [&] {
        return os::is_folder(path) ? inspect_folder(path, options, catalog)
                                   : inspect_file(os::FileSource(path), path.filename(), options, catalog);
    });
}

}  // namespace envresolve::inspect
