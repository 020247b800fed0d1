#include "image/image_system.hpp"

#include "environment/loader.hpp"
#include "image/c_library.hpp"

namespace envresolve::image {
namespace {

constexpr auto compat_folder = "/usr/local/cuda/compat";

/// The user is a name or a number, and may be followed by a group.
std::string home_of(std::string_view user, const os::FileTree& files) {
    user = user.empty() ? "0" : cut(user, ":").first;
    const auto accounts = files.read("/etc/passwd").value_or("");
    for (const auto line : words(accounts, "\n")) {
        const auto fields = split(line, ':');
        if (fields.size() > 5 && (fields[0] == user || fields[2] == user)) return std::string(fields[5]);
    }
    return "/";
}

std::vector<unsigned> branches_in_note(const std::string& note) {
    std::vector<unsigned> branches;
    const auto fields = Json::parse(note, nullptr, false);
    if (!fields.is_object() || !fields.contains("Driver")) return branches;
    for (const auto& branch : fields["Driver"]) {
        if (branch.is_number_unsigned()) branches.push_back(branch.get<unsigned>());
    }
    return branches;
}

/// A driver's library has its version in its real name, and a stub has none.
DriverLibrary driver_library_of(const LoadedFile& file, const os::FileTree& files) {
    const auto real = files.real_path(file.path);
    const auto version = DriverVersion::try_parse(cut(real.filename().native(), ".so.").second);
    if (!version || version->size() == 1 || contains(real.native(), "/stubs/")) return {.file = file};
    const auto source = files.open(real);
    const auto note = located(real.native(), [&] { return binary::Elf(*source).forward_compatibility_note(); });
    const bool is_compat = !note.empty() || contains(real.native(), "compat");
    return {.kind = is_compat ? DriverLibrary::Kind::compat : DriverLibrary::Kind::copy,
            .file = file,
            .version = *version,
            .branches = branches_in_note(note)};
}

std::optional<DriverLibrary> spare_compat_in(environment::Loader& loader, const os::FileTree& files) {
    for (const auto& name : files.names_in(compat_folder)) {
        if (!glob_matches("libcuda.so.*.*", name)) continue;
        if (const auto file = loader.open(fs::path(compat_folder) / name, LoadedFile::Route::own_path))
            return driver_library_of(*file, files);
    }
    return std::nullopt;
}

}  // namespace

System system_of(const os::FileTree& files, const Configuration& configuration, Platform usual_platform) {
    System system{.files = files,
                  .variables = configuration.variables,
                  .platform = usual_platform,
                  .working_folder = configuration.working_folder,
                  .is_image = true};
    const auto machine = configuration.machine.empty() ? machine_of_programs(files) : configuration.machine;
    if (machine == "x86_64") system.platform = Platform::linux_x86_64;
    if (machine == "aarch64") system.platform = Platform::linux_aarch64;
    system.variables.emplace("PATH", usual_search_path);
    // Apptainer gives it the user's own.
    if (!configuration.is_for_apptainer) system.variables.emplace("HOME", home_of(configuration.user, files));
    system.glibc = glibc_of(system);
    return system;
}

ImageFacts facts_of(const Configuration& configuration) {
    return {.machine = configuration.machine,
            .is_for_windows = configuration.is_for_windows,
            .has_unread_overlay = configuration.has_unread_overlay,
            .is_run_by_apptainer = configuration.is_for_apptainer};
}

ImageFacts facts_of(const Configuration& configuration, const System& system) {
    auto facts = facts_of(configuration);
    if (facts.machine.empty()) facts.machine = machine_of_programs(system.files);
    facts.has_only_musl = !system.glibc && has_musl(system);
    facts.variables = system.variables;
    environment::Loader loader(system, machine_of(system.platform));
    if (const auto found = loader.find("libcuda.so.1", {}))
        facts.found_driver = driver_library_of(*found, system.files);
    facts.compat = spare_compat_in(loader, system.files);
    return facts;
}

}  // namespace envresolve::image
