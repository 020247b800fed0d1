#pragma once

#include "explain/diagnose.hpp"
#include "resolve/plan.hpp"

namespace envresolve {

/// What `suggest` offers against a diagnosis.
struct Prescription {
    Strings notes;                     ///< What was assumed, and whether the user's versions can stay.
    std::vector<Alternative> choices;  ///< The smallest change first.

    /// The first that has a command, if any does.
    const Alternative* first_command() const;
};

/// Empty if no other build is the cure, or too little is known to choose one. It uses the network as make_plan does.
Prescription prescribe(const Diagnosis& diagnosis, const Indexes& indexes, Matrix& matrix);

}  // namespace envresolve
