#pragma once

#include "image/image.hpp"
#include "model/image_facts.hpp"

namespace envresolve::image {

/// The system that a program in the image finds itself on. The files must outlive it.
System system_of(const os::FileTree& files, const Configuration& configuration, Platform usual_platform);

/// What the configuration alone tells.
ImageFacts facts_of(const Configuration& configuration);
/// With what the system's files and variables tell.
ImageFacts facts_of(const Configuration& configuration, const System& system);

}  // namespace envresolve::image
