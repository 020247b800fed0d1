#include "os/file_tree.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <cerrno>
#include <deque>

#include "os/file_source.hpp"

namespace envresolve::os {
namespace {

bool means_absence(int error) { return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG; }

FileStatus::Kind kind_of_mode(mode_t mode) {
    if (S_ISREG(mode)) return FileStatus::Kind::file;
    if (S_ISDIR(mode)) return FileStatus::Kind::folder;
    return FileStatus::Kind::other;
}

class LocalTree final : public FileTree {
public:
    FileStatus status(const fs::path& path) const override {
        struct stat found{};
        if (::stat(path.c_str(), &found) != 0) {
            if (means_absence(errno)) return {};
            return {.kind = FileStatus::Kind::refused, .refusal = system_failure("open").what()};
        }
        const auto changed =
            std::chrono::seconds(found.st_ctim.tv_sec) + std::chrono::nanoseconds(found.st_ctim.tv_nsec);
        // Not the device, whose number differs between the hosts that mount one file system.
        auto identity = fmt::format("{}:{}:{}.{}:{}", found.st_ino, found.st_size, found.st_mtim.tv_sec,
                                    found.st_mtim.tv_nsec, changed.count());
        return {.kind = kind_of_mode(found.st_mode),
                .size = static_cast<std::uint64_t>(found.st_size),
                .is_executable = (found.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0,
                .changed = std::chrono::system_clock::time_point(changed),
                .identity = std::move(identity)};
    }

    std::optional<fs::path> link_target(const fs::path& path) const override {
        std::error_code fault;
        auto target = fs::read_symlink(path, fault);
        if (fault) return std::nullopt;
        return target;
    }

    Strings names_in(const fs::path& folder) const override {
        const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
        if (!listing && means_absence(errno)) return {};
        if (!listing) throw system_failure("list").at(folder.native());
        Strings names;
        while (true) {
            errno = 0;
            const auto* entry = ::readdir(listing.get());
            if (entry == nullptr) break;
            const std::string_view name = entry->d_name;
            if (name != "." && name != "..") names.emplace_back(name);
        }
        if (errno != 0) throw system_failure("list").at(folder.native());
        std::ranges::sort(names);
        return names;
    }

    std::unique_ptr<Source> open(const fs::path& path) const override { return std::make_unique<FileSource>(path); }
};

}  // namespace

bool FileTree::exists(const fs::path& path) const {
    const auto found = status(path);
    return !found.is_absent() && !found.is_refused();
}

FileStatus FileTree::checked_status(const fs::path& path) const {
    auto found = status(path);
    if (found.is_refused()) throw Error(found.refusal, Error::Kind::system).at(path.native());
    return found;
}

std::optional<std::string> FileTree::read(const fs::path& path) const {
    if (checked_status(path).kind != FileStatus::Kind::file) return std::nullopt;
    return located(path.native(), [&] {
        const auto source = open(path);
        if (source->size() > max_text_file_size) {
            throw bad_input("larger than the limit of {}", byte_size(max_text_file_size));
        }
        std::string content(source->size(), '\0');
        content.resize(source->stream(0, content.size())->read_fully(content));
        return content;
    });
}

fs::path FileTree::real_path(const fs::path& path) const {
    fs::path real = "/";
    std::deque<fs::path> ahead(path.begin(), path.end());
    int links = 0;
    while (!ahead.empty()) {
        const auto part = std::move(ahead.front());
        ahead.pop_front();
        if (part.empty() || part == ".") continue;
        if (part == "..") {
            real = real.parent_path();
            continue;
        }
        real /= part;
        const auto target = link_target(real);
        if (!target || ++links > max_links_in_path) continue;
        real = real.parent_path();
        ahead.insert(ahead.begin(), target->begin(), target->end());
    }
    return real;
}

const FileTree& local_files() {
    static const LocalTree tree;
    return tree;
}

}  // namespace envresolve::os
