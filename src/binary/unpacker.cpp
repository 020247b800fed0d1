#include "binary/unpacker.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace envresolve::binary {
namespace {

class ZlibUnpacker final : public Unpacker {
public:
    ZlibUnpacker() {
        if (inflateInit(&state_) != Z_OK) throw std::bad_alloc();
    }
    ~ZlibUnpacker() override { inflateEnd(&state_); }

    std::optional<Progress> step(std::string_view input, std::span<char> output) override {
        state_.next_in = reinterpret_cast<const unsigned char*>(input.data());
        state_.avail_in = static_cast<unsigned>(input.size());
        state_.next_out = reinterpret_cast<unsigned char*>(output.data());
        state_.avail_out = static_cast<unsigned>(output.size());
        const int status = inflate(&state_, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) return std::nullopt;
        return Progress{.consumed = input.size() - state_.avail_in,
                        .produced = output.size() - state_.avail_out,
                        .is_finished = status == Z_STREAM_END};
    }

private:
    z_stream state_{};
};

class ZstdUnpacker final : public Unpacker {
public:
    ZstdUnpacker() {
        if (!state_) throw std::bad_alloc();
    }

    std::optional<Progress> step(std::string_view input, std::span<char> output) override {
        ZSTD_inBuffer in{.src = input.data(), .size = input.size()};
        ZSTD_outBuffer out{.dst = output.data(), .size = output.size()};
        const auto status = ZSTD_decompressStream(state_.get(), &out, &in);
        if (ZSTD_isError(status) != 0) return std::nullopt;
        return Progress{.consumed = in.pos, .produced = out.pos, .is_finished = status == 0};
    }

private:
    std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> state_{ZSTD_createDStream(), ZSTD_freeDStream};
};

}  // namespace

std::unique_ptr<Unpacker> Unpacker::of(Method method) {
    if (method == Method::zlib) return std::make_unique<ZlibUnpacker>();
    return std::make_unique<ZstdUnpacker>();
}

}  // namespace envresolve::binary
