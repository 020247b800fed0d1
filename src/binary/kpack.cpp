#include "binary/kpack.hpp"

#include "util/bytes.hpp"
#include "util/json.hpp"

namespace envresolve::binary {
namespace {

constexpr std::size_t header_size = 16;
constexpr std::uint64_t max_table_size = 16 << 20;

std::uint64_t table_offset_in(std::string_view head) { return Bytes(head, "the kpack header").u64(8); }

Json read_table(const Source& source, FileRange range, std::string_view what) {
    if (range.length > max_table_size) throw bad_input("{} is over the limit of {}", what, byte_size(max_table_size));
    const auto bytes = source.read(range.offset, range.length, what);
    return located(what, [&] { return parse_message_pack(bytes); });
}

}  // namespace

bool starts_kpack(std::string_view head) { return head.size() >= header_size && head.starts_with("KPAK"); }

void plan_kpack(std::string_view head, Recording& recording) {
    recording.want(0, header_size);
    recording.want(table_offset_in(head), max_table_size);
}

KpackArchive read_kpack(const Source& source) {
    constexpr auto what = "the kpack archive's table";
    const auto header = source.read(0, header_size, "the kpack header");
    if (const auto version = Bytes(header, "the kpack header").u32(4); version != 1)
        throw bad_input("a kpack archive of version {}, and only version 1 can be read", version);
    const auto offset = table_offset_in(header);
    source.require(offset, 1, what);
    const auto table = read_table(source, {offset, source.size() - offset}, what);

    KpackArchive archive;
    const auto& entries = object_field(table, "toc");
    // A key is a library's name, then "#" and the number of one of its bundles.
    for (const auto& [key, codes] : entries.items()) {
        if (!codes.is_object()) throw bad_input("corrupt: {} lists no targets for '{}'", what, key);
        rocm::Bundle bundle;
        for (const auto& code : codes.items()) bundle.targets.push_back(must(rocm::Gfx::parse(code.key())));
        if (bundle.targets.empty()) continue;
        rocm::merge_bundle(archive.bundles, std::move(bundle));
        add_unique(archive.libraries, std::string(cut(key, "#").first));
    }
    return archive;
}

std::string kpack_name_of(const Elf& library, const Source& source) {
    const auto reference = library.section(".rocm_kpack_ref");
    return reference ? text_field(read_table(source, *reference, "the kpack reference"), "kernel_name") : "";
}

}  // namespace envresolve::binary
