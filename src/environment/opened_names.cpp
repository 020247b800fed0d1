#include "environment/opened_names.hpp"

#include <cstring>

#include "binary/elf.hpp"
#include "environment/preloading.hpp"
#include "util/lists.hpp"

namespace envresolve::environment {
namespace {

constexpr std::uint64_t max_texts_size = 512 << 20;
constexpr std::uint64_t window_size = 1 << 20;
constexpr std::size_t max_text_length = 256;
constexpr std::size_t max_texts = 1000;
constexpr std::string_view entry_point_ending = "Create_v2";

/// Adds the zero-ended texts that hold the part.
void add_texts_with(std::string_view bytes, std::string_view part, Strings& texts) {
    for (auto rest = bytes; texts.size() < max_texts;) {
        const auto* found = static_cast<const char*>(::memmem(rest.data(), rest.size(), part.data(), part.size()));
        if (found == nullptr) return;
        const auto at = static_cast<std::size_t>(found - bytes.data());
        const auto near = bytes.substr(at - std::min(at, max_text_length), std::min(at, max_text_length));
        const auto start = at - near.size() + near.rfind('\0') + 1;
        const auto end = bytes.find('\0', at);
        if (end == bytes.npos) return;
        if (end - start < max_text_length) add_unique(texts, std::string(bytes.substr(start, end - start)));
        rest = bytes.substr(end);
    }
}

Strings texts_with(const Source& source, binary::FileRange range, const Strings& parts) {
    Strings texts;
    const auto length = std::min(range.length, max_texts_size);
    for (std::uint64_t at = 0; at < length; at += window_size) {
        const auto bytes =
            source.read(range.offset + at, std::min(window_size + max_text_length, length - at), "texts");
        for (const auto& part : parts) add_texts_with(bytes, part, texts);
    }
    return texts;
}

/// Such as libx.so.12, or libx.so.
bool is_library_name(std::string_view text) {
    const auto [stem, version] = cut(text, ".so");
    const auto is_of_name = [](char c) { return is_alnum(c) || c == '_' || c == '-'; };
    return stem.starts_with("lib") && std::ranges::all_of(stem, is_of_name) &&
           version.find_first_not_of("0123456789.") == version.npos && !version.ends_with('.');
}

}  // namespace

Strings marks_of_opened_names(std::string_view path, const catalog::Catalog& catalog) {
    const auto& known = catalog.library(path);
    if (!known.component.empty() || known.matters_if_opened()) return {};
    Strings marks{".so", std::string(entry_point_ending)};
    append(marks, catalog.own_texts());
    return marks;
}

std::map<std::string, Strings> names_opened_by(const std::string& path, std::optional<CudaVersion> cuda,
                                               const os::FileTree& files, const catalog::Catalog& catalog) try {
    const auto source = files.open(path);
    const binary::Elf elf(*source);
    const auto section = elf.section(".rodata");
    if (!section || !contains(elf.symbol_names(), std::string_view("dlopen", sizeof "dlopen"))) return {};

    const auto texts = texts_with(*source, *section, {".so", std::string(entry_point_ending)});
    std::map<std::string, Strings> names;
    for (const auto& text : texts) {
        if (contains(text, ".so") && is_library_name(text) && catalog.library(text).matters_if_opened())
            names[stem_of_library(text)].push_back(text);
    }
    // A name with no version is mostly the start of one that is put together.
    std::erase_if(names,
                  [](const auto& entry) { return entry.second.size() == 1 && entry.second[0].ends_with(".so"); });

    for (const auto& text : texts) {
        if (!cuda || !text.ends_with(entry_point_ending)) continue;
        const auto stem = text.substr(0, text.size() - entry_point_ending.size());
        const auto name = fmt::format("lib{}.so.{}", stem, cuda->major());
        const auto& known = catalog.library(name);
        if (known.entry_point != text || names.contains(stem)) continue;
        if (texts_with(*source, *section, {known.own_text}).empty()) names[stem] = {name};
    }
    return names;
} catch (const Error&) {
    return {};
}

}  // namespace envresolve::environment
