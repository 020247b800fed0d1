#include "check/image_start.hpp"

#include "fleet/job_launches.hpp"
#include "probe/local_python.hpp"
#include "verdict/outcomes.hpp"

namespace envresolve::check {
namespace {

constexpr std::size_t max_prefixes_surveyed = 16;

/// The last of those that the command's scripts start.
std::optional<fleet::Launch> launch_in_environment(const Strings& command, const System& system) {
    const fleet::Job job{.script = "the image's command", .text = shell_line(command)};
    auto launch = fleet::launches_of(job, system).back();
    if (!launch.environment || launch.environment->prefix.empty()) return std::nullopt;
    return launch;
}

bool holds_gpu_work(const fs::path& prefix, const System& system, const catalog::Catalog& catalog) {
    const Target target{.platform = system.platform, .glibc = system.glibc};
    return !prefix.empty() && !environment::survey_environment(prefix, {}, target, system, catalog).in_use.empty();
}

}  // namespace

ImageStart find_image_start(const Strings& command, const System& system, const catalog::Catalog& catalog) {
    ImageStart start{.prefix = probe::active_prefix(system).value_or(""),
                     .variables = system.variables,
                     .places = environment::find_places(system, command)};
    if (auto launch = launch_in_environment(command, system)) {
        start.prefix = launch->environment->prefix;
        for (auto& [name, value] : launch->variables) start.variables[name] = std::move(value);
        return start;
    }
    auto others = start.places.prefixes;
    if (!start.prefix.empty()) std::erase(others, system.files.real_path(start.prefix));
    others.resize(std::min(others.size(), max_prefixes_surveyed));
    std::erase_if(others, [&](const fs::path& prefix) { return !holds_gpu_work(prefix, system, catalog); });
    if (!others.empty() && !holds_gpu_work(start.prefix, system, catalog)) {
        start.prefix = others.front();
        start.is_off_path = true;
        others.erase(others.begin());
    }
    start.other_prefixes.assign(others.begin(), others.end());
    return start;
}

Judgement remarks_on(const ImageStart& start) {
    Judgement judgement;
    const auto& others = start.other_prefixes;
    if (start.is_off_path) {
        judgement.add(verdict::caution(
            {.message =
                 fmt::format("the image's PATH does not lead to {}, which has its GPU packages", start.prefix.native()),
             .remedy = Advice{fmt::format("activate it, or run {}", (start.prefix / "bin/python").native())}}));
    }
    if (others.empty()) return judgement;
    const Fault fault{.message = fmt::format("the GPU packages in {} were not checked", in_prose(others))};
    judgement.add(start.is_off_path ? verdict::gap(fault) : verdict::remark(fault));
    return judgement;
}

}  // namespace envresolve::check
