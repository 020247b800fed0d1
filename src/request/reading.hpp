#pragma once

#include "context/context.hpp"
#include "request/formats.hpp"
#include "request/request.hpp"

namespace envresolve::request {

/// What is asked for when nothing is.
inline constexpr auto default_request = "torch";

/// The request as the user typed it.
struct RequestFlags {
    Strings requirements;
    Strings files;
    Strings extras;
    Strings groups;
    Strings ignored;
    std::string as_of;
    bool cpu = false;
    bool is_for_shipping = false;  ///< A project's groups for development count only if they are asked for.

    bool is_given() const { return !requirements.empty() || !files.empty(); }
};

/// Takes the request's `ignored` out of its lists.
void leave_out_ignored(Request& request);

/// `gpus` are the values of --gpu, whose second halves are easily mistaken for packages.
Request read_request(const RequestFlags& flags, const Strings& gpus, const context::Context& context);
/// The same with these in the place of the flags' files.
Request read_opened(const std::vector<InputFile>& files, const RequestFlags& flags, const context::Context& context);

}  // namespace envresolve::request
