#pragma once

#include "image/reference.hpp"
#include "net/http.hpp"

namespace envresolve::image {

/// The values of a WWW-Authenticate header, by their names in lower case. Its scheme is under "".
std::map<std::string, std::string> parse_challenge(std::string_view header);

/// Whether a registry's credentials may go to a token service on that host: its own, or one in its own domain.
bool is_own_token_service(const std::string& service_host, const std::string& registry_host);

bool is_loopback(const std::string& host);

/// Answers a registry's challenges, by the distribution specification's token authentication.
class RegistryLogin final : public net::Login {
public:
    RegistryLogin(Reference reference, bool offline, net::NetworkSettings settings);

    std::string authorization() const override { return authorization_; }
    bool answer(const std::string& challenge) override;
    /// What the user can do about a refusal.
    std::string advice() const;

private:
    std::string fetch_token(std::map<std::string, std::string> challenge);

    Reference reference_;
    bool offline_;
    net::NetworkSettings settings_;
    std::optional<std::string> credentials_;
    std::string foreign_service_;  ///< A token service from which the credentials were kept.
    std::string authorization_;
};

}  // namespace envresolve::image
