#include "container/recipe_text.hpp"

#include "util/embedded.hpp"
#include "util/template.hpp"

namespace envresolve::container {

/// Neither file format has a way to quote a line break, and Apptainer reads {{ }} even inside quotes.
std::string checked(const std::string& text) {
    if (printable(text) != text || contains(text, "\n") || contains(text, "{{"))
        throw bad_input("'{}' cannot be written into a container file", replace_all(text, "\n", "\\n"));
    return text;
}

std::string as_comment(const std::string& text) {
    return replace_all(replace_all(replace_all(printable(text), "\n", " "), "\\", "/"), "{{", "{ {");
}

std::string filled(std::string_view name, const Json& values) {
    return render_template(embedded(fmt::format("containers/{}.in", name)), values);
}

std::string checked_path(const std::string& path) {
    if (checked(path).find_first_of("\"$`\\*?[") != path.npos)
        throw bad_input("a container file would expand the characters in the path '{}'", path);
    return path;
}

}  // namespace envresolve::container
