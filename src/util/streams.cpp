#include "util/streams.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace envresolve::inline util {
namespace {

class ReadAhead final : public Stream {
public:
    explicit ReadAhead(Stream& stream) : stream_(stream), reader_([this] { fill_chunks(); }) {}

    ~ReadAhead() override {
        const std::scoped_lock lock(mutex_);
        is_abandoned_ = true;
        changed_.notify_all();
    }

    std::size_t read(std::span<char> buffer) override {
        if (rest_.empty() && !take_chunk()) return 0;
        const auto count = rest_.copy(buffer.data(), buffer.size());
        rest_.remove_prefix(count);
        return count;
    }

private:
    static constexpr std::size_t chunk_size = 512 << 10;

    /// It gives the last one back.
    bool take_chunk() {
        std::unique_lock lock(mutex_);
        given_back_ = taken_;
        changed_.notify_all();
        changed_.wait(lock, [&] { return filled_ > taken_ || has_ended_; });
        if (filled_ == taken_) {
            if (failure_) std::rethrow_exception(failure_);
            return false;
        }
        rest_ = chunks_.at(taken_++ % chunks_.size());
        return true;
    }

    void fill_chunks() {
        std::unique_lock lock(mutex_);
        while (!has_ended_) {
            changed_.wait(lock, [&] { return filled_ - given_back_ < chunks_.size() || is_abandoned_; });
            if (is_abandoned_) return;
            auto& chunk = chunks_.at(filled_ % chunks_.size());
            lock.unlock();
            fill(chunk);
            lock.lock();
            has_ended_ = chunk.size() < chunk_size;
            if (!chunk.empty()) ++filled_;
            changed_.notify_all();
        }
    }

    void fill(std::string& chunk) {
        try {
            chunk.resize(chunk_size);
            chunk.resize(stream_.read_fully(chunk));
        } catch (...) {
            failure_ = std::current_exception();
            chunk.clear();
        }
    }

    Stream& stream_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::array<std::string, 8> chunks_;
    std::size_t filled_ = 0;
    std::size_t taken_ = 0;
    std::size_t given_back_ = 0;
    bool has_ended_ = false;
    bool is_abandoned_ = false;
    std::exception_ptr failure_;
    std::string_view rest_;
    std::jthread reader_;  ///< Last, so that it starts when all else is ready, and is joined first.
};

class PieceStream final : public Stream {
public:
    PieceStream(std::uint64_t offset, std::uint64_t length, ReadPiece read_piece)
        : at_(offset), end_(offset + length), read_piece_(std::move(read_piece)) {}

    std::size_t read(std::span<char> buffer) override {
        buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), end_ - at_));
        const auto count = buffer.empty() ? 0 : read_piece_(at_, buffer);
        at_ += count;
        return count;
    }

private:
    std::uint64_t at_;
    std::uint64_t end_;
    ReadPiece read_piece_;
};

}  // namespace

std::unique_ptr<Stream> stream_of_pieces(std::uint64_t offset, std::uint64_t length, ReadPiece read_piece) {
    return std::make_unique<PieceStream>(offset, length, std::move(read_piece));
}

SliceSource::SliceSource(std::shared_ptr<const Source> whole, std::uint64_t offset, std::uint64_t size,
                         std::string_view what)
    : whole_(std::move(whole)), offset_(offset), size_(size) {
    whole_->require(offset, size, what);
}

std::unique_ptr<Stream> SliceSource::stream(std::uint64_t offset, std::uint64_t length) const {
    return whole_->stream(offset_ + offset, length);
}

PeekedStream::PeekedStream(Stream& stream, std::size_t count) : rest_(stream), head_(count, '\0') {
    head_.resize(stream.read_fully(head_));
}

std::size_t PeekedStream::read(std::span<char> buffer) {
    if (taken_ == head_.size()) return rest_.read(buffer);
    const auto count = head_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
}

std::size_t HashedStream::read(std::span<char> buffer) {
    const auto count = stream_.read(buffer);
    hash_.add({buffer.data(), count});
    return count;
}

std::unique_ptr<Stream> read_ahead(Stream& stream) {
    try {
        return std::make_unique<ReadAhead>(stream);
    } catch (const std::system_error&) {
        // Login nodes limit threads.
        return std::make_unique<PeekedStream>(stream, 0);
    }
}

}  // namespace envresolve::inline util
