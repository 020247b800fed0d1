#include "image/registry.hpp"

#include "binary/zip.hpp"
#include "image/credentials.hpp"
#include "image/manifest.hpp"
#include "image/registry_login.hpp"
#include "net/url.hpp"
#include "os/variables.hpp"
#include "util/log.hpp"
#include "util/sha256.hpp"

namespace envresolve::image {
namespace {

constexpr auto document_cache_kind = "manifests";
constexpr auto manifest_types =
    "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json";

/// Where it is fetched from: its own registry, or the mirror that the user has named for Docker Hub.
Reference as_fetched(Reference reference) {
    const auto mirror = os::variable("ENVRESOLVE_DOCKER_HUB");
    if (!mirror || reference.registry != "docker.io") return reference;
    const auto [registry, folder] = cut(contains(*mirror, "://") ? cut(*mirror, "://").second : *mirror, "/");
    reference.registry = registry;
    reference.repository = (fs::path(folder) / reference.repository).native();
    return reference;
}

class Registry {
public:
    Registry(const Reference& reference, const context::Context& context)
        : reference_(as_fetched(reference)),
          context_(context),
          http_(context.http.offline(), [this] { return settings(); }) {}

    /// The hash of the reference's manifest, which is then at hand.
    std::string resolve() {
        if (!reference_.sha256.empty()) return reference_.sha256;
        const auto text = fetch("manifests/" + reference_.tag);
        auto sha256 = sha256_of(text);
        documents_[sha256] = text;
        return sha256;
    }

    std::string document(std::string_view folder, const std::string& sha256) {
        if (documents_.contains(sha256)) return documents_.at(sha256);
        if (const auto kept = context_.cache.read_bytes(document_cache_kind, sha256))
            return kept->read(0, kept->size(), "a manifest");
        const auto text = fetch(fmt::format("{}/sha256:{}", folder, sha256));
        if (sha256_of(text) == sha256) context_.cache.write_bytes(document_cache_kind, sha256, MemorySource(text));
        return documents_[sha256] = text;
    }

    Layer layer(LayerBlob blob) {
        const LayerReader reader(context_.catalog, context_.cache);
        if (auto known = reader.remembered(blob.sha256)) return *std::move(known);
        const auto size = blob.size.value();
        binary::check_inflated_size(size, size);
        log(LogLevel::progress, "reading the layer {}, of {}", blob.sha256.substr(0, 12), byte_size(size));
        return ask([&] { return reader.read(*http_.open_url(url_of("blobs/sha256:" + blob.sha256), 0, size), blob); });
    }

private:
    net::NetworkSettings settings() {
        net::NetworkSettings settings{.more_certificates = certificates_for(reference_)};
        login_ = std::make_shared<RegistryLogin>(reference_, context_.http.offline(), settings);
        settings.login = login_;
        return settings;
    }

    std::string url_of(const std::string& path) const {
        return fmt::format("{}://{}/v2/{}/{}", scheme_, reference_.address(), reference_.repository, path);
    }

    std::string fetch(const std::string& path) {
        auto text = ask([&] { return http_.fetch_page(url_of(path), manifest_types).body; });
        if (text.size() > max_manifest_size)
            throw bad_input("its manifest is larger than the limit of {}", byte_size(max_manifest_size));
        return text;
    }

    /// As with Docker, a registry on this machine may do without TLS.
    template <class Request>
    std::invoke_result_t<Request> ask(const Request& request) {
        try {
            auto answer = request();
            has_answered_ = true;
            return answer;
        } catch (const net::HttpError& error) {
            throw refusal(error.status);
        } catch (const net::Interrupted& fault) {
            if (has_answered_ || !fault.is_no_tls || !is_loopback(net::host_of(url_of("")))) throw;
        }
        has_answered_ = true;
        scheme_ = "http";
        return ask(request);
    }

    Error refusal(long status) const {
        if (status == 401 || status == 403)
            return unavailable("the registry answered {}; {}", status, login_->advice());
        if (status == 404) return bad_input("the registry answered 404: it has no such image, or lacks a part of it");
        if (status == 429) return unavailable("the registry answered 429, too many requests; log in, or try later");
        return unavailable("the registry answered {}", status);
    }

    Reference reference_;
    const context::Context& context_;
    net::Http http_;
    std::shared_ptr<RegistryLogin> login_;
    std::string scheme_ = "https";
    bool has_answered_ = false;
    std::map<std::string, std::string> documents_;
};

Contents open_in_registry(const std::shared_ptr<Registry>& registry, const std::string& sha256, Platform platform) {
    const auto find_manifest = [&](const std::string& hash) { return registry->document("manifests", hash); };
    const auto find_blob = [&](const std::string& hash) { return registry->document("blobs", hash); };
    const auto manifest = read_manifest(document_by_hash(sha256, find_manifest), platform, find_manifest);
    const auto read_files = [registry, layers = manifest.layers] {
        return stack_layers(layers.size(), [&](std::size_t i) { return registry->layer(layers[i]); });
    };
    return {.configuration = configuration_of(document_by_hash(manifest.config_sha256, find_blob)),
            .read_files = read_files};
}

}  // namespace

Image find_in_registry(const Reference& reference, Platform platform, const context::Context& context) {
    const auto registry = std::make_shared<Registry>(reference, context);
    const auto sha256 = registry->resolve();
    return {.identity = sha256, .open = [=] { return open_in_registry(registry, sha256, platform); }};
}

std::string sha256_in_registry(const Reference& reference, const context::Context& context) {
    Registry registry(reference, context);
    const auto sha256 = registry.resolve();
    if (!parse_json(registry.document("manifests", sha256)).contains("schemaVersion"))
        throw unavailable("the registry's answer is no manifest");
    return sha256;
}

}  // namespace envresolve::image
