#pragma once

#include "context/context.hpp"
#include "model/system.hpp"
#include "os/file_watch.hpp"

namespace envresolve::image {

/// What the engines set where an image does not.
inline constexpr auto usual_search_path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// How an image says that it is to be started.
struct Configuration {
    Variables variables;
    Strings entry_point;
    Strings arguments;
    fs::path working_folder = "/";
    std::string user;
    std::string machine;  ///< As "x86_64"; empty if it does not say.
    bool is_for_windows = false;
    bool is_for_apptainer = false;
    bool has_unread_overlay = false;
};

struct Contents {
    Configuration configuration;
    /// Reads the layers, which may take minutes. Call it once.
    std::function<std::shared_ptr<const os::FileTree>()> read_files;
};

/// An image that has been found, and not yet read.
struct Image {
    std::string identity;  ///< Changes whenever its content does, unless it is unpacked.
    std::function<Contents()> open;
    /// Null unless it is unpacked. It notes which of this machine's files are read.
    std::shared_ptr<const os::FileWatch> watch;
};

/// Whether a user who gives this to `check` means an image: by its transport, or by what the file or folder holds.
bool names_image(const std::string& argument);
/// The same for `inspect`, to which a tar may also be a package.
bool names_image_and_no_package(const std::string& argument);

/// Of an image for several processors, the one for `platform`, if there is one. Errors do not name the image.
Image find_image(const std::string& argument, Platform platform, const context::Context& context);

/// The argument as it may be shown, without a password.
std::string label_of(const std::string& argument);

/// "x86_64" for "amd64", and "aarch64" for "arm64".
std::string machine_named(const std::string& architecture);

}  // namespace envresolve::image
