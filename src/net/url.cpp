#include "net/url.hpp"

#include "util/text.hpp"

namespace envresolve {
namespace {

struct Parts {
    std::string_view scheme, credentials, host, path, rest;
};

Parts parts_of(std::string_view url) {
    Parts parts;
    if (contains(url, "://")) std::tie(parts.scheme, url) = cut(url, "://");
    if (!parts.scheme.empty()) {
        const auto authority = consume_while(url, [](char c) { return c != '/' && c != '?' && c != '#'; });
        const auto host_start = authority.rfind('@') + 1;
        parts.credentials = authority.substr(0, host_start);
        parts.host = authority.substr(host_start);
    }
    parts.path = consume_while(url, [](char c) { return c != '?' && c != '#'; });
    parts.rest = url;
    return parts;
}

}  // namespace

bool is_url(std::string_view text) {
    const auto scheme = lower(cut(text, "://").first);
    return contains(text, "://") && (scheme == "http" || scheme == "https" || scheme == "file");
}

std::string resolve_url(std::string_view base, std::string_view link) {
    const auto page = parts_of(base);
    if (link.starts_with("//"))
        return resolve_url(base, fmt::format("{}:{}", page.scheme.empty() ? "https" : page.scheme, link));
    if (contains(link.substr(0, link.find_first_of("?#")), "://")) {
        const auto to = parts_of(link);
        const bool same_origin = to.scheme == page.scheme && to.host == page.host && to.credentials.empty();
        return same_origin ? fmt::format("{}://{}{}{}{}", to.scheme, page.credentials, to.host, to.path, to.rest)
                           : std::string(link);
    }
    const auto path = consume_while(link, [](char c) { return c != '?' && c != '#'; });
    const auto folder = page.path.empty() ? "/" : page.path.substr(0, page.path.rfind('/') + 1);
    const auto joined = (fs::path(folder) / path).lexically_normal().string();
    return fmt::format("{}{}{}{}{}{}", page.scheme, page.scheme.empty() ? "" : "://", page.credentials, page.host,
                       joined, link);
}

std::string url_under(std::string_view address, std::string_view path) {
    while (address.ends_with('/')) address.remove_suffix(1);
    return fmt::format("{}/{}", address, path);
}

std::string without_credentials(std::string_view text) {
    std::string result;
    for (auto at = text.find("://"); at != text.npos; at = text.find("://")) {
        result += text.substr(0, at + 3);
        text.remove_prefix(at + 3);
        const auto url = "x://" + std::string(consume_while(text, [](char c) { return !is_space(c); }));
        const auto parts = parts_of(url);
        const auto fragment = parts.rest.substr(std::min(parts.rest.find('#'), parts.rest.size()));
        // conda puts a token in the path, as /t/TOKEN/channel.
        const auto path = parts.path.starts_with("/t/")
                              ? parts.path.substr(std::min(parts.path.find('/', 3), parts.path.size()))
                              : parts.path;
        result += fmt::format("{}{}{}{}", parts.credentials == "git@" ? "git@" : "", parts.host, path, fragment);
    }
    return result.append(text);
}

std::string file_name_in(std::string_view url) { return percent_decoded(base_name(parts_of(url).path)); }

std::optional<fs::path> local_path_of(std::string_view address) {
    if (!contains(address, "://")) return fs::path(address);
    const auto parts = parts_of(address);
    return lower(parts.scheme) == "file" ? std::optional<fs::path>(percent_decoded(parts.path)) : std::nullopt;
}

std::string percent_decoded(std::string_view text) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto code =
            text[i] == '%' && i + 2 < text.size() ? parse_number(text.substr(i + 1, 2), 16) : std::nullopt;
        result += code ? static_cast<char>(*code) : text[i];
        if (code) i += 2;
    }
    return result;
}

std::string percent_encoded(std::string_view text) {
    std::string result;
    for (const char c : text) {
        result += is_alnum(c) || contains("-._~/", {&c, 1}) ? std::string(1, c)
                                                            : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return result;
}

}  // namespace envresolve
