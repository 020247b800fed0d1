#pragma once

#include "util/error.hpp"

namespace envresolve::image {

/// An image's name in a registry, completed as Docker completes it.
struct Reference {
    std::string registry;  ///< With its port, if it has one.
    std::string repository;
    std::string tag;     ///< Empty if there is only a digest.
    std::string sha256;  ///< Empty if there is none.

    static Result<Reference> parse(std::string_view text);
    /// In full, so that every engine takes it for the same image.
    std::string str() const;
    /// Where its registry answers.
    std::string address() const;
};

/// Docker Hub goes by several names, and files of credentials write a registry as a URL too.
std::string plain_registry_name(std::string_view registry);

}  // namespace envresolve::image
