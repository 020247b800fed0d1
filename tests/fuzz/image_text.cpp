// An image's name, a registry's challenge, a manifest list, and the toolkit's requirements.
#include "cuda/container_rules.hpp"
#include "image/manifest.hpp"
#include "image/registry_login.hpp"
#include "support/target.hpp"

void envresolve::fuzz(std::string_view input) {
    if (const auto reference = image::Reference::parse(input)) {
        const auto again = image::Reference::parse(reference->str());
        expect(again && again->str() == reference->str(), "a full name stays as it is");
        expect(!contains(reference->repository, "/../") && !contains(reference->str(), " "), "a name stays in its URL");
    }
    image::parse_challenge(input);
    meets_requirement({.driver = {DriverVersion(535, 104)}, .capability = Capability{8, 0}, .brands = {"tesla"}},
                      input);
    const auto document = parse_json(input);
    accepted([&] { image::configuration_of(document); });
    image::read_manifest(document, Platform::linux_x86_64, [&](const std::string&) { return std::string(input); });
}
