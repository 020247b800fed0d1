#pragma once

#include <memory>

#include "catalog/family.hpp"
#include "catalog/matrix.hpp"

namespace envresolve::catalog {

struct Block;

/// Where a catalogue comes from. Each folder may hold catalog/NAME.yaml and matrix/NAME.jsonl. Later ones win.
struct Layers {
    bool built_in = true;
    std::vector<fs::path> folders;

    /// The built-in layer, the site's and the user's.
    static Layers standard();
    /// Their rows as they are now.
    Matrix matrix() const;
};

/// All that is known of packages, libraries and indexes. All that does not ask the matrix is safe for several threads.
class Catalog {
public:
    /// Reads the folders' catalogue files at once, and throws with the file and line of any fault in them. A built-in
    /// block is parsed only when it is asked for.
    explicit Catalog(Layers layers);
    Catalog(const Catalog&) = delete;
    Catalog& operator=(const Catalog&) = delete;
    ~Catalog();

    /// By a normalised package name, or a conda one.
    const Family& family(std::string_view package) const;
    /// By a path or a file name, in any letter case. An unlisted library is ordinary.
    const KnownLibrary& library(std::string_view path) const;
    /// The `own_text` of every library that has one.
    Strings own_texts() const;
    const std::vector<Anchor>& anchors() const;
    const std::vector<IndexRule>& indexes() const;
    const std::vector<ChannelRule>& channels() const;
    // Each is null if there is none of that name.
    const Anchor* anchor(std::string_view name) const;
    const IndexRule* index(std::string_view name) const;
    const ChannelRule* channel(std::string_view name) const;

    /// Whether a release that the matrix lacks must be read to be judged. What a plain package or a library beneath
    /// the frameworks means for a GPU, its family tells.
    bool is_read_on_demand(std::string_view package) const;
    /// The packages that the folders' own files name in full.
    Strings added_packages() const;
    const Matrix& matrix() const { return matrix_; }
    const Layers& layers() const { return layers_; }
    /// Changes whenever a folder's catalogue files do.
    const std::string& edition() const;

private:
    struct State;

    std::vector<const Block*> added_blocks() const;
    /// Reads all that the block bears on, so that a fault in it is thrown.
    void validate(const Block& block) const;

    Layers layers_;
    Matrix matrix_;
    std::unique_ptr<State> state_;
};

}  // namespace envresolve::catalog
