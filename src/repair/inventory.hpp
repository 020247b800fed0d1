#pragma once

#include "environment/installed.hpp"
#include "model/need.hpp"
#include "model/target.hpp"

namespace envresolve::repair {

/// Where an installed package came from, and so where it may be had again.
struct Provenance {
    enum class Kind {
        index,       ///< A wheel or a conda package, by its name.
        compiled,    ///< A source release, by its name.
        wheel_file,  ///< `address`
        source,      ///< `address` is a folder, a repository or an archive.
        unknown,     ///< It was copied in, or lies where no installer of the environment reaches.
    };

    Kind kind = Kind::unknown;
    std::string address;  ///< As pip takes it.
    bool is_editable = false;

    bool is_by_name() const { return kind == Kind::index || kind == Kind::compiled; }
    bool has_source() const { return kind == Kind::compiled || kind == Kind::source; }
};

/// An environment's packages, as a repair must know them.
class Inventory {
public:
    using Package = environment::Distribution;

    /// `judged` are the builds whose libraries were read, which tell their variant, CUDA and anchor.
    Inventory(const fs::path& prefix, System system, const std::vector<SharedBuild>& judged, Target target,
              const catalog::Catalog& catalog);

    const environment::Installation& installation() const { return installation_; }
    const std::vector<Package>& packages() const { return installation_.packages; }
    const System& system() const { return system_; }
    const os::FileTree& files() const { return system_.files; }
    /// Empty if the file is absent or cannot be read.
    std::string text_of(const fs::path& file) const;
    const Target& target() const { return target_; }
    const catalog::Catalog& catalog() const { return catalog_; }

    /// Under pip's name or conda's; null if it is not installed.
    const Package* find(const std::string& name) const;
    /// The framework that the package is built against; null if there is none.
    const Package* anchor_of(const Package& package) const;
    /// Null for one of the environment's own.
    const OutsidePackage* outside(const Package& package) const;
    Provenance provenance_of(const Package& package) const;

    /// What the package's own metadata asks of that one, without any extra.
    std::vector<Need> needs_on(const std::string& name, const Package& asker) const;
    /// What the package needs, at any depth, that is not installed and may hold a library.
    std::vector<Need> absent_needs_of(const Package& package) const;
    /// The lowest capability that its source is written for, if one of the target's GPUs is older.
    std::optional<Capability> unmet_floor_of(const Package& package) const;

private:
    System system_;
    environment::Installation installation_;
    Target target_;
    MarkerValues markers_;
    const catalog::Catalog& catalog_;
};

}  // namespace envresolve::repair
