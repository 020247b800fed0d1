#pragma once

#include "cuda/image.hpp"

// A cubin or PTX outside any fatbin.
namespace envresolve::binary {

bool starts_cubin(std::string_view bytes);
/// The whole cubin. Throws if it is truncated.
Image image_of_cubin(std::string_view bytes);
std::optional<CudaVersion> toolkit_of_cubin(std::string_view bytes);
/// NVIDIA's compilers leave this and their version in their output, and in themselves.
inline constexpr std::string_view toolkit_banner = "compilation tools, release ";
std::optional<CudaVersion> toolkit_in_banner(std::string_view bytes);

/// None unless the text starts, after comments, with .version and .target.
std::optional<Image> image_of_ptx(std::string_view text);

}  // namespace envresolve::binary
