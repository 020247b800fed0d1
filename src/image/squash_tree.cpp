// libsquashfuse reads the tables. It trusts their offsets, so each is checked before the library is given it. The
// files' blocks are read here, side by side and with a faster inflater.
#include "image/squash_tree.hpp"

#include <fcntl.h>

#include <map>
#include <mutex>

extern "C" {
#include <squashfuse/squashfuse.h>
}

#include "binary/inflate.hpp"
#include "binary/sequential_archive.hpp"
#include "binary/zip.hpp"
#include "image/squash_blocks.hpp"
#include "os/closed_tree.hpp"
#include "os/file_source.hpp"
#include "os/shared_library.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

constexpr std::uint64_t max_blocks_in_file = 1 << 20;
constexpr std::uint64_t max_listed_bytes = 64 << 20;

const os::SharedLibrary& squashfuse() {
    static const auto library =
        located("squashfs cannot be read", [] { return must(os::SharedLibrary::open_bundled("libsquashfuse.so.0")); });
    return library;
}

#define SQUASHFUSE_CALL(name, ...)                                             \
    [] {                                                                       \
        static auto* const function = squashfuse().get<decltype(name)>(#name); \
        return function;                                                       \
    }()(__VA_ARGS__)

Error corrupt_squashfs() { return bad_input("its squashfs is truncated or corrupt"); }

void require_ok(sqfs_err status) {
    if (status != SQFS_OK) throw corrupt_squashfs();
}

sqfs_err inflate_block(void* in, std::size_t in_size, void* out, std::size_t* out_size) {
    const auto size =
        binary::inflate_zlib_block({static_cast<char*>(in), in_size}, {static_cast<char*>(out), *out_size});
    *out_size = size.value_or(0);
    return size ? SQFS_OK : SQFS_ERR;
}

using UnpackLzo = int(const void*, std::size_t, void*, std::size_t*, void*);

/// LZO's licence keeps it out of our build. Wherever squashfs images are made with it, it is installed.
UnpackLzo* system_lzo() {
    static const auto library = os::SharedLibrary::open("liblzo2.so.2");
    if (!library) throw unavailable("it is compressed with LZO, and this machine lacks liblzo2.so.2");
    return library->get<UnpackLzo>("lzo1x_decompress_safe");
}

sqfs_err unpack_lzo_block(void* in, std::size_t in_size, void* out, std::size_t* out_size) {
    return system_lzo()(in, in_size, out, out_size, nullptr) == 0 ? SQFS_OK : SQFS_ERR;
}

/// Before release 0.2, the library only lends a block from its cache.
template <class Block>
constexpr bool has_counted_references = requires(Block block) { block.refcount; };

/// The library's state for one image.
class Tables {
public:
    Tables(const fs::path& path, std::uint64_t offset) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
        if (!file_) throw os::system_failure("open");
        const auto status = SQUASHFUSE_CALL(sqfs_init, &state_, file_.get(), offset);
        if (status == SQFS_BADVERSION || status == SQFS_BADCOMP)
            throw bad_input("its squashfs has a version or a compression that is not known");
        require_ok(status);
        if (state_.sb.compression == ZLIB_COMPRESSION) state_.decompressor = inflate_block;
        if (state_.sb.compression == LZO_COMPRESSION) state_.decompressor = unpack_lzo_block;
    }
    Tables(const Tables&) = delete;
    Tables& operator=(const Tables&) = delete;
    ~Tables() { SQUASHFUSE_CALL(sqfs_destroy, &state_); }

    const squashfs_super_block& header() const { return state_.sb; }
    sqfs_decompressor decompressor() const { return state_.decompressor; }

    sqfs_inode inode(std::uint64_t id) {
        check({.block = static_cast<sqfs_off_t>((id >> 16) + header().inode_table_start), .offset = id & 0xFFFF});
        sqfs_inode found{};
        require_ok(SQUASHFUSE_CALL(sqfs_inode_get, &state_, &found, id));
        return found;
    }

    template <class Record>
    std::vector<Record> records(sqfs_md_cursor place, std::size_t count) {
        std::vector<Record> found(count);
        if (count == 0) return found;
        check(place);
        require_ok(SQUASHFUSE_CALL(sqfs_md_read, &state_, &place, found.data(), count * sizeof(Record)));
        return found;
    }

    void list(sqfs_inode folder, const std::function<void(std::string_view name, std::uint64_t id)>& visit) {
        sqfs_dir listing{};
        require_ok(SQUASHFUSE_CALL(sqfs_dir_open, &state_, &folder, &listing, 0));
        if (listing.total == 0) return;
        check(listing.cur);
        sqfs_dir_entry entry{.name = name_.data()};
        auto status = SQFS_OK;
        while (SQUASHFUSE_CALL(sqfs_dir_next, &state_, &listing, &entry, &status))
            visit({entry.name, entry.name_size}, entry.inode);
        require_ok(status);
    }

    squashfs_fragment_entry fragment(std::uint32_t number) {
        if (number >= header().fragments) throw corrupt_squashfs();
        const auto at = std::uint64_t{number} * sizeof(squashfs_fragment_entry);
        const auto block = static_cast<sqfs_off_t>(state_.frag_table.blocks[at / SQUASHFS_METADATA_SIZE]);
        return records<squashfs_fragment_entry>({.block = block, .offset = at % SQUASHFS_METADATA_SIZE}, 1).front();
    }

private:
    void check(sqfs_md_cursor place) {
        sqfs_block* block = nullptr;
        if (place.block < 0 || static_cast<std::uint64_t>(place.block) >= header().bytes_used) throw corrupt_squashfs();
        require_ok(SQUASHFUSE_CALL(sqfs_md_cache, &state_, &place.block, &block));
        const auto size = block->size;
        if constexpr (has_counted_references<sqfs_block>) SQUASHFUSE_CALL(sqfs_block_dispose, block);
        if (place.offset >= size) throw corrupt_squashfs();
    }

    os::Descriptor file_;
    sqfs state_{};
    std::string name_ = std::string((1 << 16) + 1, '\0');  ///< As long as an entry can claim its name to be.
};

class SquashTree final : public os::ClosedTree {
public:
    SquashTree(const fs::path& path, std::uint64_t offset) : tables_(path, offset) {
        const auto& header = tables_.header();
        if (header.block_size < 4096 || header.block_size > SQUASHFS_FILE_MAX_SIZE) throw corrupt_squashfs();
        if (header.compression == LZO_COMPRESSION) system_lzo();
        const auto unpack = [decompress = tables_.decompressor()](std::string& stored, std::string& bytes) {
            auto size = bytes.size();
            require_ok(decompress(stored.data(), stored.size(), bytes.data(), &size));
            bytes.resize(size);
        };
        const auto file = std::make_shared<os::FileSource>(path);
        blocks_ = std::make_shared<SquashBlocks>(
            std::make_shared<SliceSource>(file, offset, header.bytes_used, "its squashfs"), header.block_size, unpack);
        root_ = entry_of(header.root_inode);
        if (root_.status.kind != os::FileStatus::Kind::folder) throw corrupt_squashfs();
        listing_of(root_);
    }

private:
    using Listing = std::map<std::string, std::uint64_t, std::less<>>;

    Entry root() const override { return root_; }

    Entry child(const Entry& folder, std::string_view name) const override {
        const std::scoped_lock lock(mutex_);
        try {
            const auto& listing = listing_of(folder);
            const auto found = listing.find(name);
            return found != listing.end() ? entry_of(found->second) : Entry();
        } catch (const Error& error) {
            return {.status = {.kind = os::FileStatus::Kind::refused, .refusal = error.what()}};
        }
    }

    Strings children(const Entry& folder) const override {
        const std::scoped_lock lock(mutex_);
        return strings_of(listing_of(folder), [](const auto& entry) { return entry.first; });
    }

    /// A fault here is the image's, and says nothing of the file.
    std::unique_ptr<Source> content(const Entry& file) const override {
        const std::scoped_lock lock(mutex_);
        try {
            return blocks_of(file);
        } catch (const Error& error) {
            throw Error(error.what(), Error::Kind::system);
        }
    }

    std::unique_ptr<Source> blocks_of(const Entry& file) const {
        const auto inode = tables_.inode(file.number);
        const auto& data = inode.xtra.reg;
        const bool has_tail = data.frag_idx != SQUASHFS_INVALID_FRAG;
        const auto block_size = tables_.header().block_size;
        binary::check_inflated_size(data.file_size, tables_.header().bytes_used);
        if (data.file_size / block_size >= max_blocks_in_file)
            throw bad_input("it has more than the limit of {} blocks", max_blocks_in_file);
        const auto count = (data.file_size + (has_tail ? 0 : block_size - 1)) / block_size;
        std::vector<SquashBlock> pieces;
        auto place = data.start_block;
        for (const auto word : tables_.records<std::uint32_t>(inode.next, count)) {
            pieces.push_back(SquashBlock::at(place, word));
            place += pieces.back().stored_size;
        }
        if (has_tail) {
            const auto fragment = tables_.fragment(data.frag_idx);
            pieces.push_back(SquashBlock::at(fragment.start_block, fragment.size));
            pieces.back().skipped = data.frag_off;
        }
        return squashed_file(blocks_, std::move(pieces), data.file_size);
    }

    Entry entry_of(std::uint64_t id) const {
        const auto inode = tables_.inode(id);
        const auto type = inode.base.inode_type;
        Entry entry{.status = {.kind = os::FileStatus::Kind::other, .is_executable = (inode.base.mode & 0111) != 0},
                    .number = id};
        if (type == SQUASHFS_DIR_TYPE || type == SQUASHFS_LDIR_TYPE) {
            entry.status.kind = os::FileStatus::Kind::folder;
        } else if (type == SQUASHFS_REG_TYPE || type == SQUASHFS_LREG_TYPE) {
            entry.status.kind = os::FileStatus::Kind::file;
            entry.status.size = inode.xtra.reg.file_size;
        } else if (type == SQUASHFS_SYMLINK_TYPE || type == SQUASHFS_LSYMLINK_TYPE) {
            if (inode.xtra.symlink_size > max_path_size) throw corrupt_squashfs();
            const auto target = tables_.records<char>(inode.next, inode.xtra.symlink_size);
            entry.target.assign(target.begin(), target.end());
        }
        return entry;
    }

    const Listing& listing_of(const Entry& folder) const {
        if (const auto known = listings_.find(folder.number); known != listings_.end()) return known->second;
        Listing listing;
        tables_.list(tables_.inode(folder.number), [&](std::string_view name, std::uint64_t id) {
            listed_bytes_ += name.size();
            if (++listed_ > binary::max_tar_entries || listed_bytes_ > max_listed_bytes)
                throw bad_input("it has more than the limit of {} files", binary::max_tar_entries);
            if (name == "." || name == ".." || contains(name, "/"))
                throw bad_input("the member {} leads out of its folder", name);
            listing.emplace(name, id);
        });
        return listings_[folder.number] = std::move(listing);
    }

    mutable std::mutex mutex_;  ///< For the tables and the listings.
    mutable Tables tables_;
    mutable std::map<std::uint64_t, Listing> listings_;
    mutable std::uint64_t listed_ = 0;
    mutable std::uint64_t listed_bytes_ = 0;
    std::shared_ptr<const SquashBlocks> blocks_;
    Entry root_;
};

}  // namespace

std::unique_ptr<os::FileTree> open_squashfs(const fs::path& file, std::uint64_t offset) {
    return std::make_unique<SquashTree>(file, offset);
}

}  // namespace envresolve::image
