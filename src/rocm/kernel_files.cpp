#include "rocm/kernel_files.hpp"

#include "util/table.hpp"

namespace envresolve::rocm {
namespace {

std::vector<KernelLibrary> read_kernel_libraries() {
    std::vector<KernelLibrary> all;
    for (const auto& row : Table("data/rocm_kernel_files.tsv")) {
        const auto patterns = words(row["index_files"]);
        all.push_back({.name = std::string(row["library"]),
                       .folder = std::string(row["folder"]),
                       .index_files = Strings(patterns.begin(), patterns.end()),
                       .is_essential = row["essential"] == "yes",
                       .without = std::string(row["without"])});
    }
    return all;
}

const std::vector<KernelLibrary>& kernel_libraries() {
    static const auto all = read_kernel_libraries();
    return all;
}

}  // namespace

const KernelLibrary* find_kernel_library(std::string_view name) {
    const auto found = std::ranges::find(kernel_libraries(), name, &KernelLibrary::name);
    return found != kernel_libraries().end() ? &*found : nullptr;
}

const KernelLibrary* kernel_library_at(std::string_view path) {
    for (const auto& library : kernel_libraries()) {
        const auto at = path.find(library.folder);
        if (at != path.npos && (at == 0 || path[at - 1] == '/')) return &library;
    }
    return nullptr;
}

std::string indexed_target(std::string_view path) {
    const auto* library = kernel_library_at(path);
    if (library == nullptr) return {};
    const auto inside = cut(path, library->folder).second;
    const auto is_index = [&](const std::string& pattern) { return glob_matches(pattern, inside); };
    if (std::ranges::none_of(library->index_files, is_index)) return {};
    auto name = inside.substr(std::min(inside.find("gfx"), inside.size()));
    return lower(consume_while(name, is_alnum));
}

bool covers(std::string_view target, std::string_view processor) {
    if (!consume(target, "gfx") || !consume(processor, "gfx")) return false;
    return std::ranges::equal(target, processor,
                              [](char wanted, char given) { return wanted == given || wanted == 'x'; });
}

}  // namespace envresolve::rocm
