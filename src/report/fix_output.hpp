#pragma once

#include "report/output.hpp"
#include "setup/fixing.hpp"

namespace envresolve::report {

/// The "plan" of the JSON output.
Json repair_plan_json(const check::Outcome& outcome);

/// The numbered steps, and the command that carries out the installers' part. Nothing if there are none.
void print_repair_plan(const check::Outcome& outcome, Outlet outlet);

/// What `fix` prints without --apply. Returns the exit code.
int print_fix(const check::Outcome& outcome);

/// What was changed, how to undo it, and what `check` finds now. Returns the exit code.
int print_repair(const setup::Repair& repair);

}  // namespace envresolve::report
