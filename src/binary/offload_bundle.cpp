// docs/amd.md gives the layouts.
#include "binary/offload_bundle.hpp"

#include "binary/code_object.hpp"
#include "binary/unpacker.hpp"
#include "util/bytes.hpp"

namespace envresolve::binary {
namespace {

constexpr std::string_view plain_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_magic = "CCOB";
constexpr std::size_t signature_size = 8;

// A real library has at most a few thousand bundles, of a few dozen targets.
constexpr std::size_t max_bundles = 20'000;
constexpr std::size_t max_entries = 256, max_id_length = 200;
constexpr std::uint64_t max_bundle_size = std::uint64_t{1} << 40;
constexpr std::uint64_t max_unpacked_whole = std::uint64_t{2} << 30;
/// Room for the longest table of entries.
constexpr std::size_t unpacked_head_size = 64 << 10;

/// What is wrong with a bundle. It is no Error, since a stream's own failures matter wherever they happen.
struct BadBundle : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A cursor that gives `keep` all that the result rests on.
class BundleReader {
public:
    BundleReader(Cursor& cursor, KeepBytes keep) : cursor_(cursor), keep_(std::move(keep)) {}

    std::uint64_t offset() const { return cursor_.offset(); }
    void skip(std::uint64_t count) { cursor_.skip(count); }

    /// Fewer at the end. Valid until the next call.
    std::string_view look_at(std::size_t count) {
        const auto bytes = cursor_.peek(count).substr(0, count);
        if (keep_ && !bytes.empty()) keep_(cursor_.offset(), bytes);
        return bytes;
    }

    std::string take(std::size_t count) {
        std::string bytes(look_at(count));
        if (bytes.size() < count) throw BadBundle("a bundle's header is cut short");
        skip(count);
        return bytes;
    }

    template <class Number>
    Number take() {
        return Bytes(take(sizeof(Number)), "a bundle's header").get<Number>(0);
    }

    /// False at the end.
    bool skip_zeros() {
        for (auto bytes = cursor_.peek(1); !bytes.empty(); bytes = cursor_.peek(1)) {
            const auto zeros = std::min(bytes.find_first_not_of('\0'), bytes.size());
            skip(zeros);
            if (zeros < bytes.size()) return true;
        }
        return false;
    }

private:
    Cursor& cursor_;
    KeepBytes keep_;
};

struct BundleEntry {
    FileRange range;  ///< From the start of the bundle.
    rocm::Gfx target;
};

struct EntryTable {
    std::vector<BundleEntry> entries;  ///< Those for AMD's GPUs, in the order of their code.
    std::uint64_t bundle_size = 0;
};

/// "gfx90a:xnack-" of "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"; none for the host or another maker's GPU.
std::optional<rocm::Gfx> target_in(std::string_view id) {
    const auto at = std::min(id.find("-gfx"), id.find("-amdgcnspirv"));
    if (at == id.npos || id.starts_with("host-")) return std::nullopt;
    const auto target = rocm::Gfx::parse(id.substr(at + 1));
    if (!target) throw BadBundle(target.error().what());
    return *target;
}

EntryTable read_entry_table(BundleReader& reader) {
    const auto start = reader.offset();
    if (reader.take(plain_magic.size()) != plain_magic) throw BadBundle("bytes that start no bundle");
    const auto count = reader.take<std::uint64_t>();
    if (count > max_entries) throw BadBundle(fmt::format("a bundle claims {} entries", count));

    EntryTable table;
    for (std::uint64_t i = 0; i < count; ++i) {
        const FileRange range{.offset = reader.take<std::uint64_t>(), .length = reader.take<std::uint64_t>()};
        const auto id_length = reader.take<std::uint64_t>();
        if (range.offset > max_bundle_size || range.length > max_bundle_size || id_length > max_id_length)
            throw BadBundle("an entry has an impossible size");
        if (auto target = target_in(reader.take(id_length))) table.entries.push_back({range, *std::move(target)});
        if (range.length != 0) table.bundle_size = std::max(table.bundle_size, range.offset + range.length);
    }
    const auto table_size = reader.offset() - start;
    table.bundle_size = std::max(table.bundle_size, table_size);
    std::ranges::stable_sort(table.entries, {}, [](const BundleEntry& entry) { return entry.range.offset; });
    for (const auto& entry : table.entries) {
        if (entry.range.length == 0) throw BadBundle("the entry for " + entry.target.str() + " is empty");
        if (entry.range.offset < table_size) throw BadBundle("an entry lies inside the bundle's header");
    }
    return table;
}

/// The version of the code object at the cursor, which must be what the entry says: the runtime checks that too.
unsigned checked_code_version(BundleReader& reader, const BundleEntry& entry) {
    const auto header = reader.look_at(std::min<std::uint64_t>(sizeof(Elf64_Ehdr), entry.range.length));
    if (!starts_code_object(header)) throw BadBundle("the entry for " + entry.target.str() + " holds no code object");
    const auto code = describe_code_object(header);
    const auto& processor = code.targets.front().processor;
    if (processor != entry.target.processor && rocm::find_processor(processor) != nullptr)
        throw BadBundle(fmt::format("the entry for {} holds code for {}", entry.target.str(), processor));
    return code.code_version;
}

/// Only the code objects that start within the first `reach` bytes are looked at.
BundleScan::Found read_plain(BundleReader& reader, std::uint64_t reach = max_bundle_size) {
    const auto start = reader.offset();
    const auto table = read_entry_table(reader);
    rocm::Bundle bundle;
    for (const auto& entry : table.entries) {
        bundle.targets.push_back(entry.target);
        if (entry.target.is_spirv() || entry.range.offset + sizeof(Elf64_Ehdr) > reach) continue;
        reader.skip(start + entry.range.offset - reader.offset());
        bundle.code_version = std::max(bundle.code_version, checked_code_version(reader, entry));
    }
    reader.skip(start + table.bundle_size - reader.offset());
    return {.range = {start, table.bundle_size}, .bundle = std::move(bundle)};
}

struct CompressedHeader {
    unsigned version = 0;
    Unpacker::Method method = Unpacker::Method::zlib;
    std::optional<std::uint64_t> end;  ///< Version 1 does not tell.
    std::uint64_t unpacked_size = 0;
};

CompressedHeader read_compressed_header(BundleReader& reader) {
    const auto start = reader.offset();
    reader.skip(compressed_magic.size());
    CompressedHeader header{.version = reader.take<std::uint16_t>()};
    if (reader.take<std::uint16_t>() == 1) header.method = Unpacker::Method::zstd;
    const auto take_size = [&]() -> std::uint64_t {
        if (header.version < 3) return reader.take<std::uint32_t>();
        return reader.take<std::uint64_t>();
    };
    if (header.version > 1) header.end = start + std::min(take_size(), max_bundle_size);
    header.unpacked_size = take_size();
    reader.take<std::uint64_t>();  // A hash of all the unpacked bytes, which their start cannot confirm.
    if (header.end && *header.end <= reader.offset()) throw BadBundle("a compressed bundle has an impossible size");
    return header;
}

/// The first bytes of what it holds. Leaves the cursor at its end.
std::string unpack_head(BundleReader& reader, const CompressedHeader& header) {
    constexpr std::uint64_t piece = 8 << 10;
    const auto unpacker = Unpacker::of(header.method);
    std::string head;
    std::string buffer(unpacked_head_size, '\0');
    std::uint64_t unpacked = 0;
    while (head.size() < unpacked_head_size || !header.end) {
        const auto input = reader.look_at(header.end ? std::min(piece, *header.end - reader.offset()) : piece);
        const auto progress = unpacker->step(input, buffer);
        if (!progress) throw BadBundle("a bundle's compressed data is damaged");
        reader.skip(progress->consumed);
        head.append(buffer, 0, std::min(progress->produced, unpacked_head_size - head.size()));
        unpacked += progress->produced;
        if (unpacked > header.unpacked_size || (progress->is_finished && unpacked != header.unpacked_size))
            throw BadBundle("a bundle unpacks to another size than its header says");
        if (progress->is_finished) break;
        if (progress->consumed == 0 && progress->produced == 0) throw BadBundle("a compressed bundle is cut short");
    }
    if (header.end) reader.skip(*header.end - reader.offset());
    return head;
}

BundleScan::Found read_compressed(BundleReader& reader, BundleScan& scan) {
    const auto start = reader.offset();
    const auto header = read_compressed_header(reader);
    if (!header.end) scan.unpacked_whole += header.unpacked_size;
    if (!header.end && scan.unpacked_whole > max_unpacked_whole)
        throw BadBundle("bundles in CCOB 1 unpack to more than the limit of " + byte_size(max_unpacked_whole));

    const auto head = unpack_head(reader, header);
    const MemorySource source(head);
    SourceCursor cursor(source, 0, head.size());
    BundleReader inner(cursor, {});
    auto found = read_plain(inner, head.size());
    if (found.range.length > header.unpacked_size) throw BadBundle("an entry does not fit its bundle");
    found.range = {start, reader.offset() - start};
    found.bundle.compression = header.version;
    return found;
}

bool starts_compressed_bundle(std::string_view bytes) {
    if (bytes.size() < signature_size || !bytes.starts_with(compressed_magic)) return false;
    const Bytes header(bytes, "a bundle's header");
    return header.u16(4) >= 1 && header.u16(4) <= 3 && header.u16(6) <= 1;
}

}  // namespace

bool starts_bundle(std::string_view bytes) {
    return bytes.starts_with(plain_magic.substr(0, signature_size)) || starts_compressed_bundle(bytes);
}

void scan_bundles(Cursor& cursor, BundleScan& scan, const KeepBytes& keep) {
    BundleReader reader(cursor, keep);
    while (reader.skip_zeros()) {
        if (scan.bundles.size() + scan.faults.size() >= max_bundles)
            throw bad_input("more than the limit of {} offload bundles", max_bundles);
        const auto start = reader.offset();
        const std::string signature(reader.look_at(signature_size));
        try {
            if (!starts_bundle(signature)) throw BadBundle("bytes that start no bundle, or one of a newer format");
            scan.bundles.push_back(starts_compressed_bundle(signature) ? read_compressed(reader, scan)
                                                                       : read_plain(reader));
        } catch (const BadBundle& fault) {
            scan.faults.push_back({.offset = start, .what = fault.what()});
            // A caller that searches on must not find the same signature again.
            if (starts_bundle(signature) && reader.offset() == start) reader.skip(signature_size);
            return;
        }
    }
}

bool met_bundle_at(const BundleScan& scan, std::uint64_t offset) {
    const auto start_of = [](const BundleScan::Found& found) { return found.range.offset; };
    return std::ranges::count(scan.bundles, offset, start_of) != 0 ||
           std::ranges::count(scan.faults, offset, &BundleScan::Fault::offset) != 0;
}

std::vector<rocm::Bundle> bundles_within(const BundleScan& scan, FileRange range) {
    const auto is_inside = [&](std::uint64_t at) { return at >= range.offset && at - range.offset < range.length; };
    const auto corrupt = [](std::uint64_t at, std::string_view what) {
        return bad_input("the GPU code is truncated or corrupt at offset {}: {}", at, what);
    };
    for (const auto& fault : scan.faults) {
        if (is_inside(fault.offset)) throw corrupt(fault.offset, fault.what);
    }
    if (range.length != 0 && !met_bundle_at(scan, range.offset)) throw corrupt(range.offset, "no bundle starts there");
    std::vector<rocm::Bundle> bundles;
    for (const auto& [place, bundle] : scan.bundles) {
        if (!is_inside(place.offset)) continue;
        if (!is_inside(place.offset + place.length - 1)) throw corrupt(place.offset, "a bundle is cut short");
        if (!bundle.targets.empty()) rocm::merge_bundle(bundles, bundle);
    }
    return bundles;
}

}  // namespace envresolve::binary
