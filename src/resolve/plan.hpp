#pragma once

#include "resolve/alternatives.hpp"

namespace envresolve {

/// The answer to a request: what to install and why, or why nothing fits and what to change.
struct Plan {
    Request request;  ///< With what inspection on demand added.
    Solution solution;
    Judgement judgement;
    Strings commands;
    Strings reasons;  ///< Why newer or default builds were passed over, or why each build was refused.
    std::vector<Alternative> alternatives;
    std::string drivers;  ///< The range that the answer needs, if the driver was assumed.
};

/// Uses the network only for what the matrix lacks.
Plan make_plan(Request request, const Target& target, Matrix& matrix);

/// The "packages" of the JSON output.
Json packages_json(const Solution& solution);

}  // namespace envresolve
