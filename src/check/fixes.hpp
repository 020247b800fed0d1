#pragma once

#include "host/target.hpp"
#include "matrix/matrix.hpp"
#include "verdict/finding.hpp"

namespace envresolve {

/// Where a finding's fix is only to ask `suggest`, puts in its answer: the command that keeps the installed versions
/// if one does, or else the nearest; and for an extension that the matrix lacks, the command that rebuilds it.
void add_install_fixes(Judgement& judgement, const std::vector<Build>& installed, const Target& target,
                       const Matrix& matrix);

}  // namespace envresolve
