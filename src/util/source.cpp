#include "util/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.hpp"

namespace envresolve {
namespace {

/// Far above the largest table of a real library or archive, and low enough that a forged size does no harm.
constexpr std::uint64_t max_table_size = 256 << 20;

class FileStream final : public Stream {
public:
    FileStream(int file, std::uint64_t offset, std::uint64_t length)
        : file_(file), at_(offset), end_(offset + length) {}

    std::size_t read(std::span<char> buffer) override {
        const auto wanted = std::min<std::uint64_t>(buffer.size(), end_ - at_);
        if (wanted == 0) return 0;
        const auto count = ::pread(file_, buffer.data(), wanted, static_cast<off_t>(at_));
        if (count < 0) throw system_failure("read");
        at_ += static_cast<std::uint64_t>(count);
        return static_cast<std::size_t>(count);
    }

private:
    int file_;
    std::uint64_t at_;
    std::uint64_t end_;
};

class MemoryStream final : public Stream {
public:
    explicit MemoryStream(std::string_view bytes) : rest_(bytes) {}

    std::size_t read(std::span<char> buffer) override {
        const auto count = rest_.copy(buffer.data(), buffer.size());
        rest_.remove_prefix(count);
        return count;
    }

private:
    std::string_view rest_;
};

}  // namespace

std::size_t Stream::read_fully(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        const auto count = read(buffer.subspan(filled));
        if (count == 0) break;
        filled += count;
    }
    return filled;
}

std::string Stream::read_all(std::uint64_t limit) {
    std::string content;
    char buffer[1 << 16];
    while (const auto count = read(buffer)) {
        if (content.size() + count > limit) throw bad_input("larger than the limit of {}", byte_size(limit));
        content.append(buffer, count);
    }
    return content;
}

void Source::require(std::uint64_t offset, std::uint64_t length, std::string_view what) const {
    if (offset > size() || length > size() - offset) {
        throw bad_input("truncated or corrupt: {} needs {} bytes at offset {}, and the file has {}", what, length,
                        offset, size());
    }
}

std::string Source::read(std::uint64_t offset, std::uint64_t length, std::string_view what) const {
    require(offset, length, what);
    if (length > max_table_size) throw bad_input("{} is larger than the limit of {}", what, byte_size(max_table_size));
    std::string bytes(length, '\0');
    if (length > 0 && stream(offset, length)->read_fully(bytes) != length) {
        throw bad_input("the file ended inside {}, at offset {}", what, offset);
    }
    return bytes;
}

FileSource::FileSource(const fs::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status{};
    if (!file_ || ::fstat(file_.get(), &status) != 0) throw system_failure("open");
    if (!S_ISREG(status.st_mode)) throw bad_input("not a regular file");
    size_ = static_cast<std::uint64_t>(status.st_size);
}

std::unique_ptr<Stream> FileSource::stream(std::uint64_t offset, std::uint64_t length) const {
    return std::make_unique<FileStream>(file_.get(), offset, length);
}

std::unique_ptr<Stream> MemorySource::stream(std::uint64_t offset, std::uint64_t length) const {
    return std::make_unique<MemoryStream>(bytes_.substr(offset, length));
}

}  // namespace envresolve
