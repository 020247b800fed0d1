#include "image/archive.hpp"

#include "binary/compression.hpp"
#include "image/archive_members.hpp"
#include "image/flat_image.hpp"
#include "image/layered_tree.hpp"
#include "image/manifest.hpp"
#include "os/process.hpp"
#include "os/program_output.hpp"
#include "os/variables.hpp"
#include "util/lists.hpp"
#include "util/log.hpp"

namespace envresolve::image {
namespace {

/// One of the images in an archive.
struct Listed {
    Json entry;
    Strings names;
};

bool answers_to_tag(const std::string& name, const std::string& tag) {
    return name == tag || name.ends_with("/" + tag) || name.ends_with(":" + tag) || name == tag + ":latest" ||
           name.ends_with("/" + tag + ":latest");
}

/// Those with the tag. Throws if there is none, or if there are several that `identity_field` tells apart.
std::vector<Json> entries_with_tag(const std::vector<Listed>& images, const std::string& tag,
                                   const char* identity_field) {
    std::vector<Json> entries;
    Strings all_names;
    Strings identities;
    for (const auto& [entry, names] : images) {
        append(all_names, names);
        const auto is_it = [&](const std::string& name) { return answers_to_tag(name, tag); };
        if (!tag.empty() && std::ranges::none_of(names, is_it)) continue;
        entries.push_back(entry);
        // One image may have an entry for each platform.
        if (!entry.contains("platform")) add_unique(identities, text_field(entry, identity_field));
    }
    if (images.empty()) throw bad_input("it lists no image");
    if (entries.empty()) throw bad_input("it has no image '{}', but only {}", tag, in_prose(all_names));
    if (identities.size() > 1) {
        throw bad_input("it holds several images ({}); name one, as in docker-archive:FILE:TAG or oci:FOLDER:TAG",
                        join(all_names, ", "));
    }
    return entries;
}

Json parsed_member(const ArchiveMembers& members, const std::string& path) {
    const auto text = members.document(path);
    if (!text) throw bad_input("its member {} is missing; the archive may be truncated", path);
    return located(path, [&] { return parse_json(*text); });
}

Contents contents_of(const SharedMembers& members, const Json& config, const Strings& paths,
                     const std::vector<LayerBlob>& blobs) {
    const auto read_files = [=] {
        return stack_layers(paths.size(), [&](std::size_t i) { return members->layer(paths[i], blobs[i]); });
    };
    return {.configuration = configuration_of(config), .read_files = read_files};
}

Contents open_docker_archive(const SharedMembers& members, const std::string& tag) {
    const auto manifest = parsed_member(*members, "manifest.json");
    if (!manifest.is_array()) throw bad_input("manifest.json is not a list of images");
    std::vector<Listed> images;
    for (const auto& entry : manifest) images.push_back({.entry = entry, .names = texts_field(entry, "RepoTags")});
    const auto entry = entries_with_tag(images, tag, "Config").front();
    const auto config = parsed_member(*members, text_field(entry, "Config"));
    const auto paths = texts_field(entry, "Layers");
    const auto tar_digests = texts_field(object_field(config, "rootfs"), "diff_ids");
    std::vector<LayerBlob> blobs;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        auto& blob = blobs.emplace_back(LayerBlob{.sha256 = sha256_in_path(paths[i])});
        if (blob.sha256.empty() && i < tar_digests.size()) blob.tar_sha256 = sha256_in_digest(tar_digests[i]);
    }
    return contents_of(members, config, paths, blobs);
}

Contents open_oci_layout(const SharedMembers& members, const std::string& tag, Platform platform) {
    const auto index = parsed_member(*members, "index.json");
    std::vector<Listed> images;
    for (const auto& entry : list_field(index, "manifests")) {
        auto& names = images.emplace_back(Listed{.entry = entry}).names;
        for (const auto* key : {"org.opencontainers.image.ref.name", "io.containerd.image.name"}) {
            if (auto name = text_field(object_field(entry, "annotations"), key); !name.empty())
                names.push_back(std::move(name));
        }
    }
    const auto path_of = [](const std::string& sha256) { return "blobs/sha256/" + sha256; };
    const auto find = [&](const std::string& sha256) { return members->document(path_of(sha256)); };
    const auto manifest = read_manifest({{"manifests", entries_with_tag(images, tag, "digest")}}, platform, find);
    const auto paths = strings_of(manifest.layers, [&](const LayerBlob& blob) { return path_of(blob.sha256); });
    return contents_of(members, document_by_hash(manifest.config_sha256, find), paths, manifest.layers);
}

/// Docker's own list comes first, since its index may name platforms that were not saved.
Contents open_members(const SharedMembers& members, const std::string& tag, Platform platform) {
    if (members->document("index.json") && !members->document("manifest.json"))
        return open_oci_layout(members, tag, platform);
    return open_docker_archive(members, tag);
}

bool is_named_as_in_archive(std::string_view path) {
    constexpr std::size_t digits = 64;
    consume(path, "./");
    consume(path, "sha256:");
    return has(words("blobs manifest.json index.json oci-layout repositories"), cut(path, "/").first) ||
           (path.size() >= digits && path.find_first_not_of("0123456789abcdef") >= digits);
}

}  // namespace

bool starts_as_image_archive(const Source& file) {
    std::string start(16 << 10, '\0');
    bool found = false;
    try {
        start.resize(binary::decompressed(*file.stream(0, file.size()))->read_fully(start));
        binary::list_tar(MemorySource(start), [&](const binary::TarEntry& entry, std::optional<std::uint64_t>) {
            found = found || is_named_as_in_archive(entry.path);
        });
    } catch (const Error&) {
        // Only its start was given, so it seems cut short.
        return found;
    }
    return found;
}

Contents open_archive(const std::shared_ptr<const Source>& file, const std::string& identity, const std::string& tag,
                      Platform platform, const context::Context& context) {
    const LayerReader reader(context.catalog, context.cache);
    const bool is_archive = starts_as_image_archive(*file);
    if (is_archive && !binary::starts_tar(file->read(0, std::min(file->size(), binary::tar_head_size), "its start"))) {
        const auto start = [&] { return file->stream(0, file->size()); };
        return open_members(members_of_stream(start, file->size(), identity, reader, context.cache), tag, platform);
    }
    const auto files = std::make_shared<LayeredTree>();
    files->add(reader.read(file, {.identity = identity}));
    if (!is_archive && !files->exists("/oci-layout") && !files->exists("/manifest.json")) return open_root(files);
    return open_members(members_of_tree(files, reader), tag, platform);
}

Image find_layout(const fs::path& folder, const std::string& tag, Platform platform, const context::Context& context) {
    const auto members = members_of_tree(os::tree_under(folder), LayerReader(context.catalog, context.cache));
    // These name all else by its hash.
    const auto lists = members->document("index.json").value_or("") + members->document("manifest.json").value_or("");
    return {.identity = fmt::format("{} {} {}", fs::absolute(folder).native(), tag, lists),
            .open = [=] { return open_members(members, tag, platform); }};
}

Image find_in_daemon(const std::string& name, Platform platform, const context::Context& context) {
    if (name.empty() || name.starts_with('-')) throw bad_input("that is no image's name");
    const std::string engine = os::find_program("docker") || !os::find_program("podman") ? "docker" : "podman";
    const auto answer = os::run_program({engine, "image", "inspect", "--format", "{{.Id}}", name});
    const std::string id(trim(answer.out));
    if (!answer.ok() || id.empty()) {
        const bool is_absent = contains(lower(answer.err), "no such image") || contains(answer.err, "image not known");
        if (is_absent) throw bad_input("{} has no such image", engine);
        throw unavailable("{} {}: {}", engine, answer.ending(), trim(answer.err));
    }
    const auto open = [=, &context] {
        const auto start = [&] {
            log(LogLevel::progress, "reading the image from {}", engine);
            return os::output_of_program({engine, "save", id});
        };
        const LayerReader reader(context.catalog, context.cache);
        return open_members(members_of_stream(start, std::nullopt, id, reader, context.cache), "", platform);
    };
    return {.identity = id, .open = open};
}

}  // namespace envresolve::image
