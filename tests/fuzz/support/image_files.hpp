#pragma once

#include "catalog.hpp"
#include "environment/survey.hpp"
#include "image/image_system.hpp"
#include "target.hpp"

namespace envresolve {

/// Reads the start of every file, down to a few folders deep.
inline void read_files_under(const fs::path& folder, const os::FileTree& files, int& budget) {
    for (const auto& name : files.names_in(folder)) {
        if (--budget < 0) return;
        const auto path = folder / name;
        expect(!contains(name, "/") && name != "..", "a name stays in its folder");
        if (files.is_folder(path)) read_files_under(path, files, budget);
        if (!files.is_file(path)) continue;
        accepted([&] {
            const auto file = files.open(path);
            file->read(0, std::min<std::uint64_t>(file->size(), 1 << 16), "its start");
        });
    }
}

/// All that a check would read of the image.
inline void read_image(const image::Contents& contents) {
    const auto files = contents.read_files();
    int budget = 300;
    accepted([&] { read_files_under("/", *files, budget); });
    const auto system = image::system_of(*files, contents.configuration, Platform::linux_x86_64);
    image::facts_of(contents.configuration, system);
    const auto places = environment::find_places(system, contents.configuration.entry_point);
    environment::survey_environment("/env", {}, {}, system, built_in_catalog(), &places);
}

}  // namespace envresolve
