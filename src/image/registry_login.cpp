#include "image/registry_login.hpp"

#include "image/credentials.hpp"
#include "net/url.hpp"
#include "util/json.hpp"

namespace envresolve::image {
namespace {

class FixedLogin final : public net::Login {
public:
    explicit FixedLogin(std::string authorization) : authorization_(std::move(authorization)) {}
    std::string authorization() const override { return authorization_; }
    bool answer(const std::string& /*challenge*/) override { return false; }

private:
    std::string authorization_;
};

bool is_ip_address(std::string_view host) {
    return host.starts_with('[') || host.find_first_not_of("0123456789.") == host.npos;
}

/// It goes into a header, where a line's end would start another.
std::string checked_secret(std::string secret) {
    if (secret.empty() || std::ranges::any_of(secret, [](char c) { return c <= ' ' || c > '~'; }))
        throw unavailable("the token or the stored credentials are not well formed");
    return secret;
}

}  // namespace

std::map<std::string, std::string> parse_challenge(std::string_view header) {
    auto [scheme, rest] = cut(trim(header), " ");
    std::map<std::string, std::string> values{{"", lower(scheme)}};
    while (contains(rest, "=")) {
        consume_while(rest, [](char c) { return c == ',' || is_space(c); });
        auto [name, after] = cut(rest, "=");
        const bool is_quoted = consume(after, "\"");
        const auto [value, next] = cut(after, is_quoted ? "\"" : ",");
        values.emplace(lower(trim(name)), value);
        rest = next;
    }
    return values;
}

bool is_own_token_service(const std::string& service_host, const std::string& registry_host) {
    if (service_host == registry_host) return true;
    if (is_ip_address(registry_host)) return false;
    // As registry-1.docker.io has auth.docker.io, and registry.gitlab.com has gitlab.com.
    const auto parent = cut(registry_host, ".").second;
    const auto domain = contains(parent, ".") ? std::string(parent) : registry_host;
    return service_host == domain || service_host.ends_with("." + domain);
}

bool is_loopback(const std::string& host) {
    return host == "localhost" || host == "[::1]" || (host.starts_with("127.") && is_ip_address(host));
}

RegistryLogin::RegistryLogin(Reference reference, bool offline, net::NetworkSettings settings)
    : reference_(std::move(reference)), offline_(offline), settings_(std::move(settings)) {}

bool RegistryLogin::answer(const std::string& challenge) {
    auto values = parse_challenge(challenge);
    if (!credentials_) credentials_ = credentials_for(reference_);
    if (values[""] == "bearer") {
        authorization_ = "Bearer " + checked_secret(fetch_token(values));
        return true;
    }
    if (values[""] != "basic" || !credentials_ || !authorization_.empty()) return false;
    authorization_ = "Basic " + checked_secret(*credentials_);
    return true;
}

std::string RegistryLogin::fetch_token(std::map<std::string, std::string> challenge) {
    const auto& realm = challenge["realm"];
    const auto host = net::host_of(realm);
    const auto registry_host = net::host_of("https://" + reference_.address());
    const bool is_private = realm.starts_with("https://") || (is_loopback(host) && is_loopback(registry_host));
    if (host.empty() || !is_private) throw unavailable("the registry names a token service that is not behind TLS");
    auto settings = settings_;
    if (credentials_ && is_own_token_service(host, registry_host)) {
        settings.login = std::make_shared<FixedLogin>("Basic " + checked_secret(*credentials_));
    } else if (credentials_) {
        foreign_service_ = host;
    }
    auto url = fmt::format("{}{}scope={}", realm, contains(realm, "?") ? '&' : '?',
                           net::percent_encoded(fmt::format("repository:{}:pull", reference_.repository)));
    if (!challenge["service"].empty()) url += "&service=" + net::percent_encoded(challenge["service"]);
    const auto page = net::Http(offline_, [&] { return settings; }).fetch_page(url, "application/json");
    try {
        const auto answer = parse_json(page.body);
        return text_field(answer, answer.contains("token") ? "token" : "access_token");
    } catch (const Error&) {
        // The parser's own words could quote the token.
        throw unavailable("the token service's answer cannot be read");
    }
}

std::string RegistryLogin::advice() const {
    const auto& registry = reference_.registry;
    if (!foreign_service_.empty())
        return fmt::format("your credentials for {} were not sent to its token service, {}, which is another's host",
                           registry, foreign_service_);
    if (credentials_) return fmt::format("check the image's name, and your credentials for {}", registry);
    return fmt::format("check the image's name, or log in with `docker login {0}` or `podman login {0}`", registry);
}

}  // namespace envresolve::image
