#pragma once

#include "matrix/matrix.hpp"
#include "verdict/finding.hpp"

namespace envresolve {

/// A note if the package's rows are so old that newer releases must be missing; else nothing.
Judgement age_of(const Matrix& matrix, const std::string& package);

}  // namespace envresolve
