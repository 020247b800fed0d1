#pragma once

#include "request/reading.hpp"

namespace envresolve::request {

/// A sync keeps to the lock of a uv or Poetry project while that meets its pyproject.toml. If `declared` was read from
/// such a file alone, and the lock meets it on the target, this is the same request read from the lock.
std::optional<Request> read_lock_beside(const Request& declared, const RequestFlags& flags, const Target& target,
                                        const context::Context& context);

/// For a request that was read from a project's lock: what the pyproject.toml beside it requires, and the lock does not
/// give on the target.
Strings requirements_beyond_lock(const Request& lock, const RequestFlags& flags, const Target& target,
                                 const context::Context& context);

}  // namespace envresolve::request
