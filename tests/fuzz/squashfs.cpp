// A SIF or a bare squashfs, with the scripts that give its variables.
#include "image/flat_image.hpp"
#include "image/squash_tree.hpp"
#include "os/files.hpp"
#include "support/image_files.hpp"

/// libsquashfuse is loaded before the inputs are confined.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    envresolve::accepted([] { envresolve::image::open_squashfs("/dev/null", 0); });
    return 0;
}

void envresolve::fuzz(std::string_view input) {
    os::write_atomically("input", input);
    read_image(image::open_squashed_image("input"));
}
