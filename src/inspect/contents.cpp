#include "inspect/contents.hpp"

#include "binary/bare_code.hpp"
#include "catalog/summary.hpp"
#include "conda/match_spec.hpp"
#include "python/marker.hpp"
#include "python/metadata.hpp"
#include "python/wheel_name.hpp"
#include "rocm/kernel_files.hpp"
#include "util/log.hpp"

namespace envresolve::inspect {
namespace {

constexpr std::uint64_t max_description_size = 16 << 20;
constexpr std::size_t max_tags = 1000;

enum class FileKind { none, code, metadata, wheel_tags, conda_index, version_file, assembler, kernel_index };

bool is_version_file(std::string_view path, const catalog::Catalog& catalog) {
    if (!path.ends_with(".py")) return false;
    for (const auto& anchor : catalog.anchors()) {
        if (anchor.version_file.empty() || !path.ends_with(anchor.version_file)) continue;
        const auto folder = path.substr(0, path.size() - anchor.version_file.size());
        if (folder.empty() || folder.ends_with("-packages/")) return true;
    }
    return false;
}

FileKind kind_of_file(std::string_view path, const catalog::Catalog& catalog) {
    if (contains(path, "gfx") && rocm::kernel_library_at(path) != nullptr)
        return rocm::indexed_target(path).empty() ? FileKind::none : FileKind::kernel_index;
    if (binary::is_code_file(path)) return FileKind::code;
    // Only the package's own: vendored copies of other packages lie deeper.
    const bool top_level = std::ranges::count(path, '/') == 1;
    if (top_level && path.ends_with(".dist-info/METADATA")) return FileKind::metadata;
    if (top_level && path.ends_with(".dist-info/WHEEL")) return FileKind::wheel_tags;
    if (path == "info/index.json") return FileKind::conda_index;
    if (is_version_file(path, catalog)) return FileKind::version_file;
    if (is_assembler(path)) return FileKind::assembler;
    return FileKind::none;
}

bool is_description(std::string_view path, const catalog::Catalog& catalog) {
    const auto kind = kind_of_file(path, catalog);
    return kind != FileKind::code && kind != FileKind::none;
}

std::optional<CudaVersion> assembler_version(Stream& program) {
    constexpr std::size_t overlap = 64;
    std::string window(1 << 20, '\0');
    while (const auto count = program.read_fully(std::span(window).subspan(overlap))) {
        if (const auto version = binary::toolkit_in_banner({window.data(), overlap + count})) return version;
        window.replace(0, overlap, window.substr(count, overlap));
    }
    return std::nullopt;
}

/// The quoted value of `name = '...'` or `name: type = '...'`. The file is read as text, never run.
std::string assigned_text(std::string_view source, std::string_view name) {
    for (auto line : split(source, '\n')) {
        if (!consume(line, name) || !(line.starts_with(':') || line.starts_with(" ="))) continue;
        const auto value = trim(cut(line, "=").second);
        if (value.size() > 2 && (value[0] == '\'' || value[0] == '"'))
            return std::string(cut(value.substr(1), value.substr(0, 1)).first);
    }
    return {};
}

void describe_runtime(Build& build, std::string_view version_file) {
    if (const auto cuda = CudaVersion::try_parse(assigned_text(version_file, "cuda"))) build.cuda = cuda->major_minor();
    if (const auto hip = Version::try_parse(cut(assigned_text(version_file, "hip"), "-").first))
        build.variant = Variant::of("rocm" + hip->series());
}

void describe_tags(Build& build, std::string_view wheel_file) {
    Strings platforms;
    const auto tags = Metadata(wheel_file).all("tag");
    if (tags.size() > max_tags) throw bad_input("more than the limit of {} tags", max_tags);
    for (const auto& tag : tags) {
        const auto last = tag.rfind('-');
        add_unique(build.python_tags, lower(tag.substr(0, last)));
        add_unique(platforms, lower(tag.substr(last + 1)));
    }
    build.platform_tag = join(platforms, ".");
}

/// Linker scripts and other processors' libraries are no fault. A full disk leaves empty files, but so do some builds.
void pass_over(const std::string& path, std::optional<std::uint64_t> size) {
    if (size == 0U) return log(LogLevel::warning, "{} is passed over: it is empty", path);
    log(LogLevel::decision, "{} is passed over: it is no 64-bit library or GPU code", path);
}

/// "3.12" of ">=3.12,<3.13.0a0" or "3.12.* *_cp312".
std::string_view first_number_in(std::string_view versions) {
    auto rest = versions.substr(std::min(versions.find_first_of("0123456789"), versions.size()));
    auto number = consume_while(rest, [](char c) { return is_digit(c) || c == '.'; });
    if (number.ends_with('.')) number.remove_suffix(1);
    return number;
}

/// A conda package tells its glibc, CUDA and Python by depending on them.
void describe_by_dependency(Build& build, std::string_view dependency, const catalog::Catalog& catalog) {
    const auto [name, versions] = cut(dependency, " ");
    const auto number = first_number_in(versions);
    if (name == "__glibc") build.glibc = GlibcVersion::try_parse(number);
    if (catalog.family(name).tells_cuda && !versions.starts_with('<'))
        build.cuda = std::max(build.cuda, CudaVersion::try_parse(number));

    const bool names_one_python = name == "python_abi" || (name == "python" && contains(versions, ",<3."));
    if (!names_one_python || !build.platform) return;
    if (auto python = Python::parse(number)) {
        python->free_threaded = versions.ends_with('t');
        build.python_tags = {python->wheel_tag(*build.platform)};
    }
}

}  // namespace

bool is_assembler(std::string_view path) {
    const auto name = base_name(path);
    return name == "ptxas" || name == "ptxas.exe" || name.starts_with("ptxas-");
}

bool is_loose_kernel(std::string_view path) {
    static const auto extensions = words(".cubin .ptx .hipfb .hsaco .co");
    return std::ranges::any_of(extensions, [&](std::string_view extension) { return path.ends_with(extension); });
}

bool Contents::matters(std::string_view path, const catalog::Catalog& catalog) {
    return kind_of_file(path, catalog) != FileKind::none;
}

void Contents::add(binary::Library library) {
    const std::scoped_lock lock(mutex_);
    build_.libraries.push_back(std::move(library));
}

bool Contents::add_by_name(const std::string& path) {
    if (kind_of_file(path, catalog_) != FileKind::kernel_index) return false;
    const std::scoped_lock lock(mutex_);
    add_unique(build_.kernel_files[rocm::kernel_library_at(path)->name], rocm::indexed_target(path));
    return true;
}

binary::ReadOptions Contents::options_for(const std::string& path) const {
    auto options = options_;
    const auto& known = catalog_.library(path);
    options.searches_data = known.component.empty() && known.kind == catalog::KnownLibrary::Kind::ordinary;
    return options;
}

void Contents::add_code(const std::string& path, std::optional<std::uint64_t> size,
                        std::optional<binary::Library> library) {
    // A program counts only for its kernels, since it is not loaded with the rest.
    const bool has_kernels = library && (!library->shapes.empty() || library->has_amd_code());
    if (!binary::is_code_file(path) && !has_kernels) return;
    if (!library) return pass_over(path, size);
    library->path = path;
    add(*std::move(library));
}

void Contents::add(const std::string& path, const Source& content) {
    if (add_by_name(path)) return;
    located(path, [&] {
        if (is_description(path, catalog_)) return add_description(path, *content.stream(0, content.size()));
        add_code(path, content.size(), binary::read_library(content, options_for(path)));
    });
}

void Contents::add(const std::string& path, std::optional<std::uint64_t> size, Stream& content,
                   const std::function<std::unique_ptr<Stream>()>& again) {
    if (add_by_name(path)) return;
    located(path, [&] {
        if (is_description(path, catalog_)) return add_description(path, content);
        add_code(path, size, binary::read_library(content, size, options_for(path), again));
    });
}

void Contents::add_description(const std::string& path, Stream& content) {
    const auto kind = kind_of_file(path, catalog_);
    if (kind == FileKind::assembler) {
        const auto version = assembler_version(content);
        const std::scoped_lock lock(mutex_);
        if (version) build_.compilers.push_back({.path = path, .cuda = *version});
        return;
    }
    const auto text = content.read_all(max_description_size);
    const std::scoped_lock lock(mutex_);
    if (kind == FileKind::metadata && has_metadata()) throw bad_input("the archive describes more than one package");
    if (kind == FileKind::metadata) describe_distribution(build_, text);
    if (kind == FileKind::wheel_tags) describe_tags(build_, text);
    if (kind == FileKind::conda_index) describe_conda_package(build_, parse_json(text), catalog_);
    if (kind == FileKind::version_file) describe_runtime(build_, text);
}

Build Contents::finish() && {
    std::ranges::sort(build_.libraries, {}, &binary::Library::path);
    std::ranges::sort(build_.compilers, {}, &Compiler::path);
    for (auto& [library, targets] : build_.kernel_files)
        std::ranges::sort(targets, {}, [](const std::string& name) { return std::pair(name.size(), name); });
    catalog::summarise(build_, catalog_);
    return std::move(build_);
}

void describe_distribution(Build& build, std::string_view metadata) {
    const Metadata headers(metadata);
    build.name = normal_name(headers.first("name"));
    if (build.name.empty()) throw bad_input("the package's name is missing");
    build.version = Version::try_parse(headers.first("version"));
    build.requires_python = headers.first("requires-python");
    build.requirements = headers.all("requires-dist");
}

void describe_conda_package(Build& build, const Json& record, const catalog::Catalog& catalog) {
    build.name = lower(text_field(record, "name"));
    build.version = Version::try_parse(text_field(record, "version"));
    build.requirements = texts_field(record, "depends");
    build.conda_builds = {text_field(record, "build")};
    if (const auto platform = parse_platform(text_field(record, "subdir"))) build.platform = *platform;
    build.python_tags = {"py2.py3-none"};
    for (const auto& dependency : build.requirements) describe_by_dependency(build, dependency, catalog);
    if (const auto tagged = cuda_in_tag(build.conda_builds.front()); tagged && tagged->size() > 1) build.cuda = tagged;
    if (build.cuda) build.cuda = build.cuda->major_minor();
}

}  // namespace envresolve::inspect
