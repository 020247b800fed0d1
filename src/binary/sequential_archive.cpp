#include "binary/sequential_archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "binary/zip.hpp"
#include "util/text.hpp"

namespace envresolve::binary {
namespace {

/// libarchive converts names to the thread's locale, and drops a zip's that the "C" locale cannot spell.
class Utf8Names {
public:
    Utf8Names() {
        static const locale_t utf8 = [] {
            auto* const found = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
            return found != nullptr ? found : ::newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
        }();
        before_ = ::uselocale(utf8);
    }
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;
    ~Utf8Names() { ::uselocale(before_); }

private:
    locale_t before_;
};

/// Reads a source in small pieces, and passes over what need not be read.
class SkippingStream final : public Stream {
public:
    explicit SkippingStream(const Source& source) : source_(source) {}

    std::size_t read(std::span<char> buffer) override {
        constexpr std::uint64_t piece = 8 << 10;
        const auto count = source_.stream(at_, std::min(piece, source_.size() - at_))->read(buffer);
        at_ += count;
        return count;
    }

    std::uint64_t skip(std::uint64_t count) {
        count = std::min(count, source_.size() - at_);
        at_ += count;
        return count;
    }

private:
    const Source& source_;
    std::uint64_t at_ = 0;
};

class Reader final : public Stream {
public:
    enum class Format { any_archive, plain_tar };

    Reader(Stream& input, std::optional<std::uint64_t> size, Format format, SkippingStream* skipping = nullptr)
        : input_(input), skipping_(skipping), size_(size), archive_(archive_read_new(), archive_read_free) {
        archive_read_support_format_tar(archive_.get());
        if (format == Format::any_archive) {
            archive_read_support_filter_bzip2(archive_.get());
            archive_read_support_filter_gzip(archive_.get());
            archive_read_support_filter_zstd(archive_.get());
            archive_read_support_format_zip_streamable(archive_.get());
        } else {
            archive_read_support_format_empty(archive_.get());
            max_members_ = max_tar_entries;
        }
        check(archive_read_open2(archive_.get(), this, nullptr, pull, skipping != nullptr ? skip : nullptr, nullptr));
    }

    /// How much of the archive, as inflated, lies before what comes next.
    std::uint64_t position() const { return static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), 0)); }

    /// Reads rather than skips the rest of a member, so that what is inflated counts against the limit.
    void finish_member() {
        while (read(rest_) != 0) {
        }
    }

    /// Null at the end.
    archive_entry* next() {
        archive_entry* entry = nullptr;
        if (check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF) return nullptr;
        if (++members_ > max_members_) throw bad_input("more than the limit of {} members", max_members_);
        if (skipping_ != nullptr) return entry;
        const auto coming = std::min(static_cast<std::uint64_t>(archive_entry_size(entry)), max_inflated_size + 1);
        check_inflated_size(inflated_ + coming, size_.value_or(max_inflated_size));
        // Long names and other headers inflate too.
        check_inflated_size(position(), size_.value_or(stored_));
        return entry;
    }

    std::size_t read(std::span<char> buffer) override {
        const auto count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
        if (count < 0) check(ARCHIVE_FATAL);
        inflated_ += static_cast<std::uint64_t>(count);
        check_inflated_size(inflated_, size_.value_or(stored_));
        return static_cast<std::size_t>(count);
    }

private:
    static la_ssize_t pull(archive* /*unused*/, void* self, const void** bytes) {
        auto& reader = *static_cast<Reader*>(self);
        try {
            const auto count = reader.input_.read(reader.buffer_);
            reader.stored_ += count;
            *bytes = reader.buffer_.data();
            return static_cast<la_ssize_t>(count);
        } catch (...) {
            reader.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    static la_int64_t skip(archive* /*unused*/, void* self, la_int64_t count) {
        return static_cast<la_int64_t>(static_cast<Reader*>(self)->skipping_->skip(static_cast<std::uint64_t>(count)));
    }

    int check(int status) const {
        if (failure_) std::rethrow_exception(failure_);
        if (status >= ARCHIVE_WARN) return status;
        const char* reason = archive_error_string(archive_.get());
        throw bad_input("the archive is truncated or corrupt: {}", reason != nullptr ? reason : "it cannot be read");
    }

    Stream& input_;
    SkippingStream* skipping_;  ///< The same input, if it can skip.
    std::optional<std::uint64_t> size_;
    std::string buffer_ = std::string(256 << 10, '\0');
    std::string rest_ = std::string(256 << 10, '\0');
    std::exception_ptr failure_;
    std::uint64_t max_members_ = max_archive_members;
    std::uint64_t members_ = 0;
    std::uint64_t stored_ = 0;
    std::uint64_t inflated_ = 0;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_;
};

std::string_view name_of_member(archive_entry* entry) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr) throw bad_input("a member's name cannot be decoded");
    return name;
}

TarEntry tar_entry_of(archive_entry* entry) {
    TarEntry described{.path = name_of_member(entry), .is_executable = (archive_entry_perm(entry) & 0111) != 0};
    if (const char* other_name = archive_entry_hardlink(entry)) {
        described.kind = TarEntry::Kind::hard_link;
        described.target = other_name;
    } else if (const char* target = archive_entry_symlink(entry)) {
        described.kind = TarEntry::Kind::link;
        described.target = target;
    } else if (archive_entry_filetype(entry) == AE_IFDIR) {
        described.kind = TarEntry::Kind::folder;
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
        described.kind = TarEntry::Kind::file;
        described.size = static_cast<std::uint64_t>(archive_entry_size(entry));
    }
    return described;
}

}  // namespace

void for_each_member(Stream& archive, const VisitMember& visit, std::optional<std::uint64_t> size) {
    const Utf8Names names;
    Reader reader(archive, size, Reader::Format::any_archive);
    while (auto* entry = reader.next()) {
        const auto name = name_of_member(entry);
        if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr) {
            const auto length = static_cast<std::uint64_t>(archive_entry_size(entry));
            visit(replace_all(name, "\n", "\\n"),
                  archive_entry_size_is_set(entry) != 0 ? std::optional(length) : std::nullopt, reader);
        }
        reader.finish_member();
    }
}

void for_each_tar_entry(Stream& tar, std::optional<std::uint64_t> stored_size,
                        const std::function<void(const TarEntry&, Stream&)>& visit) {
    const Utf8Names names;
    Reader reader(tar, stored_size, Reader::Format::plain_tar);
    while (auto* entry = reader.next()) {
        visit(tar_entry_of(entry), reader);
        reader.finish_member();
    }
}

void list_tar(const Source& tar, const std::function<void(const TarEntry&, std::optional<std::uint64_t>)>& visit) {
    const Utf8Names names;
    SkippingStream input(tar);
    Reader reader(input, tar.size(), Reader::Format::plain_tar, &input);
    while (auto* entry = reader.next()) {
        const bool is_in_one_piece = archive_entry_sparse_count(entry) == 0;
        visit(tar_entry_of(entry), is_in_one_piece ? std::optional(reader.position()) : std::nullopt);
    }
}

}  // namespace envresolve::binary
