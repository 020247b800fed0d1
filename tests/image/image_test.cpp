#include <catch2/catch_test_macros.hpp>

#include "binary/abridging.hpp"
#include "cuda/container_rules.hpp"
#include "fleet/job_container.hpp"
#include "image/abridged_file.hpp"
#include "image/registry_login.hpp"
#include "util/streams.hpp"

namespace envresolve::image {
namespace {

std::string completed_name(std::string_view text) { return must(Reference::parse(text)).str(); }

bool is_met_on(const char* gpu, const char* driver, std::string_view requirement) {
    return meets_requirement(
        {.driver = must(parse_driver(driver)), .capability = Capability{8, 0}, .brands = brands_of(gpu)}, requirement);
}

}  // namespace

TEST_CASE("an image's name is completed as Docker completes it") {
    CHECK(completed_name("python") == "docker.io/library/python:latest");
    CHECK(completed_name("index.docker.io/team/app:1.0") == "docker.io/team/app:1.0");
    CHECK(completed_name("localhost/app") == "localhost/app:latest");
    CHECK(completed_name("host:5000/a/b") == "host:5000/a/b:latest");
    const auto digest = "@sha256:" + std::string(64, 'a');
    CHECK(completed_name("host.example/app" + digest) == "host.example/app" + digest);
    for (const auto* wrong : {"", "App", "a//b", "a/../b", "a:", "a:b?c", "a@sha256:00", "me:secret@host/app", "a b"})
        CHECK_FALSE(Reference::parse(wrong));
}

TEST_CASE("a challenge's values may hold commas") {
    const std::map<std::string, std::string> expected{
        {"", "bearer"}, {"realm", "https://a/?b=c"}, {"scope", "d,e"}, {"f", "g"}};
    CHECK(parse_challenge(R"(Bearer Realm="https://a/?b=c", scope="d,e",f=g)") == expected);
}

TEST_CASE("credentials go only to a token service of the registry's own domain") {
    CHECK(is_own_token_service("auth.docker.io", "registry-1.docker.io"));
    CHECK(is_own_token_service("gitlab.com", "registry.gitlab.com"));
    CHECK(is_own_token_service("auth.quay.io", "quay.io"));
    CHECK_FALSE(is_own_token_service("other.io", "quay.io"));
    CHECK_FALSE(is_own_token_service("notdocker.io", "registry-1.docker.io"));
    CHECK_FALSE(is_own_token_service("11.0.0.1", "10.0.0.1"));
    CHECK_FALSE(is_loopback("127.example.org"));
}

TEST_CASE("in a requirement, spaces mean or and commas and") {
    const auto* usual = "cuda>=12.6 brand=tesla,driver>=535,driver<536";
    CHECK(is_met_on("GeForce RTX 3090", "560.35", usual));
    CHECK(is_met_on("A100", "535", usual));
    CHECK_FALSE(is_met_on("GeForce RTX 3090", "535", usual));
    CHECK_FALSE(is_met_on("A100", "550.54", usual));
    CHECK(is_met_on("A100", "580", "cuda>=9.2"));
    CHECK_FALSE(is_met_on("A100", "580", "arch>=9.0"));
    CHECK(is_met_on("A100", "580", "unheard=1"));
    CHECK(is_met_on("sm_80", "535", usual));
}

TEST_CASE("an abridged file has its parts where they were, and zeros between") {
    const auto store = std::make_shared<os::ScratchFile>();
    store->append("another file");
    AbridgedWriter writer(*store);
    writer.keep(8, "ij");
    writer.keep(1, "bcde");
    writer.keep(2, "c");
    writer.keep(4, "ef");
    const auto place = writer.finish().value();
    store->flush();
    CHECK(open_abridged(store, place, 11)->read(0, 11, "all") == std::string("\0bcdef\0\0ij\0", 11));
}

TEST_CASE("a marked text is kept whole, wherever a read ends in it") {
    const std::string text = "libmarked.so.12";
    constexpr std::size_t first_read = 64 << 10;
    for (auto at = first_read - text.size() - 1; at <= first_read + 1; ++at) {
        std::string file = std::string("MZ") + std::string(2 * first_read, '\0');
        file.replace(at, text.size(), text);
        std::string kept(file.size(), '\0');
        const auto keep = [&](std::uint64_t offset, std::string_view part) { kept.replace(offset, part.size(), part); };
        binary::abridge(*MemorySource(file).stream(0, file.size()), file.size(), {".so"}, keep);
        CHECK(kept.substr(at, text.size()) == text);
    }
}

TEST_CASE("a stream that is read ahead gives the same bytes, and may be left at any point") {
    std::string bytes;
    for (unsigned i = 0; bytes.size() < 6'000'000; ++i) bytes += std::to_string(i);
    const MemorySource source(bytes);
    CHECK((read_ahead(*source.stream(0, bytes.size()))->read_all(bytes.size()) == bytes));
    CHECK_THROWS_AS(read_ahead(*source.stream(0, bytes.size()))->read_all(10), Error);
}

TEST_CASE("an engine's options are told from its image and command") {
    const auto docker = fleet::container_of_call(
        Strings{"docker", "run", "-it", "--rm", "-v", "a:b", "--gpus", "all", "-e", "A=b", "app:1", "python", "-u"},
        {});
    REQUIRE(docker);
    CHECK(docker->image == "app:1");
    CHECK(docker->arguments == Strings{"python", "-u"});
    CHECK(docker->variables == Variables{{"A", "b"}});
    CHECK(docker->lacking_option.empty());
    CHECK_FALSE(fleet::container_of_call(Strings{"apptainer", "pull", "a.sif"}, {}));
    CHECK(fleet::container_of_pyxis("me@host.example#team/app:1", {}).image == "docker://host.example/team/app:1");
}

}  // namespace envresolve::image
