#pragma once

#include "binary/abridging.hpp"
#include "binary/library.hpp"
#include "target.hpp"

namespace envresolve {

/// What is kept of it for an image's layer must link as it does.
inline void compare_with_abridged(std::string_view bytes, const binary::Library& whole) {
    std::string kept(bytes.size(), '\0');
    const auto keep = [&](std::uint64_t offset, std::string_view part) {
        expect(bytes.substr(offset, part.size()) == part, "what is kept is the file's own");
        kept.replace(offset, part.size(), part);
    };
    const auto stream = MemorySource(bytes).stream(0, bytes.size());
    if (!binary::can_abridge(bytes) || !binary::abridge(*stream, bytes.size(), {".so"}, keep)) return;
    std::optional<binary::Library> abridged;
    if (!accepted([&] { abridged = binary::read_library(MemorySource(kept)); }))
        return expect(false, "an abridged file is as sound as the whole");
    expect(abridged.has_value() && abridged->linkage.needed == whole.linkage.needed, "an abridged file needs the same");
    expect(strings_of(abridged->shapes) == strings_of(whole.shapes), "an abridged file has the same modules");
    expect(strings_of(abridged->bundles) == strings_of(whole.bundles) && abridged->kpack_names == whole.kpack_names,
           "an abridged file has the same AMD code");
}

/// Reads the bytes as a file and as a stream. Where both succeed, they must tell the same.
inline void read_both_ways(std::string_view bytes) {
    const MemorySource source(bytes);
    const auto open = [&] { return source.stream(0, source.size()); };
    std::optional<binary::Library> from_file, from_stream;
    accepted([&] { from_file = binary::read_library(source, {.list_modules = true}); });
    accepted([&] { from_stream = binary::read_library(*open(), bytes.size(), {.list_modules = true}, open); });
    accepted([&] { binary::read_library(*open(), std::nullopt, {.quick = true}); });
    if (!from_file) return;
    from_file->glibc();
    compare_with_abridged(bytes, *from_file);
    for (const auto& shape : from_file->shapes)
        expect(Shape::parse(shape.str()).has_value(), "a shape can be read back");
    for (const auto& bundle : from_file->bundles)
        expect(rocm::Bundle::parse(bundle.str()).has_value(), "a bundle can be read back");
    if (!from_stream) return;
    expect(strings_of(from_file->bundles) == strings_of(from_stream->bundles), "both readers find the same bundles");
    expect(strings_of(from_file->shapes) == strings_of(from_stream->shapes), "both readers find the same modules");
    expect(from_file->linkage.needed == from_stream->linkage.needed, "both readers find the same needs");
}

}  // namespace envresolve
