#include "binary/compression.hpp"

#include <zstd.h>

#include "binary/inflate.hpp"
#include "util/streams.hpp"

namespace envresolve::binary {
namespace {

bool starts_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }
bool starts_zstd(std::string_view head) { return head.starts_with("\x28\xb5\x2f\xfd"); }

class ZstdStream final : public Stream {
public:
    explicit ZstdStream(std::unique_ptr<Stream> compressed) : compressed_(std::move(compressed)) {
        if (!state_) throw std::bad_alloc();
    }

    std::size_t read(std::span<char> buffer) override {
        ZSTD_outBuffer out{.dst = buffer.data(), .size = buffer.size()};
        while (out.pos == 0 && !buffer.empty()) {
            if (in_.pos == in_.size) in_ = {.src = input_.data(), .size = compressed_->read(input_)};
            if (in_.size == 0 && is_between_frames_) break;
            const auto status = ZSTD_decompressStream(state_.get(), &out, &in_);
            if (ZSTD_isError(status) != 0)
                throw bad_input("the compressed data is corrupt: {}", ZSTD_getErrorName(status));
            is_between_frames_ = status == 0;
            if (in_.size == 0 && out.pos == 0 && !is_between_frames_)
                throw bad_input("the compressed data is cut short");
        }
        return out.pos;
    }

private:
    std::unique_ptr<Stream> compressed_;
    std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> state_{ZSTD_createDStream(), ZSTD_freeDStream};
    std::string input_ = std::string(512 << 10, '\0');
    ZSTD_inBuffer in_{};
    bool is_between_frames_ = true;
};

}  // namespace

bool starts_compressed(std::string_view head) { return starts_gzip(head) || starts_zstd(head); }

bool starts_tar(std::string_view head) {
    constexpr std::size_t magic_offset = 257;
    if (head.size() < tar_head_size) return false;
    return head.substr(magic_offset).starts_with("ustar") || head.find_first_not_of('\0') == head.npos;
}

std::unique_ptr<Stream> decompressed(Stream& stream) {
    auto peeked = std::make_unique<PeekedStream>(stream, sizeof(std::uint32_t));
    if (starts_gzip(peeked->head())) return inflate_stream(std::move(peeked), Framing::gzip);
    if (starts_zstd(peeked->head())) return std::make_unique<ZstdStream>(std::move(peeked));
    return peeked;
}

}  // namespace envresolve::binary
