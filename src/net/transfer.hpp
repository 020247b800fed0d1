#pragma once

#include <map>

#include "util/source.hpp"
#include "util/text.hpp"

namespace envresolve::net {

/// How one server is logged in to.
class Login {
public:
    virtual ~Login() = default;
    /// The value of the Authorization header; empty for none.
    virtual std::string authorization() const = 0;
    /// Takes the WWW-Authenticate header of a 401. False if another try would be of no use.
    virtual bool answer(const std::string& challenge) = 0;
};

struct NetworkSettings {
    std::string ca_bundle;          ///< Empty for the environment's or the system's.
    std::string proxy;              ///< Empty for the environment's.
    std::string more_certificates;  ///< Of further authorities, as PEM.
    std::shared_ptr<Login> login;   ///< Only for settings under which a single server is asked, one thing at a time.
};

/// A transfer that failed on the way, and might not if tried again.
struct Interrupted : Error {
    Interrupted(const std::string& message, bool may_pass, bool lacks_tls = false)
        : Error(message, Kind::unavailable), passing(may_pass), is_no_tls(lacks_tls) {}
    bool passing;
    bool is_no_tls;  ///< The server was reached, and does not speak TLS.
};

/// One HTTP GET through libcurl, with its redirects, whose body is pulled as a stream. Credentials come from the
/// address, the login or .netrc, and never follow a redirect to another host.
class Transfer final : public Stream {
public:
    /// Returns once the response's headers have arrived.
    Transfer(const std::string& url, const Strings& request_headers, const NetworkSettings& settings);
    ~Transfer() override;

    long status() const;
    /// `name` is in lower case. Empty if the response has none.
    std::string header(const std::string& name) const;
    std::string final_url() const;
    std::size_t read(std::span<char> buffer) override;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace envresolve::net
