#include "image/reference.hpp"

#include "util/text.hpp"

namespace envresolve::image {
namespace {

constexpr std::string_view hub = "docker.io";
constexpr std::string_view hub_address = "registry-1.docker.io";

bool is_made_of(std::string_view text, std::string_view punctuation) {
    return !text.empty() && std::ranges::all_of(text, [&](char c) { return is_alnum(c) || has(punctuation, c); });
}

bool is_repository(std::string_view text) {
    const auto is_part = [](std::string_view part) { return is_made_of(part, "._-") && is_alnum(part.front()); };
    return lower(text) == text && std::ranges::all_of(split(text, '/'), is_part);
}

}  // namespace

Result<Reference> Reference::parse(std::string_view text) {
    Reference reference{.registry = std::string(hub)};
    auto [name, digest] = cut(text, "@");
    if (contains(text, "@")) {
        if (contains(digest, "/"))
            return refuse("an image's name cannot hold a user or a password; log in with `docker login`");
        if (!consume(digest, "sha256:") || digest.size() != 64 ||
            digest.find_first_not_of("0123456789abcdef") != digest.npos)
            return refuse("what follows the @ is not a sha256 digest");
        reference.sha256 = digest;
    }
    const auto [first, rest] = cut(name, "/");
    if (!rest.empty() && (first.find_first_of(".:") != first.npos || first == "localhost")) {
        if (!is_made_of(first, ".-:[]")) return refuse("'{}' is no registry's name", first);
        reference.registry = plain_registry_name(first);
        name = rest;
    }
    const auto [repository, tag] = cut(name, ":");
    if (!is_repository(repository) || (contains(name, ":") && (!is_made_of(tag, "._-") || tag.starts_with('.'))))
        return refuse("that is no image's name, such as python:3.12-slim or registry.example.org/team/app:1.0");
    reference.repository = repository;
    if (reference.registry == hub && !contains(repository, "/")) reference.repository.insert(0, "library/");
    reference.tag = tag.empty() && reference.sha256.empty() ? "latest" : tag;
    return reference;
}

std::string Reference::str() const {
    auto text = fmt::format("{}/{}", registry, repository);
    if (!tag.empty()) text += ":" + tag;
    if (!sha256.empty()) text += "@sha256:" + sha256;
    return text;
}

std::string Reference::address() const { return registry == hub ? std::string(hub_address) : registry; }

std::string plain_registry_name(std::string_view registry) {
    if (contains(registry, "://")) registry = cut(cut(registry, "://").second, "/").first;
    if (registry == hub_address || registry == "index.docker.io") return std::string(hub);
    return lower(registry);
}

}  // namespace envresolve::image
