#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "os/interrupts.hpp"
#include "util/error.hpp"
#include "util/path.hpp"

namespace envresolve::os {

/// An open file descriptor, closed with its owner.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }
    /// 0 at the end. Throws on failure.
    std::size_t read_some(std::span<char> buffer) const;
    /// Throws on failure.
    void write_all(std::string_view bytes) const;

private:
    int number_;
};

/// Opens /dev/null as each of stdin, stdout and stderr that is closed. Call it before anything else is opened: a file
/// that took one of their numbers would receive what is printed.
void keep_standard_streams_open();

/// The Error for errno, as "cannot `action`: reason".
Error system_failure(std::string_view action);

/// The largest file that is read whole: far above any profile, lock, matrix layer or requirements file.
inline constexpr std::uint64_t max_text_file_size = std::uint64_t{256} << 20;

/// Errors name the file.
std::string read_file(const fs::path& path, std::uint64_t limit = max_text_file_size);
std::optional<std::string> read_file_if_possible(const fs::path& path);
/// A file that a person may have typed or saved, through decode_text.
std::string read_text_file(const fs::path& path);

/// Readers see the old content or the new, never a part. Makes missing folders, follows a link and keeps the mode.
void write_atomically(const fs::path& path, std::string_view content);
/// The same, with the content that `write` gives the descriptor.
void write_atomically(const fs::path& path, const std::function<void(const Descriptor&)>& write);

/// False also when the path cannot be looked at.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
/// Text that changes whenever the file or folder does: its inode, size and both times. Empty if it is absent.
std::string identity_of(const fs::path& path);
/// The entries, sorted; none if the folder cannot be read.
std::vector<fs::path> list_folder(const fs::path& folder);

/// A private folder under TMPDIR, removed with its owner, or by an interrupt.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
    std::optional<InterruptCleanup> cleanup_;
};

}  // namespace envresolve::os
