#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace envresolve::binary {

/// Unpacks one zlib stream or zstd frame that lies among other bytes, and so tells exactly what it has used.
class Unpacker {
public:
    enum class Method { zlib, zstd };
    struct Progress {
        std::size_t consumed = 0;
        std::size_t produced = 0;
        bool is_finished = false;
    };

    static std::unique_ptr<Unpacker> of(Method method);
    Unpacker() = default;
    Unpacker(const Unpacker&) = delete;
    Unpacker& operator=(const Unpacker&) = delete;
    virtual ~Unpacker() = default;

    /// None if the data is corrupt.
    virtual std::optional<Progress> step(std::string_view input, std::span<char> output) = 0;
};

}  // namespace envresolve::binary
