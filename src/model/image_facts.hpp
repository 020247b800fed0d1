#pragma once

#include "cuda/versions.hpp"
#include "model/link_facts.hpp"
#include "model/system.hpp"

namespace envresolve::inline model {

/// A libcuda that an image brings, where the host's should be used.
struct DriverLibrary {
    enum class Kind {
        stub,    ///< It is only for linking against.
        compat,  ///< From cuda-compat: it works over some older drivers.
        copy,    ///< A driver's own, which works only over that very driver.
    };

    Kind kind = Kind::stub;
    LoadedFile file;
    DriverVersion version;
    std::vector<unsigned> branches;  ///< Those that it works over, if it says.
};

/// What an image means for a GPU, besides its packages.
struct ImageFacts {
    std::string machine;  ///< Empty if it cannot be told.
    bool is_for_windows = false;
    bool has_only_musl = false;
    bool has_unread_overlay = false;
    bool is_run_by_apptainer = false;  ///< Else NVIDIA's container toolkit gives it the GPUs.
    Variables variables;
    std::optional<DriverLibrary> found_driver;  ///< The one that the loader finds.
    std::optional<DriverLibrary> compat;        ///< The one where the toolkit looks.
};

}  // namespace envresolve::inline model
