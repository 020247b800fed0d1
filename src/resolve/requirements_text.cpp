// pip's requirements file format.
#include "net/url.hpp"
#include "python/wheel_name.hpp"
#include "resolve/need.hpp"
#include "resolve/requirement_files.hpp"
#include "util/environment.hpp"

namespace envresolve {
namespace {

constexpr std::size_t max_include_depth = 20, max_included_files = 1000;

/// What editors and web pages put in place of plain spaces, quotes and hyphens.
std::string with_plain_punctuation(std::string text) {
    for (const auto* space : {"\u00A0", "\u202F", "\u3000"}) text = replace_all(text, space, " ");
    for (const auto* quote : {"\u2018", "\u2019", "\u201C", "\u201D"}) text = replace_all(text, quote, "\"");
    return replace_all(text, "\u200B", "");
}

std::string_view without_comment(std::string_view line) {
    for (auto at = line.find('#'); at != line.npos; at = line.find('#', at + 1)) {
        if (at == 0 || is_space(line[at - 1])) return line.substr(0, at);
    }
    return line;
}

std::string with_variables(std::string_view line) {
    std::string result;
    while (contains(line, "${") && contains(cut(line, "${").second, "}")) {
        const auto [name, rest] = cut(cut(line, "${").second, "}");
        result.append(cut(line, "${").first)
            .append(variable(std::string(name).c_str()).value_or(fmt::format("${{{}}}", name)));
        line = rest;
    }
    return result.append(line);
}

std::string_view unquoted(std::string_view value) {
    const bool quoted = value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
    return quoted ? value.substr(1, value.size() - 2) : value;
}

bool is_location(std::string_view text) {
    const auto start = cut(text, "@").first;
    return text.starts_with('.') || text.starts_with('/') || contains(start, "://") ||
           (!contains(text, "@") && !contains(text, ";") &&
            (contains(text, "/") || text.ends_with(".whl") || text.ends_with(".tar.gz") || text.ends_with(".zip")));
}

void add_pip_requirement(Request& request, std::string_view text, bool constraint) {
    if (is_location(text)) {
        const auto wheel = WheelName::parse(file_name_in(text));
        if (!wheel) return request.pip_arguments.push_back({std::string(text)});
        return request.requirements.push_back(
            {.name = wheel->name,
             .url = is_url(text) ? std::string(text) : "file://" + percent_encoded(fs::absolute(text).native())});
    }
    auto requirement = must(Requirement::parse(text));
    // `pip freeze` in a conda environment names the folder in which conda's builders made each package.
    if (const auto path = requirement.url.starts_with("file:") ? local_path_of(requirement.url) : std::nullopt;
        path && !is_file(*path) && !is_folder(*path)) {
        request.notes.push_back(note(Cause::unknown, fmt::format("{} is taken by name, since {} is not here",
                                                                 requirement.name, path->native())));
        requirement.url.clear();
    }
    (constraint ? request.constraints : request.requirements).push_back(std::move(requirement));
}

class Reader {
public:
    explicit Reader(Request& request) : request_(request) {}

    void read(std::string_view text, const fs::path& folder, bool constraints) {
        std::string line;
        std::size_t number = 0;
        const auto plain = with_plain_punctuation(std::string(text)) + "\n";
        for (const auto part : split(plain, '\n')) {
            ++number;
            line += trim(without_comment(part));
            if (line.ends_with('\\')) {
                line.back() = ' ';
                continue;
            }
            located(fmt::format("line {}", number),
                    [&] { read_line(trim(with_variables(line)), folder, constraints); });
            line.clear();
        }
    }

private:
    void read_line(std::string_view line, const fs::path& folder, bool constraints) {
        if (line.empty()) return;
        if (line.starts_with('-')) return read_option(line, folder, constraints);
        const auto options = std::min(line.find(" --"), line.find("\t--"));
        if (contains(line, "--hash")) {
            add_unique(request_.notes,
                       note(Cause::unknown,
                            "a command cannot carry the file's hashes; `envresolve lock` writes a hashed file"));
        }
        add_pip_requirement(request_, trim(line.substr(0, options)), constraints);
    }

    void read_option(std::string_view line, const fs::path& folder, bool constraints) {
        const auto length = line.starts_with("--") ? std::min(line.find_first_of("= \t"), line.size())
                                                   : std::min<std::size_t>(2, line.size());
        const auto option = lower(line.substr(0, length));
        auto rest = trim(line.substr(length));
        consume(rest, "=");
        const auto is = [&](std::string_view names) { return has(words(names), option); };
        const bool is_flag = is("--pre --prefer-binary --require-hashes --no-index");
        const auto value = is_flag ? "" : std::string(unquoted(trim(cut(rest, " --").first)));
        if (value.empty() && !is_flag) throw bad_input("{} needs a value", option);
        const auto address = is_url(value) || !fs::exists(folder / value) ? value : (folder / value).string();
        if (is("-r --requirement -c --constraint")) {
            include(value, folder, constraints || is("-c --constraint"));
        } else if (is("-i --index-url")) {
            request_.indexes.give(address);
        } else if (is("--extra-index-url")) {
            request_.indexes.give_extra(address);
        } else if (is("-f --find-links")) {
            request_.indexes.give_links(address);
        } else if (is("-e --editable --trusted-host --no-binary --only-binary --use-feature")) {
            request_.pip_arguments.push_back({option, value});
        } else if (!is_flag) {
            throw bad_input("unknown option {}", option);
        } else if (option != "--require-hashes") {
            request_.pip_arguments.push_back({option});
        }
        const auto next = is_flag ? rest : rest.substr(std::min(rest.find(" --"), rest.size()));
        if (!trim(next).empty() && ++options_on_line_ < 100) read_line(trim(next), folder, constraints);
        options_on_line_ = 0;
    }

    void include(const std::string& name, const fs::path& folder, bool constraints) {
        if (is_url(name))
            throw bad_input("{} is an address; download the file and include that", without_credentials(name));
        std::error_code ignored;
        const auto file = (folder / name).lexically_normal();
        const auto identity = fs::weakly_canonical(file, ignored);
        if (has(open_files_, identity)) throw bad_input("{} includes itself", file.native());
        if (open_files_.size() == max_include_depth)
            throw bad_input("includes are nested more than {} deep", max_include_depth);
        if (++included_ > max_included_files) throw bad_input("more than the limit of {} includes", max_included_files);
        // The installer must see constraints too, since they also limit what the requirements pull in.
        if (constraints && !request_.wants_conda()) add_unique(request_.pip_arguments, Strings{"-c", file});
        const auto text = read_text_file(file);
        open_files_.push_back(identity);
        located(file.native(), [&] { read(text, file.parent_path(), constraints); });
        open_files_.pop_back();
    }

    Request& request_;
    std::vector<fs::path> open_files_;
    std::size_t included_ = 0;
    int options_on_line_ = 0;
};

}  // namespace

void add_requirement(Request& request, std::string_view text) {
    const auto plain = with_plain_punctuation(std::string(trim(text)));
    if (!request.wants_conda() || Requirement::parse(plain)) return add_pip_requirement(request, plain, false);
    request.requirements.push_back(must(parse_conda_spec(plain)).requirement);
}

void read_requirements_text(Request& request, std::string_view text, const fs::path& folder) {
    Reader(request).read(text, folder, false);
}

}  // namespace envresolve
