#include "image/c_library.hpp"

#include "environment/loader.hpp"

namespace envresolve::image {

std::string machine_of_programs(const os::FileTree& files) {
    for (const auto* path : {"/bin/sh", "/usr/bin/env", "/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"}) {
        if (!files.is_file(path)) continue;
        const auto file = files.open(path);
        if (binary::Elf::is_supported(file->read(0, std::min<std::uint64_t>(file->size(), EI_NIDENT), "its start")))
            return located(path, [&] { return binary::Elf(*file).machine(); });
    }
    return {};
}

std::optional<GlibcVersion> glibc_of(const System& system) {
    environment::Loader loader(system, machine_of(system.platform));
    const auto library = loader.find("libc.so.6", {});
    if (!library) return std::nullopt;
    // Not every release adds a symbol version, so those alone may tell of an older one.
    std::optional<GlibcVersion> newest;
    for (std::string_view version : library->linkage->defined_versions) {
        if (consume(version, "GLIBC_")) newest = std::max(newest, GlibcVersion::try_parse(version));
    }
    const auto file = system.files.open(library->path);
    const auto texts = binary::Elf(*file).section(".rodata").value_or(binary::FileRange());
    const auto bytes = file->read(texts.offset, texts.length, "glibc's texts");
    auto rest = cut(bytes, glibc_banner).second;
    const auto parts = words(consume_while(rest, [](char c) { return is_digit(c) || c == '.'; }), ".");
    if (parts.size() < 2) return newest;
    return std::max(newest, GlibcVersion::try_parse(fmt::format("{}.{}", parts[0], parts[1])));
}

bool has_musl(const System& system) {
    return system.files.exists(fmt::format("/lib/ld-musl-{}.so.1", machine_of(system.platform)));
}

}  // namespace envresolve::image
