#include "binary/sequential_archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "binary/zip.hpp"

namespace envresolve {
namespace {

class Reader final : public Stream {
public:
    explicit Reader(Stream& input) : input_(input), archive_(archive_read_new(), archive_read_free) {
        archive_read_support_filter_bzip2(archive_.get());
        archive_read_support_filter_gzip(archive_.get());
        archive_read_support_filter_zstd(archive_.get());
        archive_read_support_format_tar(archive_.get());
        archive_read_support_format_zip_streamable(archive_.get());
        check(archive_read_open(archive_.get(), this, nullptr, pull, nullptr));
    }

    /// Null at the end.
    archive_entry* next() {
        archive_entry* entry = nullptr;
        if (check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF) return nullptr;
        if (++members_ > max_archive_members) throw bad_input("more than the limit of {} members", max_archive_members);
        return entry;
    }

    std::size_t read(std::span<char> buffer) override {
        const auto count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
        if (count < 0) check(ARCHIVE_FATAL);
        inflated_ += static_cast<std::uint64_t>(count);
        check_inflated_size(inflated_, stored_);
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

    int check(int status) const {
        if (failure_) std::rethrow_exception(failure_);
        if (status >= ARCHIVE_WARN) return status;
        const char* reason = archive_error_string(archive_.get());
        throw bad_input("the archive is truncated or corrupt: {}", reason != nullptr ? reason : "it cannot be read");
    }

    Stream& input_;
    std::string buffer_ = std::string(256 << 10, '\0');
    std::exception_ptr failure_;
    std::uint64_t members_ = 0;
    std::uint64_t stored_ = 0;
    std::uint64_t inflated_ = 0;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_;
};

}  // namespace

void for_each_member(Stream& archive, const VisitMember& visit) {
    Reader reader(archive);
    std::string rest(256 << 10, '\0');
    while (auto* entry = reader.next()) {
        const char* name = archive_entry_pathname(entry);
        if (name != nullptr && archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr) {
            const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
            visit(name, archive_entry_size_is_set(entry) != 0 ? std::optional(size) : std::nullopt, reader);
        }
        // Read rather than skipped, so that what is inflated counts against the limit.
        while (reader.read(rest) != 0) {
        }
    }
}

}  // namespace envresolve
