#include "image/layer_reader.hpp"

#include "binary/compression.hpp"
#include "image/keeping.hpp"
#include "util/bytes.hpp"
#include "util/log.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

constexpr auto layer_cache_kind = "layers";
/// Twenty times what is kept of the largest real layers.
constexpr std::uint64_t max_store_size = std::uint64_t{4} << 30;
constexpr std::uint64_t max_padding_size = 16 << 20;
/// A local tar that is larger is not hashed, which would take many times as long as all else.
constexpr std::uint64_t max_size_hashed_in_place = 64 << 20;

Layer keep_files_of(Stream& tar, std::optional<std::uint64_t> stored_size, const catalog::Catalog& catalog) {
    const auto store = std::make_shared<os::ScratchFile>();
    LayerIndex index;
    binary::for_each_tar_entry(tar, stored_size, [&](const binary::TarEntry& entry, Stream& content) {
        if (entry.kind != binary::TarEntry::Kind::file) return index.add({.header = entry});
        index.add(located(entry.path, [&] { return keep_file(entry, content, *store, catalog); }));
        if (store->size() > max_store_size)
            throw bad_input("its tables and records pass the limit of {}", byte_size(max_store_size));
    });
    read_padding(tar);
    store->append(index.bytes());
    store->append(bytes_of(std::uint64_t{index.bytes().size()}));
    store->flush();
    return {.index = std::move(index), .store = store};
}

}  // namespace

Layer layer_of_store(std::shared_ptr<const Source> store) {
    constexpr auto what = "a layer's index";
    const auto end = store->size() - sizeof(std::uint64_t);
    const auto size = Bytes(store->read(end, sizeof end, what), what).u64(0);
    return {.index = LayerIndex(store->read(end - size, size, what)), .store = std::move(store)};
}

void read_padding(Stream& tar) {
    char padding[1 << 16];
    for (std::uint64_t size = 0; const auto count = tar.read(padding); size += count) {
        if (size > max_padding_size)
            throw bad_input("more than the limit of {} follows its last member", byte_size(max_padding_size));
    }
}

std::string sha256_in_digest(std::string_view digest) {
    constexpr std::size_t digits = 64;
    auto hash = digest;
    if (!consume(hash, "sha256:") || hash.size() != digits || hash.find_first_not_of("0123456789abcdef") != hash.npos)
        throw bad_input("'{}' is not a sha256 digest", digest.substr(0, 2 * digits));
    return std::string(hash);
}

void check_digest(std::string_view expected_sha256, std::string_view actual_sha256) {
    if (expected_sha256 != actual_sha256)
        throw bad_input("its digest is sha256:{}, and should be sha256:{}", actual_sha256, expected_sha256);
}

std::optional<Layer> LayerReader::remembered(const std::string& sha256) const {
    auto store = cache_.read_bytes(layer_cache_kind, sha256);
    if (!store) return std::nullopt;
    log(LogLevel::decision, "the layer {} was read before", sha256);
    return layer_of_store(std::move(store));
}

Layer LayerReader::read(Stream& bytes, LayerBlob& blob) const {
    Layer layer;
    {
        // Fetching and hashing, decompressing, and reading the files each have a thread.
        HashedStream stored(bytes);
        const auto stored_ahead = read_ahead(stored);
        const auto inflated = binary::decompressed(*stored_ahead);
        const auto tar = read_ahead(*inflated);
        if (blob.tar_sha256.empty()) {
            layer = keep_files_of(*tar, blob.size, catalog_);
            const auto actual = stored.sha256();
            if (blob.sha256.empty()) blob.sha256 = actual;
            check_digest(blob.sha256, actual);
        } else {
            HashedStream hashed_tar(*tar);
            layer = keep_files_of(hashed_tar, blob.size, catalog_);
            check_digest(blob.tar_sha256, hashed_tar.sha256());
        }
    }
    cache_.write_bytes(layer_cache_kind, blob.identity.empty() ? blob.sha256 + blob.tar_sha256 : blob.identity,
                       *layer.store);
    return layer;
}

Layer LayerReader::read(const std::shared_ptr<const Source>& file, LayerBlob blob) const {
    const auto size = file->size();
    if (blob.size && size != blob.size)
        throw bad_input("it is truncated or corrupt: it has {} bytes, and should have {}", size, *blob.size);
    blob.size = size;
    const auto sha256 = blob.sha256 + blob.tar_sha256;
    if (!binary::starts_compressed(file->read(0, std::min<std::uint64_t>(size, binary::tar_head_size), "its start"))) {
        if (!sha256.empty() && size <= max_size_hashed_in_place) check_digest(sha256, sha256_of(*file));
        return layer_in_place(file);
    }
    if (auto layer = remembered(sha256 + blob.identity)) return *std::move(layer);
    return read(*file->stream(0, size), blob);
}

}  // namespace envresolve::image
