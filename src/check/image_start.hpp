#pragma once

#include "environment/survey.hpp"
#include "model/finding.hpp"

namespace envresolve::check {

/// What a command gets when it is started in an image.
struct ImageStart {
    fs::path prefix;  ///< Empty if there is no Python.
    Variables variables;
    environment::Places places;
    bool is_off_path = false;  ///< Nothing was seen to lead to that environment, but only it does GPU work.
    Strings other_prefixes;    ///< Those that do GPU work too.
};

/// The environment that the command activates, or else that of the Python on the PATH. If that does no GPU work and
/// another does, it is the other.
ImageStart find_image_start(const Strings& command, const System& system, const catalog::Catalog& catalog);

/// What the user should know of that choice.
Judgement remarks_on(const ImageStart& start);

}  // namespace envresolve::check
