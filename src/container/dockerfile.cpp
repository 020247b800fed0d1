#include "container/dockerfile.hpp"

#include "container/side_files.hpp"
#include "container/staleness.hpp"
#include "lock/records.hpp"
#include "lock/writing.hpp"
#include "request/lock_beside.hpp"
#include "util/lists.hpp"
#include "util/log.hpp"
#include "verdict/outcomes.hpp"

namespace envresolve::container {
namespace {

ContainerFormat format_of(const DockerfileFlags& flags) {
    const auto format = lower(flags.format);
    if (format == "apptainer" || format == "singularity") return ContainerFormat::apptainer;
    if (format.empty() && flags.output.ends_with(".def")) return ContainerFormat::apptainer;
    if (format.empty() || format == "docker") return ContainerFormat::docker;
    throw bad_input("unknown format '{}': use docker or apptainer", flags.format);
}

void check_recipe_output(const DockerfileFlags& flags, const lock::Job& job) {
    auto inputs = job.inputs();
    if (!flags.wheelhouse.empty()) append(inputs, lock::files_of_wheelhouse(flags.wheelhouse));
    lock::check_output(flags.output, inputs);
}

/// What is to be installed, before it is written down.
struct Choice {
    Contents contents;
    ContainerFile file;  ///< Without its text.
};

class Chooser {
public:
    Chooser(const DockerfileFlags& flags, const context::Context& context,
            const std::function<void(const lock::Progress&)>& show_progress)
        : flags_(flags), context_(context), show_progress_(show_progress) {}

    lock::Outcome<Choice> choose(lock::Job& job) const {
        if (job.is_stored() || (!flags_.check.empty() && !flags_.wheelhouse.empty())) return from_lock(job.lock());
        if (!flags_.wheelhouse.empty())
            return from_lock(job.download({.folder = flags_.wheelhouse, .show_progress = show_progress_}));
        if (context_.http.offline()) return from_plan(job, "--offline was given");
        if (job.has_unlockable_gpu_code())
            return from_plan(job, "a lock cannot hold GPU code from a folder or a repository");
        const auto unlocked = job.take_unlocked();
        try {
            return from_lock(job.lock(), unlocked);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::unavailable) throw;
            throw unavailable("{}\nNothing was written. With --offline, the versions are pinned without hashes.",
                              error.what());
        }
    }

private:
    lock::Outcome<Choice> from_lock(lock::Outcome<lock::Lock> lock, const lock::Unlocked& unlocked = {}) const {
        if (!lock) return tl::unexpected(std::move(lock.error()));
        auto contents = contents_of(*lock, context_.catalog, unlocked);
        if (!flags_.wheelhouse.empty()) leave_compilers_to_base(contents);
        return Choice{.contents = std::move(contents), .file = {.judgement = lock->judgement, .packages = *lock}};
    }

    lock::Outcome<Choice> from_plan(const lock::Job& job, const std::string& why_unlocked) const {
        auto plan = job.plan();
        if (!plan) return tl::unexpected(std::move(plan.error()));
        auto judgement = plan->judgement;
        judgement.add(
            verdict::caution({.message = "versions are pinned, but hashes are not", .evidence = {why_unlocked}}));
        return Choice{.contents = contents_of(*plan, job.target(), context_.catalog),
                      .file = {.judgement = std::move(judgement), .packages = plan->solution}};
    }

    const DockerfileFlags& flags_;
    const context::Context& context_;
    const std::function<void(const lock::Progress&)>& show_progress_;
};

/// The usual base may lack a g++ that an old nvcc takes. Another then has another glibc, so all is chosen again.
lock::Outcome<Choice> choose_with_base(lock::Job& job, BaseImage& base, const DockerfileFlags& flags,
                                       const Chooser& chooser, const context::Context& context) {
    const auto fresh = job;
    base = move_into_container(job, flags.base_image, context);
    auto choice = chooser.choose(job);
    const auto cuda = choice ? toolkit_needed_by(choice->contents) : std::nullopt;
    if (!cuda) return choice;
    auto again = fresh;
    const auto fitting = move_into_container(again, flags.base_image, context, newest_gcc_for(*cuda));
    if (fitting.name == base.name) return choice;
    base = fitting;
    job = std::move(again);
    return chooser.choose(job);
}

void complete_flags(DockerfileFlags& flags) {
    auto& job = flags.job;
    if (!flags.check.empty() && !os::is_file(flags.check)) throw bad_input("--check: {} is no file", flags.check);
    if (!flags.project.empty() && !flags.wheelhouse.empty())
        throw bad_input(
            "--project needs the project as the build's context, and --wheelhouse needs that folder; give one");
    if (!flags.wheelhouse.empty() && job.lock_file.empty() && !job.request.is_given())
        job.lock_file = lock::lock_in(flags.wheelhouse);
    if (!flags.project.empty() && job.lock_file.empty() && job.request.files.empty())
        job.request.files = {flags.project};
    job.keeps_projects_lock = true;
    job.request.is_for_shipping = !flags.project.empty();
}

/// The project is installed without its dependencies, so its lock must hold them all.
std::optional<lock::Refusal> refusal_of_stale_lock(const lock::Job& job, const DockerfileFlags& flags,
                                                   const context::Context& context) {
    if (flags.project.empty()) return std::nullopt;
    const auto beyond = request::requirements_beyond_lock(job.request(), flags.job.request, job.target(), context);
    if (beyond.empty()) return std::nullopt;
    const auto finding =
        verdict::observed_failure({.cause = Cause::package_mismatch,
                                   .message = "the project's lock is stale: it does not give " + in_prose(beyond),
                                   .remedy = Advice{"run `uv lock` or `poetry lock`"}});
    return lock::Refusal{.target = job.target(), .judgement = {{finding}}};
}

/// With what was taken from this machine, so that the command gives the same file on any other.
Strings arguments_to_record(const DockerfileFlags& flags, const lock::Job& job) {
    auto arguments = flags.typed;
    if (job.is_stored()) return arguments;
    const auto& named = flags.job.target;
    auto target = job.target();
    if (!named.driver.empty()) target.assumed.driver = true;
    if (!named.names_another_machine()) append(arguments, target.flags());
    if (named.python.empty() && !job.request().python) append(arguments, {"--python", target.python.value().str()});
    return arguments;
}

void add_staleness(ContainerFile& file, const Strings& differences, const std::string& command) {
    file.is_stale = !differences.empty();
    if (differences.empty()) return;
    file.judgement.add(verdict::observed_failure({.cause = Cause::package_mismatch,
                                                  .message = file.path + " is stale",
                                                  .evidence = differences,
                                                  .remedy = Advice{"write it again: " + command}}));
}

}  // namespace

BaseImage move_into_container(lock::Job& job, const std::string& named_base, const context::Context& context,
                              std::optional<unsigned> newest_gcc) {
    const auto& name = named_base.empty() ? context.config.base_image : named_base;
    const bool is_for_conda = is_conda(job.installer());
    if (name.empty() || is_for_conda) job.settle_python();
    auto image =
        name.empty() ? usual_base_image(*job.target().python, is_for_conda, newest_gcc) : named_base_image(name);
    job.move_into({.python = image.python, .glibc = image.glibc});
    if (job.installer() == Installer::uv && !job.request().project_lock) job.require(name_of(Installer::uv));
    return image;
}

lock::Outcome<ContainerFile> write_container_file(DockerfileFlags flags, const context::Context& context,
                                                  const std::function<void(const lock::Progress&)>& show_progress) {
    std::optional<Project> project;
    if (!flags.project.empty()) project = read_project(flags.project, context.catalog);
    complete_flags(flags);
    RecipeOptions options{.format = format_of(flags), .wheelhouse = flags.wheelhouse};
    lock::check_output(flags.output, {flags.job.request.files.begin(), flags.job.request.files.end()});
    auto job = lock::Job::open(flags.job, context);
    if (!job) return tl::unexpected(std::move(job.error()));
    check_recipe_output(flags, *job);
    if (auto refusal = refusal_of_stale_lock(*job, flags, context)) return tl::unexpected(*std::move(refusal));
    if (project && project->extension) job->add_extension(*project->extension);

    auto choice = choose_with_base(*job, options.base, flags, Chooser(flags, context, show_progress), context);
    if (!choice) return tl::unexpected(std::move(choice.error()));
    auto& [contents, file] = *choice;
    // A project's lock does not hold uv itself, and pip needs nothing that is not locked.
    const bool is_whole_lock = contents.steps.empty() && !job->request().locked.empty();
    if (is_whole_lock && contents.installer == Installer::uv && context.flags.installer.empty())
        contents.installer = Installer::pip;
    if (lock::names_file(flags.output)) {
        file.path = flags.output;
        options.file =
            fs::weakly_canonical(fs::absolute(flags.output).parent_path()) / fs::path(flags.output).filename();
    }
    if (project && !options.file.empty()) {
        options.hash_list = hash_list_beside(options.file, contents.installer);
        options.preflight = preflight_beside(options.file, contents.target);
    }
    if (project && flags.check.empty() && options.format == ContainerFormat::docker)
        options.base = pinned(options.base, context);
    add_users_files(contents, project, options.file.parent_path());
    const auto arguments = arguments_to_record(flags, *job);
    options.command = command_to_record(arguments, options.file);
    const auto recipe = container_file(contents, options, context.catalog);
    file.text = recipe.text;
    file.target = job->target();
    file.base_image = options.base.name;

    if (!flags.check.empty()) {
        add_staleness(file, differences_from(recipe, options), command_to_record(arguments, {}));
    } else if (!options.file.empty()) {
        check_recipe_output(flags, *job);  // Again, for the files that have just been downloaded.
        if (!recipe.hash_list.empty()) lock::check_output(options.hash_list, job->inputs());
        check_side_files(recipe, options);
        file.side_files = write_side_files(recipe, contents, options);
        os::write_atomically(flags.output, file.text);
    } else if (project) {
        log(LogLevel::progress,
            "with -o FILE, the hashes go in a file beside it, with a .dockerignore and the pre-flight check");
    }
    return std::move(file);
}

}  // namespace envresolve::container
