#include "binary/inflate.hpp"

#include <zlib.h>

#include <catch2/catch_test_macros.hpp>

#include "util/bytes.hpp"

using namespace envresolve;

namespace {

/// A raw deflate stream: zlib's format without its header and checksum.
std::string deflated(const std::string& text) {
    std::string bytes(compressBound(text.size()), '\0');
    uLongf size = bytes.size();
    compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
    return bytes.substr(2, size - 6);
}

}  // namespace

TEST_CASE("both inflaters give the text back, and refuse it when cut short or corrupt") {
    std::string text;
    for (unsigned i = 0; text.size() < 1'000'000; ++i) text += std::to_string(i * i);
    const auto packed = deflated(text);
    for (const auto inflater : {binary::inflate_stream, binary::inflate_with_zlib}) {
        const auto inflated = [&](std::string_view bytes) {
            return inflater(MemorySource(bytes).stream(0, bytes.size()), binary::Framing::raw)->read_all(text.size());
        };
        CHECK((inflated(packed) == text));
        CHECK_THROWS_AS(inflated(packed.substr(0, packed.size() / 2)), Error);
        CHECK_THROWS_AS(inflated("\x07" + packed), Error);
    }
}

TEST_CASE("both inflaters read every member of a gzip file, and check its sum") {
    const auto member = [](const std::string& text) {
        const auto sum =
            static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
        const auto size = static_cast<std::uint32_t>(text.size());
        return fmt::format("\x1f\x8b\x08{}{}{}{}", std::string(7, '\0'), deflated(text), bytes_of(sum), bytes_of(size));
    };
    for (const auto inflater : {binary::inflate_stream, binary::inflate_with_zlib}) {
        const auto inflated = [&](std::string_view bytes) {
            return inflater(MemorySource(bytes).stream(0, bytes.size()), binary::Framing::gzip)->read_all(100);
        };
        auto packed = member("one ") + member("") + member("two");
        CHECK(inflated(packed) == "one two");
        packed[packed.size() - 5] ^= 1;
        CHECK_THROWS_AS(inflated(packed), Error);
    }
}
