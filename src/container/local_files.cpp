#include "container/local_files.hpp"

#include "net/url.hpp"
#include "os/files.hpp"

namespace envresolve::container {
namespace {

/// An argument, cut around the path that it names.
struct LocalArgument {
    std::string* argument = nullptr;
    std::string before;  ///< Such as "name @ file://".
    fs::path path;       ///< Absolute.
    std::string after;   ///< Extras, or a fragment.
};

std::optional<LocalArgument> local_argument(std::string& argument, bool follows_path_option) {
    LocalArgument local{.argument = &argument};
    std::string_view rest = argument;
    if (const auto at = rest.find("file://"); at != rest.npos) {
        local.before = argument.substr(0, at) + "file://";
        const auto address = cut(rest.substr(at), "#").first;
        local.path = net::local_path_of(address).value_or("");
        local.after = rest.substr(at + address.size());
    } else if (follows_path_option || rest.starts_with('.') || (contains(rest, "/") && !contains(rest, "://"))) {
        const auto extras = rest.ends_with(']') ? std::min(rest.rfind('['), rest.size()) : rest.size();
        local.path = rest.substr(0, extras);
        local.after = rest.substr(extras);
    }
    if (!os::is_file(local.path) && !os::is_folder(local.path)) return std::nullopt;
    local.path = fs::canonical(local.path);
    return local;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// The nearest folder that holds them all. Without a project, the working folder if it will do, since that is where
/// the file is most likely kept.
fs::path context_for(const std::vector<LocalArgument>& locals, const std::vector<fs::path>& also_held) {
    const auto holds_all = [&](const fs::path& folder) {
        return std::ranges::all_of(locals, [&](const LocalArgument& local) { return lies_in(local.path, folder); }) &&
               std::ranges::all_of(also_held, [&](const fs::path& path) { return lies_in(path, folder); });
    };
    if (auto here = fs::current_path(); also_held.empty() && holds_all(here)) return here;
    auto folder = locals.front().path;
    while (!os::is_folder(folder) || !holds_all(folder)) folder = folder.parent_path();
    return folder;
}

}  // namespace

LocalFiles move_local_files(const std::vector<Strings*>& argument_lists, const std::vector<fs::path>& also_held) {
    const Strings path_options{"-e", "--editable", "-c"};
    std::vector<LocalArgument> locals;
    for (auto* arguments : argument_lists) {
        bool follows_path_option = false;
        for (auto& argument : *arguments) {
            if (auto local = local_argument(argument, follows_path_option)) locals.push_back(*std::move(local));
            follows_path_option = has(path_options, argument);
        }
    }
    if (locals.empty()) return {};

    LocalFiles files{.context = context_for(locals, also_held)};
    for (const auto& local : locals) {
        const auto relative = local.path.lexically_relative(files.context);
        const std::string inside = relative == "." ? fs::path(sources_inside) : sources_inside / relative;
        *local.argument = local.before + (local.before.empty() ? inside : net::percent_encoded(inside)) + local.after;
        const auto holds_it = [&](const LocalArgument& other) {
            return other.path != local.path && lies_in(local.path, other.path);
        };
        if (std::ranges::none_of(locals, holds_it)) add_unique(files.paths, relative);
    }
    return files;
}

}  // namespace envresolve::container
