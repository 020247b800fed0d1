#include "binary/bare_code.hpp"

#include <elf.h>

#include "util/bytes.hpp"

namespace envresolve::binary {
namespace {

constexpr unsigned cuda_machine = 190;
/// Cubins of this ABI, written from CUDA 12.8 on, moved the architecture in e_flags and the toolkit into a note.
constexpr unsigned char second_layout = 8;
constexpr unsigned exact_target_flag = 0x800;

std::string_view after(std::string_view bytes, std::string_view marker) {
    const auto* found = static_cast<const char*>(::memmem(bytes.data(), bytes.size(), marker.data(), marker.size()));
    return found == nullptr ? std::string_view()
                            : bytes.substr(static_cast<std::size_t>(found - bytes.data()) + marker.size());
}

std::string_view next_ptx_word(std::string_view& text) {
    while (true) {
        consume_while(text, [](char c) { return is_space(c) || c == ','; });
        if (consume(text, "//")) {
            text = cut(text, "\n").second;
        } else if (consume(text, "/*")) {
            text = cut(text, "*/").second;
        } else {
            return consume_while(text, [](char c) { return is_alnum(c) || c == '.' || c == '_'; });
        }
    }
}

}  // namespace

bool starts_cubin(std::string_view bytes) {
    return bytes.size() >= sizeof(Elf64_Ehdr) && bytes.starts_with(ELFMAG) &&
           Bytes(bytes, "the cubin").get<Elf64_Ehdr>(0).e_machine == cuda_machine;
}

Image image_of_cubin(std::string_view bytes) {
    const Bytes cubin(bytes, "the cubin");
    const auto header = cubin.get<Elf64_Ehdr>(0);
    if (header.e_ident[EI_CLASS] != ELFCLASS64) throw bad_input("a 32-bit cubin, which no supported framework loads");
    cubin.slice(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    cubin.slice(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    const bool moved = header.e_ident[EI_ABIVERSION] >= second_layout;
    Image image{.capability = Capability::from_number(header.e_flags >> (moved ? 8 : 0) & 0xFF)};
    if (!moved && (header.e_flags & exact_target_flag)) image.scope = Image::Scope::exact;
    // There the suffix is only in the note that records the assembler's options.
    auto options = after(bytes, "-arch ");
    const auto named = Image::parse(next_ptx_word(options));
    if (moved && named && named->capability == image.capability) image.scope = named->scope;
    return image;
}

std::optional<CudaVersion> toolkit_of_cubin(std::string_view bytes) {
    if (!starts_cubin(bytes)) return std::nullopt;
    const auto number = Bytes(bytes, "the cubin").get<Elf64_Ehdr>(0).e_version;
    if (number >= 50 && number < 300) return CudaVersion(number / 10, number % 10);
    return toolkit_in_banner(bytes);
}

std::optional<CudaVersion> toolkit_in_banner(std::string_view bytes) {
    while (!(bytes = after(bytes, toolkit_banner)).empty()) {
        if (const auto version = CudaVersion::try_parse(cut(bytes.substr(0, 8), ",").first)) return version;
    }
    return std::nullopt;
}

std::optional<Image> image_of_ptx(std::string_view text) {
    consume(text, "\xEF\xBB\xBF");
    if (next_ptx_word(text) != ".version") return std::nullopt;
    const auto isa = PtxIsa::try_parse(next_ptx_word(text));
    if (!isa || next_ptx_word(text) != ".target") return std::nullopt;
    auto image = Image::parse(next_ptx_word(text));
    if (!image) return std::nullopt;
    image->kind = Image::Kind::ptx;
    image->isa = isa;
    return *image;
}

}  // namespace envresolve::binary
