#pragma once

#include "cuda/releases.hpp"

// What NVIDIA's container toolkit asks of a host.
namespace envresolve::inline cuda {

/// The brands, as the toolkit spells them, that a GPU of this name may report. Empty if the name does not tell.
Strings brands_of(std::string_view gpu_name);

/// Whether cuda-compat works on the GPU; none if only some of its kind take it.
std::optional<bool> takes_forward_compatibility(std::string_view gpu_name);

struct ContainerHost {
    Driver driver;
    std::optional<Capability> capability;
    Strings brands;
};

/// Of a value of NVIDIA_REQUIRE_*, in which spaces mean "or" and commas "and". What is not known counts as met.
bool meets_requirement(const ContainerHost& host, std::string_view requirement);

}  // namespace envresolve::inline cuda
