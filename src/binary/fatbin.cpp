// NVIDIA does not document this format; docs/verdicts.md gives the layout that real libraries follow.
#include "binary/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include "binary/bare_code.hpp"
#include "util/bytes.hpp"

namespace envresolve::binary {
namespace {

/// The magic number, version 1 and a header size of 16.
constexpr std::uint64_t module_signature = 0x0010'0001'BA55'ED50;
constexpr std::size_t module_header_size = 16;
constexpr std::size_t entry_header_size = 64;
constexpr std::size_t alignment = 8;
constexpr std::uint16_t ptx_kind = 1, cubin_kind = 2;
constexpr std::uint64_t lz4_flag = 0x2000, zstd_flag = 0x8000, exact_flag = 0x100000, family_flag = 0x200000;

// A real library has at most a few thousand modules, of a few dozen images.
constexpr std::size_t max_modules = 200'000;
constexpr std::size_t max_images = 1000, max_images_in_all = 1'000'000;
constexpr std::uint64_t max_module_size = std::uint64_t{1} << 40;
constexpr std::uint64_t max_specimen_size = 8 << 20;
/// A module without kernels holds only a few variables.
constexpr std::uint64_t max_size_without_kernels = 32 << 10;
constexpr int max_specimens = 16, max_specimens_in_all = 256;

Image image_of(const Bytes& header) {
    const auto flags = header.u64(40);
    Image image{.kind = header.u16(0) == ptx_kind ? Image::Kind::ptx : Image::Kind::sass,
                .capability = Capability::from_number(header.u32(28))};
    if (image.capability.number() < 10 || image.capability.number() > 9999) {
        throw bad_input("an image names the architecture {}", header.u32(28));
    }
    if (image.is_ptx()) image.isa = PtxIsa(header.u16(26), header.u16(24));
    if (flags & exact_flag) image.scope = Image::Scope::exact;
    if (flags & family_flag) image.scope = Image::Scope::family;
    if (flags & lz4_flag) image.compression = Image::Compression::lz4;
    if (flags & zstd_flag) image.compression = Image::Compression::zstd;
    return image;
}

/// Empty if it cannot be unpacked.
std::string unpack(std::string_view payload, Image::Compression compression, std::size_t size) {
    if (compression == Image::Compression::none) return std::string(payload);
    std::string bytes(size, '\0');
    const bool whole = compression == Image::Compression::zstd
                           ? ZSTD_decompress(bytes.data(), size, payload.data(), payload.size()) == size
                           : LZ4_decompress_safe(payload.data(), bytes.data(), static_cast<int>(payload.size()),
                                                 static_cast<int>(size)) == static_cast<int>(size);
    return whole ? bytes : "";
}

bool lacks_kernels(std::string_view code) {
    if (starts_cubin(code)) return !contains(code, ".text.");
    return contains(code, ".version ") && !contains(code, ".entry ") && !contains(code, ".func ");
}

/// Most of a library is CPU code, so it is searched in blocks of a fixed size, which the compiler vectorises.
std::size_t length_without_magic(std::string_view bytes) {
    constexpr std::size_t block = 512;
    std::size_t at = 0;
    for (; at + block <= bytes.size(); at += block) {
        std::uint32_t found = 0;
        for (std::size_t i = 0; i < block; i += sizeof found) {
            std::uint32_t word = 0;
            std::memcpy(&word, bytes.data() + at + i, sizeof word);
            found |= word == static_cast<std::uint32_t>(module_signature) ? ~0U : 0U;
        }
        if (found != 0) break;
    }
    return at;
}

/// Up to the first boundary at which an offload bundle starts. `offset` is where the bytes lie in their file.
std::size_t length_without_bundle(std::string_view bytes, std::uint64_t offset) {
    for (auto at = -offset % bundle_alignment; at < bytes.size(); at += bundle_alignment) {
        if (starts_bundle(bytes.substr(at))) return at;
    }
    return bytes.size();
}

class Scanner {
public:
    Scanner(Cursor& cursor, const KeepBytes& keep) : cursor_(cursor), keep_(keep) {}

    FatbinScan run(std::size_t limit) && {
        while (scan_.modules.size() < limit && seek_signature()) {
            if (scan_.modules.size() + scan_.faults.size() >= max_modules) {
                throw bad_input("more than the limit of {} GPU modules", max_modules);
            }
            Module module{.offset = cursor_.offset()};
            if (auto fault = read_module(module); !fault.empty()) {
                scan_.faults.push_back({module.offset, std::move(fault)});
                continue;
            }
            scan_.modules.push_back(std::move(module));
            if (scan_.modules.size() < limit) note_stray_bytes();
        }
        return std::move(scan_);
    }

private:
    /// The next bytes, on which the result rests.
    std::string_view look_at(std::size_t count) {
        const auto bytes = cursor_.peek(count).substr(0, count);
        if (keep_ && !bytes.empty()) keep_(cursor_.offset(), bytes);
        return bytes;
    }

    void align() { cursor_.skip(-cursor_.offset() % alignment); }

    /// The index of the first whole word for which `wanted` holds, from `at` on; else the end of the last whole word.
    template <class Predicate>
    static std::size_t find_word(std::string_view bytes, std::size_t at, Predicate wanted) {
        for (std::uint64_t word = 0; at + alignment <= bytes.size(); at += alignment) {
            std::memcpy(&word, bytes.data() + at, alignment);
            if (wanted(word)) break;
        }
        return at;
    }

    /// Moves to the next aligned word that is not zero; false at the end.
    bool seek_content() {
        align();
        for (auto bytes = cursor_.peek(alignment); bytes.size() >= alignment; bytes = cursor_.peek(alignment)) {
            const auto at = find_word(bytes, 0, [](std::uint64_t word) { return word != 0; });
            cursor_.skip(at);
            if (at + alignment <= bytes.size()) return true;
        }
        return false;
    }

    /// Moves to the next module, and notes the offload bundles on the way; false at the end.
    bool seek_signature() {
        align();
        for (auto bytes = cursor_.peek(alignment); bytes.size() >= alignment; bytes = cursor_.peek(alignment)) {
            bytes = bytes.substr(0, length_without_bundle(bytes, cursor_.offset()));
            if (bytes.empty()) {
                scan_bundles(cursor_, scan_.offload, keep_);
                align();
                continue;
            }
            const auto is_signature = [](std::uint64_t word) { return word == module_signature; };
            const auto at = find_word(bytes, length_without_magic(bytes), is_signature);
            cursor_.skip(at);
            if (at + alignment <= bytes.size()) return true;
        }
        return false;
    }

    void note_stray_bytes() {
        if (!seek_content() || starts_fatbin(look_at(alignment))) return;
        scan_.faults.push_back({cursor_.offset(), "bytes that start no module"});
        specimens_ = 0;
    }

    /// What is wrong, if anything. A stream's own failures are thrown, since they matter wherever they happen.
    std::string read_module(Module& module) {
        const Bytes header(look_at(module_header_size), "a module's header");
        cursor_.skip(alignment);
        if (header.size() < module_header_size) return "a module's header is cut short";
        const auto entries_size = header.u64(8);
        if (entries_size > max_module_size) return "a module has an impossible size";
        cursor_.skip(module_header_size - alignment);
        module.size = module_header_size + entries_size;
        for (const auto end = module.offset + module.size; cursor_.offset() < end;) {
            if (auto fault = read_entry(module, end - cursor_.offset()); !fault.empty()) return fault;
        }
        return {};
    }

    std::string read_entry(Module& module, std::uint64_t room) {
        const Bytes header(look_at(entry_header_size), "an image's header");
        if (header.size() < entry_header_size) return "a module is cut short";
        const auto kind = header.u16(0);
        const std::uint64_t header_size = header.u32(4);
        const auto payload_size = header.u64(8);
        if (header_size < 48 || header_size > room || payload_size > room - header_size) {
            return "an image does not fit its module";
        }
        const auto end = cursor_.offset() + header_size + payload_size;
        if (kind == ptx_kind || kind == cubin_kind) {
            if (module.images.size() == max_images) return "a module has too many images";
            if (++images_ > max_images_in_all)
                throw bad_input("more than the limit of {} GPU images", max_images_in_all);
            try {
                module.images.push_back(image_of(header));
            } catch (const Error& error) {
                return error.what();
            }
            look_into_payload(module, header);
        }
        cursor_.skip(end - cursor_.offset());
        return {};
    }

    /// Of the module's latest image, whose header is at the cursor. Only a few small ones are unpacked.
    void look_into_payload(Module& module, const Bytes& header) {
        const auto& image = module.images.back();
        const auto payload_size = header.u64(8);
        const bool packed = image.compression != Image::Compression::none;
        const auto full_size = packed ? header.u64(56) : payload_size;
        const auto stored_size = packed ? std::min<std::uint64_t>(header.u32(16), payload_size) : payload_size;
        const auto size = std::max(full_size, stored_size);
        if (image.is_ptx()) module.ptx_bytes = std::max(module.ptx_bytes, full_size);

        const bool may_lack_kernels = module.images.size() == 1 && size <= max_size_without_kernels;
        const bool is_specimen = !image.is_ptx() && specimens_ < max_specimens &&
                                 specimens_in_all_ < max_specimens_in_all && size <= max_specimen_size;
        if (!may_lack_kernels && !is_specimen) return;
        cursor_.skip(header.u32(4));
        const auto code = unpack(look_at(stored_size), image.compression, full_size);
        if (may_lack_kernels) module.has_no_kernel = lacks_kernels(code);
        if (!is_specimen) return;
        ++specimens_in_all_;
        module.toolkit = toolkit_of_cubin(code);
        specimens_ = module.toolkit ? max_specimens : specimens_ + 1;
    }

    Cursor& cursor_;
    const KeepBytes& keep_;
    FatbinScan scan_;
    int specimens_ = 0;  ///< Cubins unpacked in this run of modules, to learn the toolkit.
    int specimens_in_all_ = 0;
    std::size_t images_ = 0;
};

}  // namespace

bool starts_fatbin(std::string_view bytes) {
    return bytes.size() >= alignment && Bytes(bytes, "a module").u64(0) == module_signature;
}

FatbinScan scan_fatbins(Cursor& cursor, std::size_t limit, const KeepBytes& keep) {
    return Scanner(cursor, keep).run(limit);
}

std::vector<Module> modules_within(FatbinScan scan, std::uint64_t offset, std::uint64_t length, bool cut_short) {
    const auto inside = [&](std::uint64_t at) { return at >= offset && at - offset < length; };
    const auto corrupt = [](std::uint64_t at, std::string_view what) {
        return bad_input("the GPU code is truncated or corrupt at offset {}: {}", at, what);
    };
    for (const auto& fault : scan.faults) {
        if (inside(fault.offset) && !cut_short) throw corrupt(fault.offset, fault.what);
    }
    std::erase_if(scan.modules, [&](const Module& module) { return !inside(module.offset); });
    if (cut_short || length == 0) return std::move(scan.modules);
    if (scan.modules.empty() || scan.modules.front().offset != offset) throw corrupt(offset, "no module starts there");
    const auto& last = scan.modules.back();
    if (!inside(last.offset + last.size - 1)) throw corrupt(last.offset, "a module is cut short");
    return std::move(scan.modules);
}

}  // namespace envresolve::binary
