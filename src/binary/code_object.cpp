#include "binary/code_object.hpp"

#include <elf.h>

#include "util/bytes.hpp"

namespace envresolve::binary {
namespace {

constexpr unsigned amdgpu_machine = 224;

Elf64_Ehdr header_in(std::string_view bytes) { return Bytes(bytes, "the code object").get<Elf64_Ehdr>(0); }

/// Of its two bits in e_flags, where 0 means that the processor lacks it and 1 that either setting will do.
rocm::Gfx::Feature feature_in(unsigned bits) {
    if ((bits & 3) == 2) return rocm::Gfx::Feature::off;
    if ((bits & 3) == 3) return rocm::Gfx::Feature::on;
    return rocm::Gfx::Feature::any;
}

}  // namespace

bool starts_code_object(std::string_view bytes) {
    return bytes.size() >= sizeof(Elf64_Ehdr) && bytes.starts_with(ELFMAG) &&
           header_in(bytes).e_machine == amdgpu_machine;
}

rocm::Bundle describe_code_object(std::string_view header) {
    const auto fields = header_in(header);
    const unsigned version = fields.e_ident[EI_ABIVERSION] + 2U;
    const unsigned number = fields.e_flags & 0xFF;
    const auto* processor = rocm::processor_numbered(number);
    rocm::Gfx target{.processor = processor != nullptr ? processor->name : fmt::format("gfx-{:#x}", number)};
    // Before version 4, these bits meant something else.
    if (version >= 4) {
        target.xnack = feature_in(fields.e_flags >> 8);
        target.sramecc = feature_in(fields.e_flags >> 10);
    }
    return {.targets = {std::move(target)}, .code_version = version};
}

rocm::Bundle read_code_object(const Source& source) {
    const auto header = source.read(0, sizeof(Elf64_Ehdr), "the code object's header");
    const auto fields = header_in(header);
    source.require(fields.e_shoff, fields.e_shnum * sizeof(Elf64_Shdr), "the code object's section table");
    source.require(fields.e_phoff, fields.e_phnum * sizeof(Elf64_Phdr), "the code object's program headers");
    return describe_code_object(header);
}

}  // namespace envresolve::binary
