#include "model/remedy.hpp"

#include "util/lists.hpp"

namespace envresolve::inline model {
namespace {

std::string folders_of_wheels(const std::string& python) {
    constexpr auto listing = R"(import glob, nvidia; print(*glob.glob(nvidia.__path__[0] + "/*/lib"), sep=":"))";
    return fmt::format("\"$({})\"", shell_line({python, "-c", listing}));
}

struct Wording {
    std::string operator()(std::monostate /*none*/) const { return {}; }
    std::string operator()(const Advice& advice) const { return advice.text; }
    std::string operator()(const Install& install) const { return command_line(install.steps, install.shell); }

    std::string operator()(const ChooseAgain& choice) const {
        Strings call{"envresolve", "suggest"};
        if (!choice.package.empty()) call.push_back(choice.package);
        append(call, choice.target_flags);
        return shell_line(call);
    }

    std::string operator()(const ChangePackages& change) const {
        Strings parts;
        if (!change.remove.empty()) parts.push_back("uninstall " + in_prose(change.remove));
        if (!change.install.empty())
            parts.push_back((change.force ? "reinstall " : "install ") + in_prose(change.install));
        return join(parts, ", then ");
    }

    std::string operator()(const EditVariable& edit) const {
        if (edit.entry.empty()) return "unset " + join(edit.names, " ");
        return fmt::format("take {} out of {}", shell_quoted(edit.entry), in_prose(edit.names));
    }

    std::string operator()(const SetVariable& set) const {
        return fmt::format("export {}={}", set.name, shell_quoted(set.value));
    }

    std::string operator()(const ExtendLibraryPath& path) const {
        const auto folders =
            path.folders.empty() ? folders_of_wheels(path.python) : shell_quoted(join(path.folders, ":"));
        return fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}", folders);
    }

    std::string operator()(const ChangeDriver& change) const {
        if (change.or_newer) return fmt::format("install driver {} or newer", change.branch);
        return fmt::format("install a driver of branch {}", change.branch);
    }
};

}  // namespace

std::string wording_of(const Remedy& remedy) { return std::visit(Wording(), remedy); }

Json remedy_to_json(const Remedy& remedy) {
    auto object = Json::object();
    if (const auto* choice = std::get_if<ChooseAgain>(&remedy)) {
        object["choose"] = choice->package;
        put(object, "target", choice->target_flags);
    } else if (const auto* change = std::get_if<ChangePackages>(&remedy)) {
        object["force"] = change->force;
        put(object, "remove", change->remove);
        put(object, "install", change->install);
    } else if (const auto* edit = std::get_if<EditVariable>(&remedy)) {
        object["edit"] = edit->names;
        put(object, "entry", edit->entry);
    } else if (const auto* set = std::get_if<SetVariable>(&remedy)) {
        object["set"] = set->name;
        put(object, "value", set->value);
    } else if (const auto* path = std::get_if<ExtendLibraryPath>(&remedy)) {
        object["folders"] = path->folders;
    } else if (const auto* driver = std::get_if<ChangeDriver>(&remedy)) {
        object["driver"] = driver->branch;
        object["or_newer"] = driver->or_newer;
    } else {
        put(object, "advice", wording_of(remedy));
        if (const auto* advice = std::get_if<Advice>(&remedy)) put(object, "debian", advice->debian_packages);
    }
    return object;
}

Remedy remedy_from_json(const Json& object) {
    if (object.contains("choose"))
        return ChooseAgain{.package = text_field(object, "choose"), .target_flags = texts_field(object, "target")};
    if (const auto force = flag_field(object, "force")) {
        return ChangePackages{
            .remove = texts_field(object, "remove"), .install = texts_field(object, "install"), .force = *force};
    }
    if (object.contains("edit"))
        return EditVariable{.names = texts_field(object, "edit"), .entry = text_field(object, "entry")};
    if (object.contains("set"))
        return SetVariable{.name = text_field(object, "set"), .value = text_field(object, "value")};
    if (object.contains("folders")) return ExtendLibraryPath{.folders = texts_field(object, "folders")};
    if (const auto or_newer = flag_field(object, "or_newer"))
        return ChangeDriver{.branch = static_cast<unsigned>(number_field(object, "driver")), .or_newer = *or_newer};
    if (object.contains("advice"))
        return Advice{.text = text_field(object, "advice"), .debian_packages = texts_field(object, "debian")};
    return {};
}

}  // namespace envresolve::inline model
