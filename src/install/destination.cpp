#include "install/destination.hpp"

#include "os/variables.hpp"
#include "probe/local_python.hpp"
#include "probe/local_system.hpp"

namespace envresolve::install {
namespace {

std::optional<fs::path> prefix_of(const Destination& destination, const Target& target) {
    if (destination.kind == Destination::Kind::given) return destination.prefix;
    if (destination.kind != Destination::Kind::active || target.platform != own_platform()) return std::nullopt;
    auto system = probe::local_system();
    // Starting a Python takes longer than all the rest, and the command may be meant for another machine.
    if (!target.is_this_machine) system.ask_python = nullptr;
    return probe::active_prefix(system);
}

/// In the order in which Python looks into them.
std::vector<fs::path> site_folders_of(const fs::path& prefix, const Python& python, const os::FileTree& files,
                                      const fs::path& home) {
    const auto version = "python" + python.str();
    const auto own = prefix / "lib" / version / "site-packages";
    if (files.is_file(prefix / "pyvenv.cfg")) return {own};
    return {home / ".local/lib" / version / "site-packages", prefix / "local/lib" / version / "dist-packages", own};
}

}  // namespace

Occupants::Occupants(const Destination& destination, const Target& target)
    : files_(destination.image != nullptr ? destination.image->files : os::local_files()),
      is_faulty_(destination.kind == Destination::Kind::faulty) {
    const auto prefix = prefix_of(destination, target);
    if (!prefix || !target.python) return;
    const auto home = destination.image != nullptr ? destination.image->home() : os::home_folder();
    for (const auto& folder : site_folders_of(*prefix, *target.python, files_, home)) {
        try {
            read_site_folder(folder);
        } catch (const Error&) {
            // An installer could not see what it holds either.
            continue;
        }
    }
}

void Occupants::read_site_folder(const fs::path& folder) {
    for (const auto& listed : files_.names_in(folder)) {
        const auto entry = folder / listed;
        if (!entry.native().ends_with(".dist-info") && !entry.native().ends_with(".egg-info")) continue;
        const auto stem = entry.stem().native();
        const auto [name, rest] = cut(stem, "-");
        if (auto version = Version::try_parse(cut(rest, "-").first))
            records_.try_emplace(normal_name(name), Record{.version = *std::move(version), .folder = entry});
    }
}

std::optional<Version> Occupants::version_of(const std::string& package) const {
    const auto record = records_.find(package);
    if (record == records_.end()) return std::nullopt;
    return record->second.version;
}

bool Occupants::may_hold_other_variant(const std::string& package, const Version& version) const {
    if (is_faulty_) return true;
    const auto found = records_.find(package);
    if (found == records_.end()) return false;
    const auto& record = found->second;
    if (record.version.compare_public(version) != 0) return false;
    if (record.version.local != version.local) return true;
    // A version without a tag tells nothing of a build that came from a file or from conda.
    const auto installer = files_.read(record.folder / "INSTALLER").value_or("");
    const bool is_from_index = trim(installer) == "pip" || trim(installer) == "uv" || installer.starts_with("Poetry");
    return version.local.empty() && (!is_from_index || files_.is_file(record.folder / "direct_url.json"));
}

}  // namespace envresolve::install
