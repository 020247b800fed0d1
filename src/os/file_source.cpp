#include "os/file_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace envresolve::os {
namespace {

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

}  // namespace

FileSource::FileSource(const fs::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status{};
    if (!file_ || ::fstat(file_.get(), &status) != 0) throw system_failure("open");
    if (!S_ISREG(status.st_mode)) throw bad_input("not a regular file");
    size_ = static_cast<std::uint64_t>(status.st_size);
}

std::unique_ptr<Stream> FileSource::stream(std::uint64_t offset, std::uint64_t length) const {
    return std::make_unique<FileStream>(file_.get(), offset, length);
}

ScratchFile::ScratchFile() {
    const TemporaryFolder folder;
    file_ = Descriptor(::open((folder.path() / "scratch").c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file_) throw system_failure("make a temporary file");
}

void ScratchFile::append(std::string_view bytes) {
    constexpr std::size_t worth_a_write = 256 << 10;
    size_ += bytes.size();
    unwritten_ += bytes;
    if (unwritten_.size() >= worth_a_write) flush();
}

void ScratchFile::flush() {
    located("a temporary file under TMPDIR", [&] { file_.write_all(std::exchange(unwritten_, {})); });
}

std::unique_ptr<Stream> ScratchFile::stream(std::uint64_t offset, std::uint64_t length) const {
    return std::make_unique<FileStream>(file_.get(), offset, length);
}

}  // namespace envresolve::os
