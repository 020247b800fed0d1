#include "net/http.hpp"

#include <atomic>
#include <ctime>
#include <thread>

#include "net/curl.hpp"
#include "net/url.hpp"
#include "util/log.hpp"

namespace envresolve::net {
namespace {

using Milliseconds = std::chrono::milliseconds;

constexpr int max_attempts = 5;
constexpr Milliseconds longest_wait = std::chrono::minutes(2);
constexpr std::uint64_t max_page_size = 64 << 20;
constexpr std::uint64_t unbounded = ~std::uint64_t{0};
constexpr long partial_content = 206, range_not_satisfiable = 416;

/// Retry-After is a number of seconds or a date.
Milliseconds asked_wait(const std::string& retry_after) {
    if (const auto seconds = parse_number(retry_after))
        return std::chrono::seconds(std::min<std::uint64_t>(*seconds, 1'000'000));
    const auto date = CURL_CALL(curl_getdate, retry_after.c_str(), nullptr);
    if (date < 0) return {};
    return std::chrono::seconds(date - std::time(nullptr));
}

class Attempts {
public:
    Attempts(const Http& http, std::string url) : http_(http), url_(std::move(url)) {}

    /// Waits before the next attempt; false if there is to be none.
    bool wait(std::string_view why, Milliseconds asked = {}) {
        if (++failures_ == max_attempts || asked > longest_wait) return false;
        const auto pause = std::max(asked, Milliseconds(100 << failures_));
        log(LogLevel::progress, "{}: {}; trying again in {:.1f} s", without_credentials(url_), why,
            static_cast<double>(pause.count()) / 1000);
        std::this_thread::sleep_for(pause);
        return true;
    }
    void reset() { failures_ = 0; }

    /// A response that is a success, or a 416.
    std::unique_ptr<Transfer> start(const Strings& headers) {
        if (http_.offline()) throw unavailable("--offline forbids the network");
        for (bool has_logged_in = false;;) {
            try {
                auto transfer = std::make_unique<Transfer>(url_, headers, http_.settings());
                const auto status = transfer->status();
                if (status / 100 == 2 || status == range_not_satisfiable) return transfer;
                if (status == 401 && !std::exchange(has_logged_in, true) && log_in(*transfer)) continue;
                const bool passing = status == 408 || status == 429 || (status >= 500 && status != 501);
                if (!passing || !wait(HttpError(status).what(), asked_wait(transfer->header("retry-after"))))
                    throw HttpError(status);
            } catch (const Interrupted& fault) {
                if (!fault.passing || !wait(fault.what())) throw;
            }
        }
    }

private:
    /// A server to which we were only redirected gets no answer to its challenge.
    bool log_in(const Transfer& refused) const {
        const auto& login = http_.settings().login;
        const bool is_own_server = refused.final_url().starts_with(resolve_url(url_, "/"));
        return login && is_own_server && login->answer(refused.header("www-authenticate"));
    }

    const Http& http_;
    std::string url_;
    int failures_ = 0;
};

/// "bytes 100-199/1000"
struct ContentRange {
    explicit ContentRange(const Transfer& transfer) {
        const auto header = transfer.header("content-range");
        if (transfer.status() == partial_content) {
            first = parse_number(cut(cut(header, " ").second, "-").first);
            last = parse_number(cut(cut(header, "-").second, "/").first);
        }
        total = parse_number(cut(header, "/").second);
    }
    std::optional<std::uint64_t> first;
    std::optional<std::uint64_t> last;
    std::optional<std::uint64_t> total;
};

class UrlStream final : public Stream {
public:
    /// Reads [offset, end) in requests of at most `window` bytes.
    UrlStream(const Http& http, const std::string& url, std::uint64_t offset, std::uint64_t end, std::uint64_t window,
              std::unique_ptr<Transfer> started = {})
        : http_(http), attempts_(http, url), at_(offset), end_(end), window_(window), transfer_(std::move(started)) {}

    void set_limit(std::uint64_t limit) { limit_ = limit; }

    std::size_t read(std::span<char> buffer) override {
        while (at_ < end_ && !buffer.empty()) {
            if (!transfer_) request();
            try {
                if (const auto count = read_once(buffer)) return *count;
            } catch (const Interrupted& fault) {
                transfer_.reset();
                if (!fault.passing || !attempts_.wait(fault.what())) throw;
            }
        }
        return 0;
    }

private:
    /// None if nothing new has come yet: the request is used up, or the server is repeating what was read before.
    std::optional<std::size_t> read_once(std::span<char> buffer) {
        const bool catching_up = transfer_at_ < at_;
        const auto room = catching_up ? at_ - transfer_at_ : end_ - at_;
        const auto count = transfer_->read(buffer.first(std::min<std::uint64_t>(buffer.size(), room)));
        http_.count_received(count);
        transfer_at_ += count;
        check_size(transfer_at_);
        if (count == 0 && transfer_at_ == transfer_end_) {
            transfer_.reset();
            return std::nullopt;
        }
        if (count == 0 && (end_ != unbounded || catching_up))
            throw Interrupted("the server sent less than was asked for", true);
        if (catching_up) return std::nullopt;
        attempts_.reset();
        at_ += count;
        // Reading the response's end lets its connection serve the next request.
        if (char none = 0; at_ == end_ && at_ == transfer_end_) transfer_->read({&none, 1});
        return count;
    }

    void check_size(std::uint64_t size) const {
        if (size > limit_) throw bad_input("larger than the limit of {}", byte_size(limit_));
    }

    void request() {
        transfer_end_ = end_ - at_ > window_ ? at_ + window_ : end_;
        const auto range =
            fmt::format("Range: bytes={}-{}", at_, transfer_end_ == unbounded ? "" : std::to_string(transfer_end_ - 1));
        transfer_ = attempts_.start(at_ == 0 && transfer_end_ == unbounded ? Strings{} : Strings{range});
        const auto first = ContentRange(*transfer_).first;
        if (transfer_->status() == range_not_satisfiable || first > at_) transfer_ = attempts_.start({});
        if (transfer_->status() == range_not_satisfiable) throw HttpError(range_not_satisfiable);
        transfer_at_ = ContentRange(*transfer_).first.value_or(0);
        check_size(
            ContentRange(*transfer_).total.value_or(parse_number(transfer_->header("content-length")).value_or(0)));
        // A server may send less of a range than was asked for; the rest is then asked for anew.
        const auto last = ContentRange(*transfer_).last;
        const bool shortened =
            last && *last >= at_ && *last < transfer_end_ && ContentRange(*transfer_).total > *last + 1;
        if (shortened) transfer_end_ = *last + 1;
        if (transfer_->status() != partial_content) transfer_end_ = unbounded;
    }

    const Http& http_;
    Attempts attempts_;
    std::uint64_t limit_ = max_download_size;
    std::uint64_t at_;
    std::uint64_t end_;
    std::uint64_t window_;
    std::unique_ptr<Transfer> transfer_;
    std::uint64_t transfer_at_ = 0;
    std::uint64_t transfer_end_ = unbounded;
};

class RangeSource final : public Source {
public:
    RangeSource(const Http& http, std::string url, std::uint64_t size, std::string head, bool frugal)
        : http_(http),
          url_(std::move(url)),
          size_(size),
          head_(std::move(head)),
          window_(frugal ? 1 << 20 : unbounded) {}

    std::uint64_t size() const override { return size_; }
    std::unique_ptr<Stream> stream(std::uint64_t offset, std::uint64_t length) const override {
        if (offset + length <= head_.size()) return MemorySource(head_).stream(offset, length);
        return std::make_unique<UrlStream>(http_, url_, offset, offset + length, window_);
    }

private:
    const Http& http_;
    std::string url_;
    std::uint64_t size_;
    std::string head_;
    std::uint64_t window_;
};

std::string refusal_text(long status) {
    const char* hint = status == 401 || status == 403 ? "; it may want credentials, in the address or .netrc" : "";
    return fmt::format("the server answered {}{}", status, hint);
}

}  // namespace

HttpError::HttpError(long code)
    : Error(refusal_text(code), code == 404 || code == 410 ? Kind::input : Kind::unavailable), status(code) {}

Http::Http(bool offline, std::function<NetworkSettings()> find_settings)
    : offline_(offline), find_settings_(std::move(find_settings)) {}

const NetworkSettings& Http::settings() const {
    const std::scoped_lock lock(mutex_);
    if (!settings_) settings_ = find_settings_();
    return *settings_;
}

Page Http::fetch_page(const std::string& url, const std::string& accept) const {
    for (Attempts attempts(*this, url);;) {
        const auto transfer = attempts.start({"Accept: " + accept});
        if (transfer->status() == range_not_satisfiable) throw HttpError(range_not_satisfiable);
        try {
            return {resolve_url(url, transfer->final_url()), transfer->header("content-type"),
                    transfer->read_all(max_page_size)};
        } catch (const Interrupted& fault) {
            if (!fault.passing || !attempts.wait(fault.what())) throw;
        }
    }
}

std::unique_ptr<Stream> Http::open_url(const std::string& url, std::uint64_t offset, std::uint64_t limit) const {
    auto stream = std::make_unique<UrlStream>(*this, url, offset, unbounded, unbounded);
    stream->set_limit(limit);
    return stream;
}

RemoteFile Http::open_remote(const std::string& url, bool frugal) const {
    constexpr std::size_t head_size = 512;
    for (Attempts attempts(*this, url);;) {
        auto transfer = attempts.start({fmt::format("Range: bytes=0-{}", head_size - 1)});
        const ContentRange range(*transfer);
        if (range.first != 0U || !range.total) {
            if (transfer->status() != 200) transfer.reset();
            return {nullptr, std::make_unique<UrlStream>(*this, url, 0, unbounded, unbounded, std::move(transfer))};
        }
        try {
            return {std::make_unique<RangeSource>(*this, url, *range.total, transfer->read_all(head_size), frugal)};
        } catch (const Interrupted& fault) {
            if (!fault.passing || !attempts.wait(fault.what())) throw;
        }
    }
}

}  // namespace envresolve::net
