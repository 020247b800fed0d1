#pragma once

#include <map>

#include "model/build.hpp"
#include "model/system.hpp"
#include "model/target.hpp"
#include "util/path.hpp"

namespace envresolve::install {

/// The environment that steps are written for.
struct Destination {
    enum class Kind {
        active,  ///< The one that is in use here. It is looked into, and so are this machine's compilers.
        fresh,   ///< A new one, on any machine.
        faulty,  ///< One that is being mended, so that any package in it may be the wrong build.
        given,   ///< `prefix`, whose Python and compilers the caller provides.
    };

    Kind kind = Kind::active;
    fs::path prefix;
    bool is_repair = false;  ///< What it holds beyond the order stays, even where a project's sync would remove that.
    Strings kept;            ///< The picks that it holds already, and that no step is to name.
    const System* image = nullptr;  ///< The one that `prefix` lies in; null for this machine.
};

/// What a destination holds already, by the names of its records alone, which costs one listing.
class Occupants {
public:
    Occupants(const Destination& destination, const Target& target);

    /// None if it is not installed, or the destination cannot be looked into.
    std::optional<Version> version_of(const std::string& package) const;
    bool may_hold(const std::string& package) const { return is_faulty_ || records_.contains(package); }
    /// Whether another build of that release may be there, which an installer would take for the right one.
    bool may_hold_other_variant(const std::string& package, const Version& version) const;

private:
    struct Record {
        Version version;
        fs::path folder;
    };

    void read_site_folder(const fs::path& folder);

    const os::FileTree& files_;
    bool is_faulty_;
    std::map<std::string, Record> records_;
};

}  // namespace envresolve::install
