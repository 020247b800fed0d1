#include "image/credentials.hpp"

#include <openssl/evp.h>

#include "os/process.hpp"
#include "os/variables.hpp"
#include "util/json.hpp"
#include "util/log.hpp"

namespace envresolve::image {
namespace {

/// Azure, which gives out identity tokens, takes one as this user's password.
constexpr auto user_of_identity_token = "00000000-0000-0000-0000-000000000000";

std::string basic_credentials(const std::string& user, const std::string& password) {
    const auto text = user + ":" + password;
    std::string encoded(2 * text.size() + 4, '\0');
    const auto size =
        EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                        reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
    encoded.resize(static_cast<std::size_t>(size));
    return encoded;
}

fs::path containers_folder() { return os::config_folder().parent_path() / "containers"; }

std::vector<fs::path> credential_files() {
    std::vector<fs::path> files;
    if (const auto file = os::variable("REGISTRY_AUTH_FILE")) files.emplace_back(*file);
    if (const auto folder = os::variable("XDG_RUNTIME_DIR"))
        files.push_back(fs::path(*folder) / "containers/auth.json");
    files.push_back(containers_folder() / "auth.json");
    files.push_back(fs::path(os::variable("DOCKER_CONFIG").value_or(os::home_folder() / ".docker")) / "config.json");
    for (const auto* folder : {".apptainer", ".singularity"})
        files.push_back(os::home_folder() / folder / "docker-config.json");
    return files;
}

std::optional<std::string> ask_helper(const std::string& helper, const std::string& registry) {
    const auto program = os::find_program("docker-credential-" + helper);
    if (helper.empty() || contains(helper, "/") || !program) return std::nullopt;
    const std::string server = registry == "docker.io" ? "https://index.docker.io/v1/" : registry;
    const auto answer = os::run_program({"/bin/sh", "-c", R"(printf %s "$1" | "$0" get)", *program, server});
    if (!answer.ok()) return std::nullopt;
    const auto found = parse_json(answer.out);
    const auto user = text_field(found, "Username");
    return basic_credentials(user == "<token>" ? user_of_identity_token : user, text_field(found, "Secret"));
}

std::optional<std::string> credentials_in_entry(const Json& entry) {
    if (const auto token = text_field(entry, "identitytoken"); !token.empty())
        return basic_credentials(user_of_identity_token, token);
    if (auto encoded = text_field(entry, "auth"); !encoded.empty()) return std::string(trim(encoded));
    if (!entry.contains("password")) return std::nullopt;
    return basic_credentials(text_field(entry, "username"), text_field(entry, "password"));
}

std::optional<std::string> credentials_in(const Json& settings, const Reference& reference) {
    const auto& registry = reference.registry;
    if (auto found = ask_helper(text_field(object_field(settings, "credHelpers"), registry), registry)) return found;
    // Podman lets an entry be for a part of a registry, and the longest wins.
    std::optional<std::string> best;
    std::size_t best_size = 0;
    const auto whole = fmt::format("{}/{}/", registry, reference.repository);
    for (const auto& [key, entry] : object_field(settings, "auths").items()) {
        const auto scope = plain_registry_name(key) + "/";
        if (!whole.starts_with(scope) || scope.size() <= best_size) continue;
        if (auto found = credentials_in_entry(entry)) {
            best = std::move(found);
            best_size = scope.size();
        }
    }
    return best ? best : ask_helper(text_field(settings, "credsStore"), registry);
}

}  // namespace

std::optional<std::string> credentials_for(const Reference& reference) {
    for (const auto& file : credential_files()) {
        if (!os::is_file(file)) continue;
        try {
            if (auto found = credentials_in(parse_json(os::read_text_file(file)), reference)) return found;
        } catch (const Error&) {
            // The parser's own words could quote a password.
            log(LogLevel::warning, "{} is passed over: it, or its helper's answer, cannot be read", file.native());
        }
    }
    return std::nullopt;
}

std::string certificates_for(const Reference& reference) {
    std::string certificates;
    for (const auto& folder :
         {containers_folder(), os::home_folder() / ".docker", fs::path("/etc/containers"), fs::path("/etc/docker")}) {
        for (const auto& file : os::list_folder(folder / "certs.d" / reference.registry)) {
            if (file.extension() == ".crt") certificates += os::read_file_if_possible(file).value_or("") + "\n";
        }
    }
    return certificates;
}

}  // namespace envresolve::image
