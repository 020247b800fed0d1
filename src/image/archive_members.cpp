#include "image/archive_members.hpp"

#include "binary/compression.hpp"
#include "image/layered_tree.hpp"
#include "image/manifest.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

constexpr auto archive_cache_kind = "archives";
constexpr std::size_t max_listing_size = 32 << 20;
constexpr std::size_t max_members = 2000;

class TreeMembers final : public ArchiveMembers {
public:
    TreeMembers(std::shared_ptr<const os::FileTree> files, const LayerReader& reader)
        : files_(std::move(files)), reader_(reader) {}

    std::optional<std::string> document(const std::string& path) const override {
        if (files_->checked_status("/" + path).size > max_manifest_size)
            throw bad_input("{} is larger than the limit of {}", path, byte_size(max_manifest_size));
        return files_->read("/" + path);
    }

    Layer layer(const std::string& path, const LayerBlob& blob) const override {
        if (files_->status("/" + path).is_absent()) throw bad_input("its member {} is missing", path);
        return reader_.read(files_->open("/" + path), blob);
    }

private:
    std::shared_ptr<const os::FileTree> files_;
    LayerReader reader_;
};

class StreamedMembers final : public ArchiveMembers {
public:
    explicit StreamedMembers(const LayerReader& reader) : reader_(reader) {}

    /// False if any of its layers is no longer remembered.
    bool recall(const Json& listing) {
        for (const auto& member : listing) {
            const auto sha256 = text_field(member, "sha256");
            if (!sha256.empty() && !recall_layer(sha256)) return false;
        }
        listing_ = listing;
        return true;
    }

    void add(const binary::TarEntry& entry, Stream& content) {
        const auto path = plain_path(entry.path);
        Json member;
        if (entry.kind == binary::TarEntry::Kind::link) {
            member["same_as"] = (fs::path(path).parent_path() / entry.target).lexically_normal().native();
        } else if (entry.kind == binary::TarEntry::Kind::hard_link) {
            member["same_as"] = plain_path(entry.target);
        } else if (entry.kind == binary::TarEntry::Kind::file) {
            member = located(path, [&] { return read_member(path, entry.size, content); });
        }
        if (member.is_null()) return;
        listed_size_ += path.size() + dump_json(member, -1).size();
        if (listed_size_ > max_listing_size || listing_.size() == max_members)
            throw bad_input("it has more members than an image's archive could have");
        listing_[path] = std::move(member);
    }

    const Json& listing() const { return listing_; }

    std::optional<std::string> document(const std::string& path) const override {
        const auto& found = member(path);
        if (!found.contains("text")) return std::nullopt;
        return text_field(found, "text");
    }

    Layer layer(const std::string& path, const LayerBlob& blob) const override {
        const auto& found = member(path);
        const auto sha256 = text_field(found, "sha256");
        if (sha256.empty()) throw bad_input("its member {} is missing, or is no tar", path);
        if (!blob.sha256.empty()) check_digest(blob.sha256, sha256);
        return layer_of_store(stores_.at(sha256));
    }

private:
    const Json& member(const std::string& path) const {
        const auto& found = object_field(listing_, plain_path(path));
        return found.contains("same_as") ? object_field(listing_, text_field(found, "same_as")) : found;
    }

    bool recall_layer(const std::string& sha256) {
        if (const auto layer = reader_.remembered(sha256)) stores_[sha256] = layer->store;
        return stores_.contains(sha256);
    }

    /// Null if it is neither a layer nor a document.
    Json read_member(const std::string& path, std::uint64_t size, Stream& content) {
        PeekedStream bytes(content, binary::tar_head_size);
        if (!binary::starts_tar(bytes.head()) && !binary::starts_compressed(bytes.head())) {
            if (size > max_manifest_size) return {};
            return {{"text", bytes.read_all(max_manifest_size)}};
        }
        if (stores_.size() > max_layers) throw bad_input("more than the limit of {} layers", max_layers);
        LayerBlob blob{.sha256 = sha256_in_path(path), .size = size};
        if (!recall_layer(blob.sha256)) {
            const auto layer = reader_.read(bytes, blob);
            stores_[blob.sha256] = layer.store;
        }
        return {{"sha256", blob.sha256}};
    }

    LayerReader reader_;
    Json listing_ = Json::object();  ///< By path, each member's text, its hash as a layer, or another member's path.
    std::size_t listed_size_ = 0;
    std::map<std::string, std::shared_ptr<const Source>> stores_;
};

}  // namespace

std::string sha256_in_path(std::string_view path) {
    consume(path, "./");
    return consume(path, "blobs/sha256/") ? sha256_in_digest("sha256:" + std::string(path)) : "";
}

SharedMembers members_of_tree(std::shared_ptr<const os::FileTree> files, const LayerReader& reader) {
    return std::make_shared<TreeMembers>(std::move(files), reader);
}

SharedMembers members_of_stream(const std::function<std::unique_ptr<Stream>()>& start,
                                std::optional<std::uint64_t> size, const std::string& identity,
                                const LayerReader& reader, const os::Cache& cache) {
    auto members = std::make_shared<StreamedMembers>(reader);
    if (const auto listing = cache.read(archive_cache_kind, identity); listing && members->recall(*listing))
        return members;
    const auto stored = start();
    const auto inflated = binary::decompressed(*stored);
    const auto tar = read_ahead(*inflated);
    binary::for_each_tar_entry(*tar, size, std::bind_front(&StreamedMembers::add, members.get()));
    read_padding(*tar);
    cache.write(archive_cache_kind, identity, members->listing());
    return members;
}

}  // namespace envresolve::image
