#include "image/image.hpp"

#include "binary/compression.hpp"
#include "image/archive.hpp"
#include "image/flat_image.hpp"
#include "image/registry.hpp"
#include "image/squash_tree.hpp"
#include "os/file_source.hpp"

namespace envresolve::image {
namespace {

constexpr std::string_view registry_transport = "docker://";
constexpr std::string_view daemon_transport = "docker-daemon:";
/// Each is followed by PATH or PATH:TAG.
constexpr std::string_view file_transports[] = {"docker-archive:", "oci-archive:", "oci:"};
constexpr std::string_view other_transports[] = {"library://", "oras://", "shub://", "containers-storage:"};

bool starts_with_any(std::string_view text, std::span<const std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool has_transport(const std::string& argument) {
    return argument.starts_with(registry_transport) || argument.starts_with(daemon_transport) ||
           starts_with_any(argument, file_transports) || starts_with_any(argument, other_transports);
}

/// Empty if it is no file that can be read.
std::string head_of_file(const fs::path& path) {
    if (!os::is_file(path)) return {};
    try {
        const os::FileSource file(path);
        return file.read(0, std::min<std::uint64_t>(file.size(), binary::tar_head_size), "its start");
    } catch (const Error&) {
        return {};
    }
}

bool is_tar(std::string_view head) { return binary::starts_tar(head) || binary::starts_compressed(head); }

bool is_layout(const fs::path& folder) {
    if (os::is_file(folder / "oci-layout")) return true;
    return os::is_file(folder / "manifest.json") && os::is_file(folder / "repositories");
}

bool is_root(const fs::path& folder) {
    const auto holds = [&](std::string_view name) {
        std::error_code absent;
        return fs::exists(fs::symlink_status(folder / name, absent));
    };
    std::error_code fault;
    return std::ranges::any_of(words("usr .singularity.d etc/os-release etc/passwd"), holds) &&
           std::ranges::none_of(words("pyvenv.cfg conda-meta .venv .pixi"), holds) &&
           !fs::equivalent(folder, "/", fault);
}

bool is_image_but_no_tar(const std::string& argument, std::string_view head) {
    if (has_transport(argument) || starts_sif(head) || starts_squashfs(head)) return true;
    if (os::is_folder(argument)) return is_layout(argument) || is_root(argument);
    return has(words(".sif .simg .sqsh .squashfs"), fs::path(argument).extension().native());
}

Image find_local_image(const fs::path& path, const std::string& tag, Platform platform,
                       const context::Context& context) {
    if (os::is_folder(path)) return is_layout(path) ? find_layout(path, tag, platform, context) : find_root(path);
    const auto file = std::make_shared<os::FileSource>(path);
    const auto identity = fmt::format("{} {} {}", fs::absolute(path).native(), os::identity_of(path), tag);
    const auto head = head_of_file(path);
    if (starts_sif(head) || starts_squashfs(head))
        return {.identity = identity, .open = [path] { return open_squashed_image(path); }};
    if (!is_tar(head)) throw bad_input("it is no SIF, squashfs or tar file, or its start is damaged");
    return {.identity = identity,
            .open = [=, &context] { return open_archive(file, identity, tag, platform, context); }};
}

}  // namespace

bool names_image(const std::string& argument) {
    const auto head = head_of_file(argument);
    if (is_image_but_no_tar(argument, head) || is_tar(head)) return true;
    const auto is_its_ending = [&](std::string_view ending) { return argument.ends_with(ending); };
    return !os::is_folder(argument) && std::ranges::any_of(words(".tar .tar.gz .tgz .tar.zst"), is_its_ending);
}

bool names_image_and_no_package(const std::string& argument) {
    // A distribution's package, unpacked, has a usr folder too.
    if (os::is_folder(argument) && !is_layout(argument) && !os::is_folder(fs::path(argument) / "etc")) return false;
    const auto head = head_of_file(argument);
    return is_image_but_no_tar(argument, head) || (is_tar(head) && starts_as_image_archive(os::FileSource(argument)));
}

Image find_image(const std::string& argument, Platform platform, const context::Context& context) {
    std::string_view rest = argument;
    if (consume(rest, registry_transport)) return find_in_registry(must(Reference::parse(rest)), platform, context);
    if (consume(rest, daemon_transport)) return find_in_daemon(std::string(rest), platform, context);
    if (starts_with_any(argument, other_transports))
        throw unavailable("that transport is not read; pull or save the image, and check the file");
    if (!starts_with_any(argument, file_transports)) return find_local_image(argument, "", platform, context);
    rest = cut(rest, ":").second;
    if (os::is_file(rest) || os::is_folder(rest)) return find_local_image(rest, "", platform, context);
    const auto [path, tag] = cut(rest, ":");
    return find_local_image(path, std::string(tag), platform, context);
}

std::string label_of(const std::string& argument) {
    if (!argument.starts_with(registry_transport)) return argument;
    const auto at = argument.rfind('@', argument.rfind("@sha256:") - 1);
    return at == argument.npos ? argument : std::string(registry_transport) + argument.substr(at + 1);
}

std::string machine_named(const std::string& architecture) {
    if (architecture == "amd64") return "x86_64";
    if (architecture == "arm64") return "aarch64";
    return architecture;
}

}  // namespace envresolve::image
