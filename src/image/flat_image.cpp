#include "image/flat_image.hpp"

#include "fleet/job_launches.hpp"
#include "image/squash_tree.hpp"
#include "os/closed_tree.hpp"
#include "os/file_source.hpp"
#include "util/bytes.hpp"
#include "util/shell.hpp"

namespace envresolve::image {
namespace {

constexpr std::size_t sif_header_size = 128;
constexpr std::size_t sif_descriptor_size = 585;
constexpr std::uint64_t max_sif_descriptors = 10'000;
constexpr std::uint32_t sif_partition = 0x4004;
constexpr std::uint32_t sif_root_part = 2, sif_overlay_part = 4;
constexpr std::uint32_t sif_squashfs = 1;

constexpr auto apptainer_folder = "/.singularity.d";
constexpr auto enroot_command = "/etc/rc";

/// Apptainer sources every script in this folder. Those of its own making only set up the shell.
Variables variables_of_apptainer(const os::FileTree& files) {
    const auto folder = fs::path(apptainer_folder) / "env";
    std::string script;
    for (const auto& name : files.names_in(folder)) {
        const bool is_its_own = name.ends_with("base.sh") || name.ends_with("apps.sh") || name == "99-runtimevars.sh";
        if (name.ends_with(".sh") && !is_its_own) script += shell_line({".", folder / name}) + "\n";
    }
    return fleet::variables_after(script, {.files = files, .variables = {{"PATH", usual_search_path}}});
}

Variables variables_in_list(std::string_view text) {
    Variables variables;
    for (const auto line : words(text, "\r\n")) {
        auto [name, value] = cut(line, "=");
        if (value.ends_with('"') && consume(value, "\"") && !value.empty()) value.remove_suffix(1);
        if (!name.starts_with('#') && contains(line, "=")) variables[std::string(name)] = value;
    }
    return variables;
}

Configuration configuration_in_root(const os::FileTree& files) {
    if (files.is_folder(apptainer_folder)) {
        return {.variables = variables_of_apptainer(files),
                .entry_point = {fs::path(apptainer_folder) / "runscript"},
                .is_for_apptainer = true};
    }
    Configuration found{.variables = variables_in_list(files.read("/etc/environment").value_or(""))};
    if (files.is_file(enroot_command)) found.entry_point = {enroot_command};
    return found;
}

}  // namespace

bool starts_sif(std::string_view head) {
    constexpr std::size_t magic_offset = 32;
    return head.size() > magic_offset && head.substr(magic_offset).starts_with("SIF_MAGIC");
}

SifPartitions read_sif(const Source& file) {
    const auto header_bytes = file.read(0, sif_header_size, "the SIF header");
    const Bytes header(header_bytes, "the SIF header");
    const auto count = header.u64(88);
    if (count > max_sif_descriptors) throw bad_input("it has more than the limit of {} parts", max_sif_descriptors);
    const auto table = file.read(header.u64(96), count * sif_descriptor_size, "the SIF's list of parts");
    std::optional<std::uint64_t> root;
    bool has_overlay = false;
    for (std::size_t i = 0; i < count; ++i) {
        const auto part = Bytes(table, "the SIF's list of parts").slice(i * sif_descriptor_size, sif_descriptor_size);
        const bool is_used = part.get<char>(4) != 0;
        if (!is_used || part.u32(0) != sif_partition) continue;
        has_overlay = has_overlay || part.u32(205) == sif_overlay_part;
        if (part.u32(205) != sif_root_part) continue;
        if (part.u32(201) != sif_squashfs) throw unavailable("its root is encrypted, or is no squashfs");
        root = part.u64(17);
        file.require(*root, part.u64(25), "the SIF's root");
    }
    if (!root) throw unavailable("it has no root partition; an OCI-SIF is not read");
    return {.root_offset = *root, .has_overlay = has_overlay};
}

Contents open_root(const std::shared_ptr<const os::FileTree>& files) {
    return {.configuration = configuration_in_root(*files), .read_files = [files] { return files; }};
}

Contents open_squashed_image(const fs::path& file) {
    const os::FileSource bytes(file);
    const bool is_sif = starts_sif(bytes.read(0, std::min<std::uint64_t>(bytes.size(), sif_header_size), "its start"));
    const auto partitions = is_sif ? read_sif(bytes) : SifPartitions();
    auto contents = open_root(open_squashfs(file, partitions.root_offset));
    contents.configuration.is_for_apptainer |= is_sif;
    contents.configuration.has_unread_overlay = partitions.has_overlay;
    return contents;
}

Image find_root(const fs::path& folder) {
    const auto watch = std::make_shared<os::FileWatch>(os::local_files());
    return {.identity = fs::canonical(folder),
            .open = [=] { return open_root(os::tree_under(folder, *watch)); },
            .watch = watch};
}

}  // namespace envresolve::image
