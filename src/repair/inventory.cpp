#include "repair/inventory.hpp"

#include "catalog/needs.hpp"
#include "catalog/summary.hpp"
#include "net/url.hpp"
#include "python/metadata.hpp"

namespace envresolve::repair {
namespace {

/// The project that a library was built in place in; empty if there is none.
fs::path source_tree_of(const fs::path& library, const os::FileTree& files) {
    if (contains(library.native(), "-packages/")) return {};
    for (auto folder = library.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (files.is_file(folder / "setup.py") || files.is_file(folder / "pyproject.toml")) return folder;
    }
    return {};
}

Provenance provenance_by_files(const Inventory::Package& package, const os::FileTree& files) {
    if (package.files.empty()) return {};
    const auto tree = source_tree_of(package.files.begin()->first, files);
    if (tree.empty()) return {};
    return {.kind = Provenance::Kind::source, .address = tree, .is_editable = true};
}

/// By PEP 610. A path that is gone gives an unknown kind.
Provenance provenance_by_address(const Json& origin, const os::FileTree& files) {
    Provenance provenance{.kind = Provenance::Kind::source, .address = text_field(origin, "url")};
    const auto folder = text_field(origin, "subdirectory");
    const auto* repository = find_field(origin, "vcs_info");
    const auto path = repository == nullptr ? net::local_path_of(provenance.address) : std::nullopt;
    if (repository != nullptr) {
        provenance.address = fmt::format("{}+{}@{}", text_field(*repository, "vcs"), provenance.address,
                                         text_field(*repository, "commit_id"));
    } else if (path && !files.is_file(*path) && !files.is_folder(*path)) {
        return {.address = *path};
    } else if (const auto* details = find_field(origin, "dir_info"); details != nullptr && path) {
        provenance.address = folder.empty() ? *path : *path / folder;
        provenance.is_editable = flag_field(*details, "editable").value_or(false);
        return provenance;
    } else if (provenance.address.ends_with(".whl")) {
        provenance.kind = Provenance::Kind::wheel_file;
    }
    if (!folder.empty()) provenance.address += "#subdirectory=" + folder;
    return provenance;
}

/// A public index takes no wheel with a bare "linux" tag, and the indexes of variants add a tag to the version. Some
/// makers only rename their wheel, though, which cannot be told unless uv installed it.
bool was_compiled_here(const Inventory::Package& package, const Inventory& inventory) {
    if (!package.build.version || !package.build.version->local.empty()) return false;
    const bool is_from_uv = trim(inventory.text_of(package.record / "INSTALLER")) == "uv";
    if (is_from_uv && !inventory.files().is_file(package.record / "uv_build.json")) return false;
    const auto tags = Metadata(inventory.text_of(package.record / "WHEEL")).all("tag");
    return std::ranges::any_of(tags, [](const std::string& tag) { return contains(tag, "-linux_"); });
}

}  // namespace

Inventory::Inventory(const fs::path& prefix, System system, const std::vector<SharedBuild>& judged, Target target,
                     const catalog::Catalog& catalog)
    : system_(std::move(system)),
      installation_(environment::list_installation(prefix, system_, catalog)),
      target_(std::move(target)),
      markers_(target_.markers()),
      catalog_(catalog) {
    target_.jit = JitMode::normal;
    for (auto& package : installation_.packages) {
        auto& build = package.build;
        build.installed = true;
        for (const auto& known : judged) {
            if (known->name != build.name) continue;
            build.variant = known->variant;
            build.cuda = known->cuda;
            build.anchor = known->anchor;
            build.cxx11_abi = known->cxx11_abi;
        }
    }
}

std::string Inventory::text_of(const fs::path& file) const {
    try {
        return files().read(file).value_or("");
    } catch (const Error&) {
        return {};
    }
}

const Inventory::Package* Inventory::find(const std::string& name) const {
    if (name.empty()) return nullptr;
    if (const auto* package = installation_.find(name)) return package;
    const auto& family = catalog_.family(name);
    if (!family.is_itself(name) || family.conda_name.empty() || family.conda_name == family.name) return nullptr;
    const auto* twin = installation_.find(name == family.name ? family.conda_name : family.name);
    // conda's name may be that of another package of pip's.
    return twin != nullptr && catalog_.family(twin->build.name).name == family.name ? twin : nullptr;
}

const Inventory::Package* Inventory::anchor_of(const Package& package) const {
    const auto* anchor = find(catalog::anchor_of(package.build, catalog_));
    return anchor != &package ? anchor : nullptr;
}

const OutsidePackage* Inventory::outside(const Package& package) const {
    const auto found = std::ranges::find(installation_.outside, package.build.name, &OutsidePackage::package);
    return found != installation_.outside.end() ? &*found : nullptr;
}

Provenance Inventory::provenance_of(const Package& package) const {
    if (package.build.is_conda()) return {.kind = Provenance::Kind::index};
    if (package.record.extension() != ".dist-info") return provenance_by_files(package, files());
    const auto* place = outside(package);
    if (place != nullptr && place->route == OutsidePackage::Route::python_path)
        return provenance_by_files(package, files());
    if (const auto text = text_of(package.record / "direct_url.json"); !text.empty()) {
        try {
            return provenance_by_address(parse_json(text), files());
        } catch (const Error&) {
            return {};
        }
    }
    const bool is_compiled = was_compiled_here(package, *this) && !catalog_.family(package.build.name).wheels_only;
    return {.kind = is_compiled ? Provenance::Kind::compiled : Provenance::Kind::index};
}

std::vector<Need> Inventory::needs_on(const std::string& name, const Package& asker) const {
    std::vector<Need> needs;
    const auto& family = catalog_.family(name);
    for (const auto& requirement : asker.build.requirements) {
        const auto required = name_required(asker.build, requirement);
        if (required != name && !(family.is_itself(name) && family.is_itself(required))) continue;
        if (auto need = catalog::own_need(asker.build, requirement, {}, markers_)) needs.push_back(*std::move(need));
    }
    return needs;
}

std::vector<Need> Inventory::absent_needs_of(const Package& package) const {
    std::vector<Need> absent;
    std::vector<std::pair<const Package*, Strings>> askers{{&package, {}}};
    for (std::size_t next = 0; next < askers.size(); ++next) {
        const auto [asker, extras] = askers[next];
        for (auto& need : catalog::needs_of(asker->build, extras, target_, catalog_)) {
            if (need.is_constraint || catalog_.family(need.name()).is_plain()) continue;
            // conda's virtual packages describe the machine.
            if (!is_alnum(need.name().front())) continue;
            if (const auto* installed = find(need.name())) {
                add_unique(askers, std::pair(installed, need.requirement.extras));
            } else if (!asker->build.is_conda() || catalog_.family(need.name()).is_support()) {
                absent.push_back(std::move(need));
            }
        }
    }
    return absent;
}

std::optional<Capability> Inventory::unmet_floor_of(const Package& package) const {
    for (const auto& limit : catalog_.family(package.build.name).limits) {
        const auto is_too_old = [&](const Gpu& gpu) {
            return gpu.capability && gpu.capability < limit.lowest_capability;
        };
        if (limit.scope.covers(package.build, target_.platform) && std::ranges::any_of(target_.gpus, is_too_old))
            return limit.lowest_capability;
    }
    return std::nullopt;
}

}  // namespace envresolve::repair
