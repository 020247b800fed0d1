#include "catalog/catalog.hpp"

#include <mutex>

#include "catalog/block_index.hpp"
#include "catalog/blocks.hpp"
#include "os/files.hpp"
#include "os/variables.hpp"
#include "python/marker.hpp"

namespace envresolve::catalog {
namespace {

using Blocks = std::vector<const Block*>;

std::vector<fs::path> subfolders(const Layers& layers, const char* name) {
    std::vector<fs::path> folders;
    for (const auto& folder : layers.folders) folders.push_back(folder / name);
    return folders;
}

std::vector<fs::path> catalog_files_in(const fs::path& folder) {
    auto files = os::list_folder(folder);
    if (files.empty() && os::is_folder(folder)) {
        std::error_code fault;
        const fs::directory_iterator opened(folder, fault);
        if (fault) throw bad_input("{}: cannot be listed: {}", folder.native(), fault.message());
    }
    // Editors leave hidden copies beside a file.
    std::erase_if(files, [](const fs::path& file) {
        const auto extension = lower(file.extension().native());
        return (extension != ".yaml" && extension != ".yml") || file.filename().native().starts_with('.');
    });
    return files;
}

bool is_pattern(std::string_view name) { return contains(name, "*"); }

template <class Rule>
const Rule* rule_named(const std::vector<Rule>& rules, std::string_view name) {
    const auto found = std::ranges::find(rules, name, &Rule::name);
    return found != rules.end() ? &*found : nullptr;
}

}  // namespace

struct Catalog::State {
    std::deque<BlockIndex> layers;  ///< The weakest first.
    std::string edition;

    std::mutex mutex;  ///< For all below, and for the blocks' nodes.
    std::map<std::string, const Family*, std::less<>> family_by_name;
    std::map<std::string, const KnownLibrary*, std::less<>> library_by_file;
    std::map<Blocks, Family> families;
    std::map<Blocks, KnownLibrary> libraries;
    std::optional<std::vector<Anchor>> anchors;
    std::optional<std::vector<IndexRule>> indexes;
    std::optional<std::vector<ChannelRule>> channels;

    /// Each layer's block on that name. A layer that gives only one name of a family speaks of that package alone.
    Blocks blocks_on(Block::Kind kind, std::string_view name) const {
        Blocks blocks;
        for (const auto& layer : layers) {
            if (const auto* block = layer.find(kind, name)) blocks.push_back(block);
        }
        return blocks;
    }

    Family read_family(const Blocks& blocks) const {
        References references{
            .is_package = [&](const auto& name) { return !blocks_on(Block::Kind::package, name).empty(); },
            .is_index = [&](const auto& name) { return !blocks_on(Block::Kind::index, name).empty(); }};
        Family family;
        for (const auto* block : blocks) {
            // A name that only fell under a broad pattern becomes a family of its own.
            if (family.name.empty() || (is_pattern(family.name) && family.role == Role::other))
                family.name = block->names.front();
            references.folder = block->node ? fs::path(block->file).parent_path() : "";
            block->read([&](Fields& fields) { read_block(fields, family, references); });
        }
        return family;
    }

    template <class Rule>
    const std::vector<Rule>& rules(Block::Kind kind, std::optional<std::vector<Rule>>& known) {
        const std::scoped_lock lock(mutex);
        if (known) return *known;
        std::vector<Rule> all;
        for (const auto& layer : layers) {
            for (const auto& block : layer.blocks()) {
                if (block.kind != kind) continue;
                auto rule = std::ranges::find(all, block.names.front(), &Rule::name);
                if (rule == all.end()) rule = all.insert(rule, {.name = block.names.front()});
                block.read([&](Fields& fields) { read_block(fields, *rule); });
            }
        }
        return known.emplace(std::move(all));
    }
};

Layers Layers::standard() {
    Layers layers{.folders = os::site_folders()};
    layers.folders.push_back(os::data_folder());
    return layers;
}

Matrix Layers::matrix() const { return Matrix(subfolders(*this, "matrix"), built_in); }

Catalog::Catalog(Layers layers)
    : layers_(std::move(layers)), matrix_(layers_.matrix()), state_(std::make_unique<State>()) {
    if (layers_.built_in) state_->layers.push_back(BlockIndex::built_in());
    for (const auto& folder : subfolders(layers_, "catalog")) {
        const auto files = catalog_files_in(folder);
        for (const auto& file : files) state_->edition += fmt::format("{} {}\n", os::identity_of(file), file.native());
        if (!files.empty()) state_->layers.push_back(BlockIndex::of_files(files));
    }
    for (const auto* block : added_blocks()) validate(*block);
}

Catalog::~Catalog() = default;

std::vector<const Block*> Catalog::added_blocks() const {
    Blocks blocks;
    for (const auto& layer : state_->layers | std::views::drop(layers_.built_in ? 1 : 0)) {
        for (const auto& block : layer.blocks()) blocks.push_back(&block);
    }
    return blocks;
}

void Catalog::validate(const Block& block) const {
    for (const auto& name : block.names) {
        switch (block.kind) {
            case Block::Kind::package: family(name); break;
            case Block::Kind::library: library("lib" + name); break;
            case Block::Kind::anchor: anchors(); break;
            case Block::Kind::index: indexes(); break;
            case Block::Kind::channel: channels(); break;
        }
    }
}

const Family& Catalog::family(std::string_view package) const {
    const std::scoped_lock lock(state_->mutex);
    if (const auto known = state_->family_by_name.find(package); known != state_->family_by_name.end())
        return *known->second;
    const auto blocks = state_->blocks_on(Block::Kind::package, normal_name(package));
    auto entry = state_->families.find(blocks);
    if (entry == state_->families.end()) entry = state_->families.emplace(blocks, state_->read_family(blocks)).first;
    state_->family_by_name.emplace(package, &entry->second);
    return entry->second;
}

const KnownLibrary& Catalog::library(std::string_view path) const {
    const auto file = base_name(path);
    const std::scoped_lock lock(state_->mutex);
    if (const auto known = state_->library_by_file.find(file); known != state_->library_by_file.end())
        return *known->second;
    const auto lowered = lower(file);
    std::string_view name = lowered;
    consume(name, "lib");
    const auto blocks = state_->blocks_on(Block::Kind::library, name);
    auto entry = state_->libraries.find(blocks);
    if (entry == state_->libraries.end()) {
        KnownLibrary library;
        for (const auto* block : blocks) block->read([&](Fields& fields) { read_block(fields, library); });
        entry = state_->libraries.emplace(blocks, std::move(library)).first;
    }
    state_->library_by_file.emplace(file, &entry->second);
    return entry->second;
}

Strings Catalog::own_texts() const {
    Strings texts;
    for (const auto& layer : state_->layers) {
        for (const auto& block : layer.blocks()) {
            if (block.kind == Block::Kind::library) add_unique(texts, library("lib" + block.names.front()).own_text);
        }
    }
    std::erase(texts, "");
    return texts;
}

const std::vector<Anchor>& Catalog::anchors() const { return state_->rules(Block::Kind::anchor, state_->anchors); }
const std::vector<IndexRule>& Catalog::indexes() const { return state_->rules(Block::Kind::index, state_->indexes); }

const std::vector<ChannelRule>& Catalog::channels() const {
    return state_->rules(Block::Kind::channel, state_->channels);
}

const Anchor* Catalog::anchor(std::string_view name) const { return rule_named(anchors(), name); }
const IndexRule* Catalog::index(std::string_view name) const { return rule_named(indexes(), name); }
const ChannelRule* Catalog::channel(std::string_view name) const { return rule_named(channels(), name); }

bool Catalog::is_read_on_demand(std::string_view package) const {
    const auto& known = family(package);
    if (known.role == Role::compiler) return !known.toolkit_part && !matrix_.is_built_in(known.name);
    return !known.is_plain() && !known.is_support();
}

Strings Catalog::added_packages() const {
    Strings packages;
    for (const auto* block : added_blocks()) {
        for (const auto& name : block->names) {
            if (block->kind == Block::Kind::package && !is_pattern(name)) add_unique(packages, name);
        }
    }
    return packages;
}

const std::string& Catalog::edition() const { return state_->edition; }

}  // namespace envresolve::catalog
