#include "resolve/requirement_files.hpp"

#include "package/family.hpp"
#include "resolve/need.hpp"
#include "util/documents.hpp"

namespace envresolve {
namespace {

enum class Kind { requirements, environment, project };

Kind kind_of(const fs::path& file, std::string_view text) {
    const auto extension = lower(file.extension().native());
    if (extension == ".yml" || extension == ".yaml") return Kind::environment;
    if (extension == ".toml") return Kind::project;
    for (const auto line : split(text, '\n')) {
        if (lower(line).starts_with("dependencies:")) return Kind::environment;
        if (line.starts_with("[project") || line.starts_with("[tool.") || line.starts_with("[build-system"))
            return Kind::project;
    }
    return Kind::requirements;
}

bool has_gpu_builds(const std::string& package) { return family_of(package).role < Family::Role::library; }

/// These choose a CUDA or an interpreter, which is what we are asked to do.
bool is_selector(const std::string& package) {
    return has(words("cudatoolkit pytorch-cuda cuda-version cpuonly pytorch-mutex libtorch"), package);
}

struct CondaEnvironment {
    Strings channels;
    Strings specs;
    Strings pip_lines;
};

CondaEnvironment parse_environment(std::string_view text) {
    const auto document = parse_yaml(text);
    auto fields = Json::object();
    for (const auto& [key, value] : document.items()) fields[lower(key)] = value;
    if (find_field(fields, "dependencies") == nullptr) throw bad_input("it has no \"dependencies\" list");
    CondaEnvironment environment{texts_field(fields, "channels")};
    for (const auto& entry : list_field(fields, "dependencies")) {
        if (entry.is_string()) {
            environment.specs.push_back(entry.get<std::string>());
        } else if (entry.is_object() && entry.size() == 1 && lower(entry.begin().key()) == "pip") {
            std::ranges::copy(texts_field(entry, entry.begin().key()), std::back_inserter(environment.pip_lines));
        } else if (!entry.is_null()) {
            throw bad_input("the dependency {} is neither a package nor a \"pip:\" list", dump_json(entry, -1));
        }
    }
    return environment;
}

void read_environment(Request& request, std::string_view text, const fs::path& folder) {
    const auto environment = parse_environment(text);
    const auto gpu_spec = [](const auto& spec) { return has_gpu_builds(must(parse_conda_spec(spec)).name()); };
    const bool translated = !request.wants_conda() && std::ranges::any_of(environment.specs, gpu_spec);
    for (const auto& spec : environment.specs) {
        const auto requirement = must(parse_conda_spec(spec)).requirement;
        const auto& clauses = requirement.specifier.clauses;
        if (requirement.name == "python") {
            if (clauses.size() == 1 && clauses[0].op == Clause::Operator::equal &&
                clauses[0].version.release.size() > 1)
                request.python = must(Python::parse(clauses[0].version.series()));
        } else if (is_selector(requirement.name)) {
            request.notes.push_back(
                note(Cause::unknown, fmt::format("{} is set aside, since the CUDA is chosen for the GPU", spec)));
        } else if (has_gpu_builds(requirement.name) || (translated && requirement.name != "pip")) {
            request.requirements.push_back(requirement);
        } else if (requirement.name != "pip") {
            request.conda_specs.push_back(lower(spec));
            request.constraints.push_back(requirement);
        }
    }
    for (const auto& channel : environment.channels) {
        if (!has(words("defaults nodefaults pytorch nvidia"), channel)) add_unique(request.channels, channel);
    }
    Request for_pip;
    located("pip", [&] {
        read_requirements_text(request.wants_conda() ? for_pip : request, join(environment.pip_lines, "\n"), folder);
    });
    for (const auto& requirement : for_pip.requirements) request.pip_arguments.push_back({requirement.str()});
    for (const auto& page : for_pip.indexes.links()) request.pip_arguments.push_back({"--find-links", page});
    for (const auto& index : for_pip.indexes.extras()) request.pip_arguments.push_back({"--extra-index-url", index});
    std::ranges::copy(for_pip.pip_arguments, std::back_inserter(request.pip_arguments));
}

/// Poetry's "^1.2" allows what keeps the first non-zero number, and "~1.2" what keeps the minor one.
std::string from_poetry(std::string_view constraint) {
    constraint = trim(constraint);
    if (constraint.empty() || constraint == "*") return "";
    if (is_digit(constraint[0])) return "==" + std::string(constraint);
    if (constraint.starts_with("~=") || (constraint[0] != '^' && constraint[0] != '~')) return std::string(constraint);
    const auto lowest = must(Version::parse(constraint.substr(1)));
    auto limit = lowest.base();
    const auto first_nonzero =
        static_cast<std::size_t>(std::ranges::find_if(limit.release, std::identity()) - limit.release.begin());
    limit.release.resize(std::min(constraint[0] == '~' ? 2 : first_nonzero + 1, limit.release.size()));
    ++limit.release.back();
    return fmt::format(">={},<{}", lowest.without_local().str(), limit.str());
}

void read_project(Request& request, std::string_view text) {
    const auto document = parse_toml(text);
    const auto table = [&](const char* path) { return document.value(Json::json_pointer(path), Json::object()); };
    const auto before = request.requirements.size();
    for (const auto& dependency : texts_field(table("/project"), "dependencies")) add_requirement(request, dependency);
    const auto poetry = table("/tool/poetry/dependencies");
    for (const auto& [name, value] : poetry.items()) {
        if (lower(name) == "python" || (value.is_object() && value.value("optional", false))) continue;
        const auto extras = value.is_object() ? texts_field(value, "extras") : Strings();
        const auto versions = value.is_string()   ? value.get<std::string>()
                              : value.is_object() ? text_field(value, "version")
                                                  : "";
        add_requirement(request, fmt::format("{}[{}]{}", name, join(extras, ","), from_poetry(versions)));
    }
    for (const auto& constraint : texts_field(table("/tool/uv"), "constraint-dependencies"))
        request.constraints.push_back(must(Requirement::parse(constraint)));
    if (request.requirements.size() == before)
        throw bad_input("it lists no dependencies under [project] or [tool.poetry]");
}

}  // namespace

void read_requirement_file(Request& request, const fs::path& file) {
    const auto text = read_text_file(file);
    located(file.native(), [&] {
        switch (kind_of(file, text)) {
            case Kind::requirements: return read_requirements_text(request, text, file.parent_path());
            case Kind::environment: return read_environment(request, text, file.parent_path());
            case Kind::project: return read_project(request, text);
        }
    });
}

bool asks_for_conda(const fs::path& file) {
    // A pipe can be read only once.
    const auto text = is_file(file) ? read_text_file(file) : "";
    if (text.empty() || kind_of(file, text) != Kind::environment) return false;
    const auto environment = located(file.native(), [&] { return parse_environment(text); });
    const auto is_gpu = [](const std::string& line) {
        return has_gpu_builds(Requirement::name_in(contains(line, "::") ? cut(line, "::").second : line));
    };
    return std::ranges::any_of(environment.specs, is_gpu) || std::ranges::none_of(environment.pip_lines, is_gpu);
}

}  // namespace envresolve
