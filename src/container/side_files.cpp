#include "container/side_files.hpp"

#include "container/recipe_text.hpp"
#include "os/variables.hpp"
#include "util/log.hpp"

namespace envresolve::container {
namespace {

constexpr std::string_view own_mark = "# Written by envresolve";

bool is_absent(const fs::path& path) {
    std::error_code fault;
    return !fs::exists(fs::symlink_status(path, fault));
}

bool is_our_file(const fs::path& path) { return os::is_file(path) && os::read_text_file(path).starts_with(own_mark); }

/// Empty unless this is the portable build.
fs::path bundled_libraries() {
    for (const auto* relative : {"lib/envresolve", "../lib/envresolve"}) {
        if (auto folder = os::own_path().parent_path() / relative; os::is_folder(folder)) return folder;
    }
    return {};
}

/// The folder stays in version control, so that a build without the program still has something to copy.
void write_preflight(const fs::path& folder) {
    os::write_atomically(folder / ".gitignore",
                         fmt::format("{}, for the image's pre-flight check.\n*\n!.gitignore\n", own_mark));
    if (os::own_path().native().starts_with((folder / "").native())) return;
    for (const auto* part : {"bin", "lib"}) {
        fs::remove_all(folder / part);
        fs::create_directory(folder / part);
    }
    fs::copy_file(os::own_path(), folder / "bin/envresolve");
    fs::copy(bundled_libraries(), folder / "lib/envresolve");
    // The image's user is not the owner.
    constexpr auto open_to_all = fs::perms::others_read | fs::perms::others_exec;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.path().filename() != ".gitignore") fs::permissions(entry, open_to_all, fs::perm_options::add);
    }
    fs::permissions(folder, open_to_all, fs::perm_options::add);
}

/// A context that is wider than the project may be anyone's folder, so there the list goes with the file.
fs::path ignore_list_for(const Contents& contents, const RecipeOptions& options) {
    const auto& context = contents.local_files.context;
    if (context == contents.project.value().folder) return context / ".dockerignore";
    return options.file.native() + ".dockerignore";
}

std::string ignore_list(const Contents& contents) {
    const auto& project = contents.project.value();
    auto text = fmt::format("{}, which leaves it to you from now on.\n", own_mark);
    for (const auto& name : names_left_out(project)) text += fmt::format("**/{}\n", name);
    for (const auto& name : environments_in(project)) {
        const auto path = (project.folder / name).lexically_relative(contents.local_files.context);
        if (!has(names_left_out(project), name)) text += checked(path) + "\n";
    }
    return text;
}

/// By the last pattern that matches it or a folder above it. A star is taken to match slashes too.
bool is_ignored(const fs::path& relative, const std::string& list) {
    bool ignored = false;
    for (const auto line : words(list, "\n")) {
        auto pattern = trim(line);
        const bool is_exception = consume(pattern, "!");
        consume(pattern, "/");
        consume(pattern, "**/");
        if (pattern.ends_with('/')) pattern.remove_suffix(1);
        if (glob_matches(pattern, relative.native()) || glob_matches(pattern, relative.begin()->native()))
            ignored = !is_exception;
    }
    return ignored;
}

void warn_of_ignored_files(const std::vector<fs::path>& needed, const fs::path& context) {
    const auto list = context / ".dockerignore";
    if (!os::is_file(list)) return;
    for (const auto& path : needed) {
        const auto relative = path.lexically_relative(context);
        if (is_ignored(relative, os::read_text_file(list)))
            log(LogLevel::warning, "{0} seems to leave out {1}; add the line !{1}", fs::proximate(list).native(),
                relative.native());
    }
}

}  // namespace

fs::path hash_list_beside(const fs::path& file, Installer installer) {
    auto name = replace_all(lower(file.filename().native()), "dockerfile", "docker");
    std::ranges::replace_if(name, [](char c) { return !is_alnum(c); }, '_');
    return file.parent_path() / fmt::format("{}-{}.txt", is_conda(installer) ? "explicit" : "requirements", name);
}

fs::path preflight_beside(const fs::path& file, const Target& target) {
    if (target.platform != own_platform() || bundled_libraries().empty()) return {};
    return file.parent_path() / ".envresolve";
}

void check_side_files(const RecipeText& recipe, const RecipeOptions& options) {
    if (!recipe.hash_list.empty() && !is_absent(options.hash_list) && !is_our_file(options.hash_list))
        throw bad_input("{} was not written by envresolve, and would be lost; name another file with -o",
                        options.hash_list.native());
    const auto& folder = options.preflight;
    std::error_code fault;
    if (!folder.empty() && !is_absent(folder) && (fs::is_symlink(folder, fault) || !is_our_file(folder / ".gitignore")))
        throw bad_input("{} was not made by envresolve, and is in the way", folder.native());
}

std::vector<fs::path> write_side_files(const RecipeText& recipe, const Contents& contents,
                                       const RecipeOptions& options) {
    std::vector<fs::path> written;
    if (!recipe.hash_list.empty()) os::write_atomically(written.emplace_back(options.hash_list), recipe.hash_list);
    if (!options.preflight.empty()) write_preflight(written.emplace_back(options.preflight));
    if (!contents.project || options.format != ContainerFormat::docker) return written;
    warn_of_ignored_files(written, contents.local_files.context);
    const auto list = ignore_list_for(contents, options);
    if (is_absent(list) && is_absent(contents.local_files.context / ".dockerignore"))
        os::write_atomically(written.emplace_back(list), ignore_list(contents));
    return written;
}

}  // namespace envresolve::container
