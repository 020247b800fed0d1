#pragma once

#include "catalog/catalog.hpp"
#include "image/layer.hpp"
#include "os/cache.hpp"

namespace envresolve::image {

/// The hexadecimal part of "sha256:...". Throws for any other text, since a digest becomes a part of paths.
std::string sha256_in_digest(std::string_view digest);
/// Throws unless the two agree.
void check_digest(std::string_view expected_sha256, std::string_view actual_sha256);

/// The layer whose `store` that is, for one that was read in one pass. Such a store ends with its index and its size.
Layer layer_of_store(std::shared_ptr<const Source> store);
/// Reads what follows a tar's last member, since its hash and checksum cover that too.
void read_padding(Stream& tar);

/// What is known of a layer's bytes before they are read.
struct LayerBlob {
    std::string sha256;      ///< Of the bytes as they are stored; empty if it is not known.
    std::string tar_sha256;  ///< Of the tar in them. It is set only where the other is not.
    std::optional<std::uint64_t> size;
    std::string identity;  ///< Of its file. Where it has no hash, it is remembered by this.
};

/// Reads layers in one pass each, and remembers what it kept of them.
class LayerReader {
public:
    /// Both must outlive it.
    LayerReader(const catalog::Catalog& catalog, const os::Cache& cache) : catalog_(catalog), cache_(cache) {}

    /// One that was read before, by the hash of its bytes or of its tar.
    std::optional<Layer> remembered(const std::string& sha256) const;

    /// From a plain, gzip or zstd tar, which must have the blob's hash. If the blob has none, it is given it.
    Layer read(Stream& bytes, LayerBlob& blob) const;
    /// From a file: in place if it is a plain tar, and else from the cache or in one pass.
    Layer read(const std::shared_ptr<const Source>& file, LayerBlob blob) const;

private:
    const catalog::Catalog& catalog_;
    const os::Cache& cache_;
};

}  // namespace envresolve::image
