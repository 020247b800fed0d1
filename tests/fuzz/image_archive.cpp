// An image's archive, plain or compressed, or a root's tar: its manifests, its layers and their links.
#include "image/archive.hpp"
#include "support/image_files.hpp"

void envresolve::fuzz(std::string_view input) {
    static const auto context = [] {
        ::setenv("TMPDIR", fs::current_path().c_str(), 1);
        // Nothing can be cached there, so each input is read anew.
        ::setenv("XDG_CACHE_HOME", "/proc/none", 1);
        return std::make_unique<context::Context>(context::Config(), catalog::Layers(),
                                                  context::SourceFlags{.offline = true});
    }();
    read_image(image::open_archive(std::make_shared<MemorySource>(input), "", "", Platform::linux_x86_64, *context));
}
