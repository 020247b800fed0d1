#include "net/transfer.hpp"

#include <atomic>
#include <mutex>

#include "net/curl.hpp"
#include "net/url.hpp"
#include "os/files.hpp"
#include "os/variables.hpp"

namespace envresolve::net {
namespace {

constexpr std::size_t max_backlog = 64 << 20;

/// The bundled libcurl would look in the folder where it was built.
std::string ca_bundle(const NetworkSettings& settings) {
    if (!settings.ca_bundle.empty()) return settings.ca_bundle;
    for (const auto* name : {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}) {
        if (const auto file = os::variable(name)) return *file;
    }
    for (const auto* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
        if (os::is_file(file)) return file;
    }
    return {};
}

/// A multi handle keeps its connections open, so idle ones are kept for the next transfer.
class Connections {
public:
    static CURLM* take() {
        const std::scoped_lock lock(mutex);
        if (idle.empty()) return CURL_CALL(curl_multi_init);
        auto* multi = idle.back();
        idle.pop_back();
        return multi;
    }
    static void give_back(CURLM* multi) {
        const std::scoped_lock lock(mutex);
        idle.push_back(multi);
    }

private:
    static inline std::mutex mutex;
    static inline std::vector<CURLM*> idle;
};

}  // namespace

struct Transfer::State {
    CURL* easy = CURL_CALL(curl_easy_init);
    CURLM* multi = Connections::take();
    curl_slist* request_headers = nullptr;
    char reason[CURL_ERROR_SIZE] = {};
    std::map<std::string, std::string> headers;
    std::string received;
    std::size_t taken = 0;
    std::optional<CURLcode> result;
    static inline std::atomic<bool> has_reached_a_server = false;

    ~State() {
        CURL_CALL(curl_multi_remove_handle, multi, easy);
        CURL_CALL(curl_easy_cleanup, easy);
        CURL_CALL(curl_slist_free_all, request_headers);
        Connections::give_back(multi);
    }

    template <class Value>
    void set(CURLoption option, Value value) {
        CURL_CALL(curl_easy_setopt, easy, option, value);
    }

    static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t count, State* state) {
        const auto [name, value] = cut({bytes, count}, ":");
        if (name.starts_with("HTTP/")) state->headers.clear();
        state->headers[lower(name)] = trim(value);
        return count;
    }

    static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t count, State* state) {
        // One turn of libcurl brings a few megabytes, unless they are compressed.
        if (state->received.size() + count > max_backlog) return 0;
        state->received.append(bytes, count);
        return count;
    }

    /// Runs until there are bytes to take or the transfer is over. Bytes that came before a failure are taken first.
    void pump() {
        if (taken == received.size()) {
            received.clear();
            taken = 0;
        }
        while (received.empty() && !result) {
            int count = 0;
            CURL_CALL(curl_multi_perform, multi, &count);
            if (const auto* message = CURL_CALL(curl_multi_info_read, multi, &count)) result = message->data.result;
            if (received.empty() && !result) CURL_CALL(curl_multi_wait, multi, nullptr, 0, 200, nullptr);
        }
        if (!received.empty() || result == CURLE_OK) {
            has_reached_a_server = true;
            return;
        }
        if (result == CURLE_WRITE_ERROR) throw bad_input("larger than the limit of {}", byte_size(max_backlog));
        // A name server that gets many questions at once drops some. With no network at all, asking again only waits.
        const bool is_lost_lookup = result == CURLE_COULDNT_RESOLVE_HOST && has_reached_a_server;
        constexpr CURLcode passing[] = {CURLE_PARTIAL_FILE, CURLE_OPERATION_TIMEDOUT, CURLE_RECV_ERROR,
                                        CURLE_SEND_ERROR,   CURLE_GOT_NOTHING,        CURLE_HTTP2_STREAM};
        const std::string text = reason[0] != '\0' ? reason : CURL_CALL(curl_easy_strerror, *result);
        throw Interrupted(without_credentials(text), has(passing, *result) || is_lost_lookup,
                          result == CURLE_SSL_CONNECT_ERROR);
    }
};

Transfer::Transfer(const std::string& url, const Strings& request_headers, const NetworkSettings& settings) {
    state_ = std::make_unique<State>();
    auto& state = *state_;
    auto headers = request_headers;
    if (settings.login && !settings.login->authorization().empty())
        headers.push_back("Authorization: " + settings.login->authorization());
    for (const auto& header : headers)
        state.request_headers = CURL_CALL(curl_slist_append, state.request_headers, header.c_str());
    const auto patience =
        static_cast<long>(parse_number(os::variable("ENVRESOLVE_NETWORK_TIMEOUT").value_or("")).value_or(15));
    state.set(CURLOPT_URL, url.c_str());
    state.set(CURLOPT_HTTPHEADER, state.request_headers);
    state.set(CURLOPT_USERAGENT, "envresolve/" ENVRESOLVE_VERSION);
    state.set(CURLOPT_PROTOCOLS_STR, "http,https");
    state.set(CURLOPT_REDIR_PROTOCOLS_STR, lower(url).starts_with("https") ? "https" : "http,https");
    // Each transfer has a connection to itself, so HTTP/2 gains nothing, and it takes many short ranges for a flood.
    state.set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    state.set(CURLOPT_FOLLOWLOCATION, 1L);
    state.set(CURLOPT_MAXREDIRS, 10L);
    state.set(CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
    state.set(CURLOPT_NOSIGNAL, 1L);
    state.set(CURLOPT_CONNECTTIMEOUT, patience);
    state.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    state.set(CURLOPT_LOW_SPEED_TIME, patience);
    state.set(CURLOPT_BUFFERSIZE, 256L << 10);
    state.set(CURLOPT_ERRORBUFFER, &state.reason[0]);
    state.set(CURLOPT_HEADERFUNCTION, &State::on_header);
    state.set(CURLOPT_HEADERDATA, &state);
    state.set(CURLOPT_WRITEFUNCTION, &State::on_body);
    state.set(CURLOPT_WRITEDATA, &state);
    // Only pages are worth compressing; offsets into a file must be those of the file itself.
    if (std::ranges::any_of(request_headers, [](const auto& header) { return header.starts_with("Accept:"); }))
        state.set(CURLOPT_ACCEPT_ENCODING, "");
    if (const auto netrc = os::variable("NETRC")) state.set(CURLOPT_NETRC_FILE, netrc->c_str());
    if (const auto bundle = ca_bundle(settings); !bundle.empty()) state.set(CURLOPT_CAINFO, bundle.c_str());
    if (!settings.more_certificates.empty()) {
        auto all = os::read_file_if_possible(ca_bundle(settings)).value_or("") + "\n" + settings.more_certificates;
        curl_blob blob{.data = all.data(), .len = all.size(), .flags = CURL_BLOB_COPY};
        state.set(CURLOPT_CAINFO_BLOB, &blob);
    }
    if (const auto folder = os::variable("SSL_CERT_DIR")) state.set(CURLOPT_CAPATH, folder->c_str());
    if (!settings.proxy.empty()) state.set(CURLOPT_PROXY, settings.proxy.c_str());
    // pip honours the upper-case name too, which libcurl does not.
    const auto proxy = os::variable("HTTP_PROXY");
    if (proxy && settings.proxy.empty() && !os::variable("http_proxy") && url.starts_with("http:"))
        state.set(CURLOPT_PROXY, proxy->c_str());
    CURL_CALL(curl_multi_add_handle, state.multi, state.easy);
    state.pump();
}

Transfer::~Transfer() = default;

long Transfer::status() const {
    long code = 0;
    CURL_CALL(curl_easy_getinfo, state_->easy, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

std::string Transfer::header(const std::string& name) const {
    const auto found = state_->headers.find(name);
    return found != state_->headers.end() ? found->second : "";
}

std::string Transfer::final_url() const {
    const char* url = nullptr;
    CURL_CALL(curl_easy_getinfo, state_->easy, CURLINFO_EFFECTIVE_URL, &url);
    return url != nullptr ? url : "";
}

std::size_t Transfer::read(std::span<char> buffer) {
    state_->pump();
    const auto count = state_->received.copy(buffer.data(), buffer.size(), state_->taken);
    state_->taken += count;
    return count;
}

}  // namespace envresolve::net
