#pragma once

#include "image/layer_reader.hpp"
#include "os/file_tree.hpp"

namespace envresolve::image {

/// The members of an image's archive, by their paths in it.
class ArchiveMembers {
public:
    virtual ~ArchiveMembers() = default;
    /// None if there is no such member.
    virtual std::optional<std::string> document(const std::string& path) const = 0;
    virtual Layer layer(const std::string& path, const LayerBlob& blob) const = 0;
};

using SharedMembers = std::shared_ptr<const ArchiveMembers>;

/// The hash that a member's path gives; empty if it gives none.
std::string sha256_in_path(std::string_view path);

/// Of a folder or a plain tar, in which any member can be read at any time.
SharedMembers members_of_tree(std::shared_ptr<const os::FileTree> files, const LayerReader& reader);

/// Of a tar that can be read only from its start, with the manifest most often last. Every layer is read as it comes.
/// The stream is not started if the archive of that `identity` was read before.
SharedMembers members_of_stream(const std::function<std::unique_ptr<Stream>()>& start,
                                std::optional<std::uint64_t> size, const std::string& identity,
                                const LayerReader& reader, const os::Cache& cache);

}  // namespace envresolve::image
