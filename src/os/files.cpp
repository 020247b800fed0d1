#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "os/variables.hpp"
#include "util/encoding.hpp"
#include "util/text.hpp"

namespace envresolve::os {

Descriptor::~Descriptor() {
    if (number_ >= 0) ::close(number_);
}

std::size_t Descriptor::read_some(std::span<char> buffer) const {
    while (true) {
        const auto count = ::read(number_, buffer.data(), buffer.size());
        if (count >= 0) return static_cast<std::size_t>(count);
        if (errno != EINTR) throw system_failure("read");
    }
}

void Descriptor::write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
        const auto count = ::write(number_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) throw system_failure("write");
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void keep_standard_streams_open() {
    for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(number, F_GETFD) >= 0) continue;
        // open takes the lowest free number, which is this one. A bare container may have no /dev.
        if (::open("/dev/null", O_RDWR) < 0) ::open("/", O_RDONLY);
    }
}

Error system_failure(std::string_view action) {
    return Error(fmt::format("cannot {}: {}", action, std::strerror(errno)), Error::Kind::system);
}

std::string read_file(const fs::path& path, std::uint64_t limit) {
    return located(path.native(), [&] {
        const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
        if (!file) throw system_failure("open");
        std::string content;
        char buffer[1 << 16];
        while (const auto count = file.read_some(buffer)) {
            if (content.size() + count > limit) throw bad_input("larger than the limit of {}", byte_size(limit));
            content.append(buffer, count);
        }
        return content;
    });
}

std::optional<std::string> read_file_if_possible(const fs::path& path) {
    // Absence is the common case, and a first exception costs more than a look.
    if (::access(path.c_str(), R_OK) != 0) return std::nullopt;
    try {
        return read_file(path);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string read_text_file(const fs::path& path) {
    const auto bytes = read_file(path);
    return located(path.native(), [&] { return decode_text(bytes); });
}

void write_atomically(const fs::path& path, std::string_view content) {
    write_atomically(path, [&](const Descriptor& file) { file.write_all(content); });
}

void write_atomically(const fs::path& path, const std::function<void(const Descriptor&)>& write) {
    located(path.native(), [&] {
        struct stat old{};
        const bool exists = ::stat(path.c_str(), &old) == 0;
        if (exists && !S_ISREG(old.st_mode)) {  // A pipe or a device, such as /dev/stdout, must not be replaced.
            const Descriptor stream(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
            if (!stream) throw system_failure("write");
            return write(stream);
        }
        std::error_code ignored;
        const fs::path target = exists ? fs::canonical(path, ignored) : path;
        fs::create_directories(target.parent_path(), ignored);
        // A process id would not do: hosts that share a folder share ids.
        const auto draft = fmt::format("{}.{:08x}.tmp", target.native(), std::random_device()());
        const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (!file) throw system_failure("write");
        const InterruptCleanup cleanup(draft);
        try {
            if (exists) ::fchmod(file.get(), old.st_mode & 07777);
            write(file);
            // NFS reports a full disk only when the data is flushed.
            if (::fdatasync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
                throw system_failure("write");
            }
        } catch (const Error&) {
            ::unlink(draft.c_str());
            throw;
        }
    });
}

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

std::string identity_of(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return {};
    // Not the device, whose number differs between the hosts that mount one file system.
    return fmt::format("{}:{}:{}.{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::vector<fs::path> list_folder(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code fault;
    for (fs::directory_iterator entry(folder, fault), end; !fault && entry != end; entry.increment(fault)) {
        entries.push_back(entry->path());
    }
    std::ranges::sort(entries);
    return entries;
}

TemporaryFolder::TemporaryFolder() {
    auto pattern = variable("TMPDIR").value_or("/tmp") + "/envresolve-XXXXXX";
    const BlockedInterrupts blocked;
    if (::mkdtemp(pattern.data()) == nullptr) throw system_failure("make the folder " + pattern);
    path_ = pattern;
    cleanup_.emplace(pattern);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace envresolve::os
