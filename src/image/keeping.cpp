#include "image/keeping.hpp"

#include "binary/abridging.hpp"
#include "binary/bare_code.hpp"
#include "environment/opened_names.hpp"
#include "environment/places.hpp"
#include "environment/preloading.hpp"
#include "image/abridged_file.hpp"
#include "image/c_library.hpp"
#include "inspect/contents.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

constexpr std::uint64_t max_record_size = 64 << 20;
constexpr std::uint64_t max_text_size = 1 << 20;

bool is_package_record(std::string_view path) {
    static const auto names = words("METADATA PKG-INFO RECORD WHEEL INSTALLER direct_url.json");
    return has(names, base_name(path)) || path.ends_with(".egg-info") || contains(path, "conda-meta/");
}

bool is_telling_text(std::string_view path, std::string_view head, const catalog::Catalog& catalog) {
    static const auto names = words(
        "__init__.py pyvenv.cfg environments.txt cuda_runtime_api.h ld.so.cache passwd environment activate runscript");
    if (has(names, base_name(path)) || path.ends_with(".sh")) return true;
    if (path.ends_with(".pth")) return contains(path, "-packages/");
    if (!path.ends_with(".py")) return environment::starts_shell_script(head);
    return std::ranges::any_of(catalog.anchors(), [&](const catalog::Anchor& anchor) {
        return !anchor.version_file.empty() && path.ends_with(anchor.version_file);
    });
}

Strings marks_in(std::string_view path, const catalog::Catalog& catalog) {
    if (inspect::is_assembler(path)) return {std::string(binary::toolkit_banner)};
    if (base_name(path).starts_with("libc.so") || base_name(path).starts_with("libc-"))
        return {std::string(glibc_banner)};
    return environment::marks_of_opened_names(path, catalog);
}

}  // namespace

LayerEntry keep_file(const binary::TarEntry& file, Stream& content, os::ScratchFile& store,
                     const catalog::Catalog& catalog) {
    const auto path = file.path;
    PeekedStream bytes(content, sizeof(Elf64_Ehdr));
    if (binary::can_abridge(bytes.head()) && !path.ends_with(".exe")) {
        AbridgedWriter writer(store);
        const auto keep = std::bind_front(&AbridgedWriter::keep, &writer);
        const bool is_complete = binary::abridge(bytes, file.size, marks_in(path, catalog), keep);
        const auto place = is_complete ? writer.finish() : std::nullopt;
        return {.header = file, .kept = place ? Kept::abridged : Kept::nothing, .place = place.value_or(0)};
    }

    const bool is_small = file.size <= max_text_size;
    const bool is_wanted = (is_package_record(path) && file.size <= max_record_size) ||
                           (is_small && is_telling_text(path, bytes.head(), catalog));
    if (is_wanted || (is_small && path.ends_with(".py"))) {
        std::string text(file.size, '\0');
        bytes.read_fully(text);
        if (!is_wanted && !environment::loads_by_path(text)) return {.header = file, .kept = Kept::blank};
        const auto place = store.size();
        store.append(text);
        return {.header = file, .kept = Kept::whole, .place = place};
    }
    // It is named as code is, and all that a check would learn is that it is none.
    const bool is_no_code = binary::is_code_file(path) || !contains(base_name(path), ".") || contains(path, "bin/");
    const bool is_blank = is_no_code && !is_package_record(path) && !inspect::is_loose_kernel(path);
    return {.header = file, .kept = is_blank ? Kept::blank : Kept::nothing};
}

}  // namespace envresolve::image
