#include "container/recipe.hpp"

#include <catch2/catch_test_macros.hpp>

#include "os/long_work.hpp"
#include "support/frozen.hpp"

namespace envresolve::container {
namespace {

lock::LockedFile recipe_file(const std::string& name, const std::string& version, const std::string& ending = ".whl") {
    const auto file = name + "-" + version + ending;
    return {.name = name,
            .version = version,
            .origin = MainIndex{},
            .file = file,
            .url = "https://files.invalid/" + file,
            .sha256 = std::string(64, 'a')};
}

lock::Lock recipe_lock(const std::string& release) {
    auto blaze = recipe_file("blaze", release);
    blaze.variant = Variant::of("cu126");
    blaze.evidence = Evidence::inspected;
    return {.target = {.gpus = {{.name = "A100", .capability = Capability{8, 0}}},
                       .python = usual_python,
                       .platform = Platform::linux_x86_64},
            .files = {recipe_file("arrays", "1.0"), blaze, recipe_file("matrices-cu12", "12.6")}};
}

std::string recipe_text(const Contents& contents, RecipeOptions options = {}) {
    options.base = usual_base_image(usual_python, false);
    return container_file(contents, options, frozen_catalog()).text;
}

std::string recipe_text(const lock::Lock& lock, const RecipeOptions& options = {}) {
    auto contents = contents_of(lock, frozen_catalog());
    if (!options.wheelhouse.empty()) leave_compilers_to_base(contents);
    return recipe_text(contents, options);
}

}  // namespace

TEST_CASE("the catalogue's libraries come first, then the chosen builds, then the rest") {
    const auto text = recipe_text(recipe_lock("2.0"));
    REQUIRE(contains(text, "'arrays==1.0 --hash="));
    CHECK(text.find("'matrices-cu12==") < text.find("'blaze=="));
    CHECK(text.find("'blaze==") < text.find("'arrays=="));
}

TEST_CASE("a C compiler is installed for the releases that the catalogue names, unless there is no network") {
    CHECK_FALSE(contains(recipe_text(recipe_lock("2.0")), "gcc"));
    CHECK(contains(recipe_text(recipe_lock("3.0")), "apt-get install -y --no-install-recommends gcc"));
    const auto offline = recipe_text(recipe_lock("3.0"), {.wheelhouse = "/wheels"});
    CHECK_FALSE(contains(offline, "apt-get"));
    CHECK(contains(offline, "blaze needs a C compiler"));
    CHECK(contains(offline, "--no-index --find-links /wheelhouse"));
}

TEST_CASE("a source package is compiled with its own variables and its framework's") {
    auto lock = recipe_lock("2.0");
    lock.files.push_back(recipe_file("blaze-attention", "1.0", ".tar.gz"));
    lock.files.back().variant = Variant::of("cu126");
    for (const auto format : {ContainerFormat::docker, ContainerFormat::apptainer}) {
        const auto text = recipe_text(lock, {.format = format});
        for (const auto* part : {"nvidia/cuda:12.", " BLAZE_CUDA=1", " BLAZE_ARCHS=8.0", " ATTENTION_ARCHS=80"})
            CHECK(contains(text, part));
    }
}

TEST_CASE("a plan's commands are joined so that a failed one stops the rest") {
    Contents contents{.target = recipe_lock("2.0").target};
    contents.steps = {{.program = {"pip", "install"}, .packages = {"blaze"}},
                      {.program = {"pip", "install"}, .packages = {"arrays<2"}}};
    CHECK(contains(recipe_text(contents),
                   "\nRUN pip install --no-cache-dir blaze \\\n    && pip install --no-cache-dir 'arrays<2'\n"));
}

TEST_CASE("what a build cannot reach or quote is refused") {
    auto lock = recipe_lock("2.0");
    lock.files.front().url = "file:///arrays-1.0.whl";
    CHECK_THROWS_AS(recipe_text(lock), Error);
    CHECK_NOTHROW(recipe_text(lock, {.wheelhouse = "/$wheels"}));
    CHECK_THROWS_AS(recipe_text(lock, {.format = ContainerFormat::apptainer, .wheelhouse = "/$wheels"}), Error);
}

TEST_CASE("a signal that was ignored stays ignored, during the deferral and after it") {
    const auto earlier = std::signal(SIGHUP, SIG_IGN);
    {
        const os::DeferredInterrupts deferred;
        std::raise(SIGHUP);
        CHECK(os::run_interruptibly({"true"}, std::chrono::seconds(30)).ok());
    }
    CHECK(std::signal(SIGHUP, earlier) == SIG_IGN);
}

}  // namespace envresolve::container
