#include "binary/inflate.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "os/shared_library.hpp"

namespace envresolve::binary {
namespace {

constexpr std::size_t input_size = 128 << 10;

struct Isal {
    decltype(&isal_inflate_init) start = nullptr;
    decltype(&isal_inflate_reset) restart = nullptr;
    decltype(&isal_inflate) inflate = nullptr;
    decltype(&isal_inflate_stateless) inflate_at_once = nullptr;
    decltype(&crc32_gzip_refl) crc = nullptr;
};

/// Null functions if the library is absent.
const Isal& isal() {
    static const Isal functions = []() -> Isal {
        const auto library = os::SharedLibrary::open_bundled("libisal.so.2");
        if (!library) return {};
        return {library->get<decltype(isal_inflate_init)>("isal_inflate_init"),
                library->get<decltype(isal_inflate_reset)>("isal_inflate_reset"),
                library->get<decltype(isal_inflate)>("isal_inflate"),
                library->get<decltype(isal_inflate_stateless)>("isal_inflate_stateless"),
                library->get<decltype(crc32_gzip_refl)>("crc32_gzip_refl")};
    }();
    return functions;
}

/// Feeds an engine, whose `State` has the fields that ISA-L and zlib share.
template <class State>
class Inflater : public Stream {
public:
    Inflater(std::unique_ptr<Stream> deflated, Framing framing) : deflated_(std::move(deflated)), framing_(framing) {}

    std::size_t read(std::span<char> buffer) override {
        const auto room = static_cast<unsigned>(std::min<std::size_t>(buffer.size(), 1 << 30));
        state_.next_out = reinterpret_cast<unsigned char*>(buffer.data());
        state_.avail_out = room;
        while (state_.avail_out == room && room != 0 && !finished_) {
            const bool starved = !has_input();
            finished_ = step();
            if (starved && !finished_ && state_.avail_out == room) throw bad_input("the compressed data is cut short");
            // A gzip file may have any number of members.
            if (finished_ && framing_ == Framing::gzip && has_input()) {
                restart();
                finished_ = false;
            }
        }
        return room - state_.avail_out;
    }

protected:
    /// True at the end of the data.
    virtual bool step() = 0;
    virtual void restart() = 0;
    State state_{};

private:
    bool has_input() {
        if (state_.avail_in == 0) {
            state_.next_in = reinterpret_cast<unsigned char*>(input_);
            state_.avail_in = static_cast<unsigned>(deflated_->read(input_));
        }
        return state_.avail_in != 0;
    }

    std::unique_ptr<Stream> deflated_;
    Framing framing_;
    char input_[input_size];
    bool finished_ = false;
};

class IsalInflater final : public Inflater<inflate_state> {
public:
    IsalInflater(std::unique_ptr<Stream> deflated, Framing framing) : Inflater(std::move(deflated), framing) {
        isal().start(&state_);
        if (framing == Framing::gzip) state_.crc_flag = ISAL_GZIP;
    }

private:
    void restart() override {
        isal().restart(&state_);
        state_.crc_flag = ISAL_GZIP;
    }

    bool step() override {
        if (isal().inflate(&state_) != ISAL_DECOMP_OK) throw bad_input("the compressed data is corrupt");
        return state_.block_state == ISAL_BLOCK_FINISH;
    }
};

class ZlibInflater final : public Inflater<z_stream> {
public:
    ZlibInflater(std::unique_ptr<Stream> deflated, Framing framing) : Inflater(std::move(deflated), framing) {
        constexpr int gzip_bits = MAX_WBITS + 16;
        if (inflateInit2(&state_, framing == Framing::gzip ? gzip_bits : -MAX_WBITS) != Z_OK) throw std::bad_alloc();
    }
    ~ZlibInflater() override { inflateEnd(&state_); }

private:
    void restart() override { inflateReset(&state_); }

    bool step() override {
        const int status = inflate(&state_, Z_NO_FLUSH);
        if (status < 0 && status != Z_BUF_ERROR) throw bad_input("the compressed data is corrupt");
        return status == Z_STREAM_END;
    }
};

class CheckedStream final : public Stream {
public:
    CheckedStream(std::unique_ptr<Stream> stream, std::uint64_t size, std::uint32_t crc)
        : stream_(std::move(stream)), left_(size), expected_(crc) {}

    std::size_t read(std::span<char> buffer) override {
        const auto count = stream_->read(buffer);
        if (count > left_) throw bad_input("corrupt: it inflates to more than the archive says");
        left_ -= count;
        const auto* bytes = reinterpret_cast<const unsigned char*>(buffer.data());
        crc_ = isal().crc != nullptr ? isal().crc(crc_, bytes, count)
                                     : static_cast<std::uint32_t>(crc32_z(crc_, bytes, count));
        if (count == 0 && (left_ != 0 || crc_ != expected_)) throw bad_input("corrupt: its checksum is wrong");
        return count;
    }

private:
    std::unique_ptr<Stream> stream_;
    std::uint64_t left_;
    std::uint32_t expected_;
    std::uint32_t crc_ = 0;
};

}  // namespace

std::unique_ptr<Stream> inflate_with_zlib(std::unique_ptr<Stream> deflated, Framing framing) {
    return std::make_unique<ZlibInflater>(std::move(deflated), framing);
}

std::unique_ptr<Stream> inflate_stream(std::unique_ptr<Stream> deflated, Framing framing) {
    if (isal().inflate == nullptr) return inflate_with_zlib(std::move(deflated), framing);
    return std::make_unique<IsalInflater>(std::move(deflated), framing);
}

std::optional<std::size_t> inflate_zlib_block(std::span<char> block, std::span<char> room) {
    auto* const in = reinterpret_cast<unsigned char*>(block.data());
    auto* const out = reinterpret_cast<unsigned char*>(room.data());
    if (isal().inflate == nullptr) {
        uLongf size = room.size();
        if (uncompress(out, &size, in, block.size()) != Z_OK) return std::nullopt;
        return size;
    }
    const auto state = std::make_unique_for_overwrite<inflate_state>();
    isal().start(state.get());
    state->crc_flag = ISAL_ZLIB;
    state->next_in = in;
    state->avail_in = static_cast<unsigned>(block.size());
    state->next_out = out;
    state->avail_out = static_cast<unsigned>(room.size());
    if (isal().inflate_at_once(state.get()) != ISAL_DECOMP_OK) return std::nullopt;
    return state->total_out;
}

std::unique_ptr<Stream> checked_stream(std::unique_ptr<Stream> stream, std::uint64_t size, std::uint32_t crc) {
    return std::make_unique<CheckedStream>(std::move(stream), size, crc);
}

}  // namespace envresolve::binary
