// requirements.txt, environment.yml and pyproject.toml. The name tells no kind, so the content chooses the reader.
#include <fstream>

#include "resolve/requirement_files.hpp"
#include "support/target.hpp"

void envresolve::fuzz(std::string_view input) {
    const fs::path file = "input";
    std::ofstream(file, std::ios::binary) << input;
    Request request{.indexes = Indexes(asks_for_conda(file) ? Installer::conda : Installer::pip)};
    read_requirement_file(request, file);
}
