#pragma once

#include "check/static_check.hpp"
#include "fleet/job_container.hpp"
#include "fleet/profile.hpp"
#include "image/image.hpp"
#include "inspect/subjects.hpp"

namespace envresolve::check {

/// An image, and how it is started. It is read only when something is asked that the cache cannot answer.
class ImageCheck {
public:
    /// The context must outlive it. Errors, here and later, name the image.
    ImageCheck(fleet::Container container, Platform platform, const context::Context& context);

    std::string label() const { return image::label_of(container_.image); }
    const image::Configuration& configuration();
    /// With the variables that the container starts with.
    const System& system();

    /// `fleet` has the kinds of node on which it might run instead.
    Checked check(const Question& question, const std::vector<fleet::NodeKind>& fleet);
    /// Of the question's own prefix, under other variables.
    StaticResult check_again(const Question& question, const Variables& variables);
    /// All that does GPU work in it or serves that, with its libraries.
    inspect::Inspection inspect(const Target& target);

private:
    Strings command();
    Checked check_anew(Question question, const std::vector<fleet::NodeKind>& fleet);
    std::string cache_key(const Question& question, const std::vector<fleet::NodeKind>& fleet) const;

    fleet::Container container_;
    Platform platform_;
    const context::Context& context_;
    image::Image image_;
    std::optional<image::Contents> contents_;
    std::shared_ptr<const os::FileTree> files_;
    std::optional<System> system_;
    bool has_unread_files_ = false;
};

/// The image's answer, which keeps the image.
Checked check_image(const std::shared_ptr<ImageCheck>& image, const Question& question,
                    const std::vector<fleet::NodeKind>& fleet);

/// What `inspect` finds in subjects of which any may be an image.
inspect::Inspection inspect_images_and_files(const Strings& subjects, const binary::ReadOptions& options,
                                             const Target& target, const context::Context& context);

}  // namespace envresolve::check
