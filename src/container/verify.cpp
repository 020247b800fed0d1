#include "container/verify.hpp"

#include "container/dockerfile.hpp"
#include "util/sha256.hpp"

namespace envresolve::container {
namespace {

Engine find_engine(const VerifyFlags& flags, const context::Context& context) {
    const auto& name = flags.engine.empty() ? context.config.engine : flags.engine;
    if (auto engine = Engine::find(name)) return *engine;
    throw unavailable(
        "{}, so nothing was verified; --no-container does the same in a temporary environment",
        name.empty() ? "no container engine works here (Docker, Podman or Apptainer)" : name + " does not work here");
}

class Verifier {
public:
    Verifier(const VerifyFlags& flags, const context::Context& context,
             const std::function<void(const lock::Progress&)>& show_progress)
        : flags_(flags),
          context_(context),
          show_progress_(show_progress),
          machines_(fleet::find_machines(flags.job.target, context.config.host)) {}

    lock::Outcome<Trial> verify_image() const {
        const auto target = machines_.target();
        if (!machines_.has_gpus())
            return tl::unexpected(lock::Refusal{.target = target, .judgement = machines_.judgement()});
        const auto engine = find_engine(flags_, context_);
        return try_image(engine, named_base_image(flags_.image).name, setting_for(target));
    }

    lock::Outcome<Trial> verify_without_container(lock::Job& job) const {
        fs::path folder;
        const auto lock = download(job, folder);
        if (!lock) return tl::unexpected(lock.error());
        return try_without_container(*lock, folder, setting_for(job.target()));
    }

    lock::Outcome<Trial> verify_new_image(lock::Job& job) const {
        const auto engine = find_engine(flags_, context_);
        RecipeOptions options{.format = engine.format(), .base = move_into_container(job, flags_.base_image, context_)};
        if (!options.base.python && !is_conda(job.installer())) {
            const auto inside = platform_inside(engine, options.base.name);
            job.move_into({.python = inside.python, .glibc = inside.glibc});
        }
        // The files are fetched out here, so that no credentials enter the build.
        const auto lock = download(job, options.wheelhouse);
        if (!lock) return tl::unexpected(lock.error());
        auto contents = contents_of(*lock, context_.catalog);
        leave_compilers_to_base(contents);
        add_users_files(contents, std::nullopt, {});
        options.can_mount = engine.can_mount();
        options.fetches_compilers = toolkit_needed_by(contents).has_value();
        const auto text = container_file(contents, options, context_.catalog).text;
        return try_recipe(engine, text, options, setting_for(job.target()));
    }

private:
    TrialSetting setting_for(const Target& target) const {
        const bool has_gpu = machines_.local && machines_.judgement().verdict() == Verdict::native;
        return {.target = target, .has_gpu = has_gpu, .catalog = context_.catalog};
    }

    /// Into a folder of the cache for this set of files alone, since the engine reads the whole of it.
    lock::Outcome<lock::Lock> download(lock::Job& job, fs::path& folder) const {
        auto lock = job.lock();
        if (!lock) return lock;
        const auto hashes = join(strings_of(lock->files, std::mem_fn(&lock::LockedFile::sha256)), " ");
        folder = context_.cache.folder() / "wheelhouses" / sha256_of(hashes).substr(0, 16);
        return job.download({.folder = folder, .is_own_cache = true, .show_progress = show_progress_});
    }

    const VerifyFlags& flags_;
    const context::Context& context_;
    const std::function<void(const lock::Progress&)>& show_progress_;
    fleet::Machines machines_;
};

}  // namespace

lock::Outcome<Trial> verify(const VerifyFlags& flags, const context::Context& context,
                            const std::function<void(const lock::Progress&)>& show_progress) {
    const bool asks_for_packages = flags.job.request.is_given() || !flags.job.lock_file.empty();
    if (!flags.image.empty() && (flags.no_container || asks_for_packages || !flags.base_image.empty())) {
        throw bad_input(
            "--image verifies an image as it is, so it takes no requirements, --lock, --base-image or --no-container");
    }
    const Verifier verifier(flags, context, show_progress);
    if (!flags.image.empty()) return verifier.verify_image();
    auto job = lock::Job::open(flags.job, context);
    if (!job) return tl::unexpected(std::move(job.error()));
    return flags.no_container ? verifier.verify_without_container(*job) : verifier.verify_new_image(*job);
}

}  // namespace envresolve::container
