#pragma once

#include "os/files.hpp"
#include "util/source.hpp"

namespace envresolve::os {

class FileSource final : public Source {
public:
    /// Refuses all but regular files, so that a pipe or a device cannot block us.
    explicit FileSource(const fs::path& path);
    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override;

private:
    Descriptor file_;
    std::uint64_t size_ = 0;
};

/// A file under TMPDIR that has no name, and so goes with its owner however the program ends.
class ScratchFile final : public Source {
public:
    ScratchFile();
    void append(std::string_view bytes);
    /// Call it before what was appended is read.
    void flush();

    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override;

private:
    Descriptor file_;
    std::uint64_t size_ = 0;
    std::string unwritten_;
};

}  // namespace envresolve::os
