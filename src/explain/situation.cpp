#include "explain/situation.hpp"

#include "util/lists.hpp"
#include "verdict/judge.hpp"

namespace envresolve::explain {
namespace {

std::optional<Driver> stated_driver(const Facts& facts) {
    const auto cuda = CudaVersion::try_parse(facts["driver_cuda"]);
    if (const auto version = DriverVersion::try_parse(facts["driver"])) return Driver{*version, cuda};
    const auto* branch = cuda ? first_branch_for(*cuda) : nullptr;
    if (branch == nullptr) return std::nullopt;
    return Driver{DriverVersion(branch->number), cuda};
}

std::optional<Python> stated_python(const Facts& facts) {
    if (const auto python = Python::parse(facts["python"])) return *python;
    return std::nullopt;
}

/// A report from WSL speaks of both systems, and prose may name one only to compare. What programs print decides.
bool is_from_windows(const Facts& facts) {
    if (facts.states("runs_on_linux")) return false;
    if (facts.states("runs_on_windows")) return true;
    return facts.states("windows") && !facts.states("linux") && !facts.states("wsl");
}

std::optional<Platform> stated_platform(const Facts& facts) {
    if (is_from_windows(facts)) return Platform::windows_x86_64;
    if (facts.states("arm")) return Platform::linux_aarch64;
    if (facts.states("linux") || facts.states("runs_on_linux") || facts.states("wsl")) return Platform::linux_x86_64;
    return std::nullopt;
}

/// The report fills in what the given target lacks or only assumes.
Target completed_target(const Target& given, const Facts& facts) {
    auto target = given;
    target.assumed = {};
    if (given.gpus.empty()) target.gpus = facts.gpus;
    if (!given.driver || given.assumed.driver) {
        target.driver = stated_driver(facts);
        target.assumed.driver = target.driver && !facts.states("driver");
    }
    if (!given.glibc || given.assumed.glibc) target.glibc = GlibcVersion::try_parse(facts["glibc"]);
    if (!given.python || given.assumed.python) target.python = stated_python(facts);
    if (given.assumed.platform) {
        const auto platform = stated_platform(facts);
        target.platform = platform.value_or(given.platform);
        target.assumed.platform = !platform;
    }
    if (facts.states("forced_jit")) target.jit = JitMode::forced;
    if (facts.states("disabled_jit")) target.jit = JitMode::disabled;
    return target;
}

void name_subject_build(const ReportedPackage& package, const Facts& facts, NamedValues& values) {
    auto cuda = stated_cuda(facts, package.name);
    if (package.default_is_cpu) {
        values["default_is_cpu"] = "yes";
    } else if (const auto* build = package.known_build()) {
        cuda = build->cuda;
    }
    if (cuda) values["build_cuda"] = cuda->str();
    if (package.is_private_build) values["private_build"] = package.version ? package.version->str() : package.name;
}

void name_packages(const Situation& situation, NamedValues& values) {
    for (const auto& package : situation.packages) {
        if (package.version) values.emplace(package.name, package.version->str());
        if (package.name == subject().package) name_subject_build(package, situation.facts, values);
    }
    for (const auto& stated : situation.facts.packages) values.emplace(stated.name, stated.version.str());
}

void name_gpus(const Target& target, NamedValues& values) {
    values.erase("gpu");
    if (target.gpus.empty()) return;
    values["gpu"] = target.gpu_labels();
    if (const auto processors = target.gfx_processors(); !processors.empty()) {
        values["amd"] = values["gfx"] = processors.front();
        if (const auto safe = rocm::safe_override_for(processors.front())) values["safe_override"] = safe->value;
        if (target.gpus.front().is_integrated()) values["integrated"] = processors.front();
    }
    const auto [oldest, newest] = std::ranges::minmax(target.gpus, {}, &Gpu::capability);
    if (!oldest.capability) return;
    values.erase("amd");
    values["capability"] = newest.capability->str();
    values["oldest_capability"] = oldest.capability->str();
    if (const auto* branch = last_branch_for(*oldest.capability))
        values["gpu_last_driver"] = std::to_string(branch->number);
    if (const auto* generation = find_generation(*newest.capability)) {
        values["gpu_first_cuda"] = generation->first_cuda.str();
        if (generation->tegra) values["jetson"] = newest.name;
    }
}

void name_system(const Target& target, NamedValues& values) {
    values.erase("windows");
    if (target.platform == Platform::windows_x86_64) {
        values["windows"] = "Windows";
        for (const auto* name : {"wsl", "linux", "slurm"}) values.erase(name);
    }
    // Many people reach the machine that fails from a Mac.
    const auto is_named = [&](const char* name) { return values.contains(name); };
    if (target.driver || std::ranges::any_of(std::array{"capability", "windows", "home_on_linux"}, is_named))
        values.erase("mac");
    if (target.driver) values["driver"] = target.driver->version.str();
    if (target.driver && target.driver->cuda()) values["driver_cuda"] = target.driver->cuda()->str();
    if (target.python) values["python"] = target.python->str();
    if (target.glibc) values["glibc"] = target.glibc->str();
}

/// The CUDA that the failing code most probably uses, and what that CUDA needs.
void name_cuda(Platform platform, NamedValues& values) {
    for (const auto* name : {"build_cuda", "toolkit_cuda", "some_cuda"}) {
        if (values.contains(name)) values.emplace("cuda", values[name]);
    }
    if (!values.contains("cuda")) return;
    const auto cuda = CudaVersion::try_parse(values["cuda"]);
    if (!cuda) return;
    if (const auto* branch = first_branch_for(*cuda)) values["cuda_driver"] = std::to_string(branch->number);
    const auto* toolkit = find_toolkit(*cuda);
    if (toolkit == nullptr) return;
    const bool is_windows = platform == Platform::windows_x86_64;
    values["cuda_newest_gcc"] = std::to_string(toolkit->newest_gcc);
    values["cuda_oldest"] = toolkit->oldest.str();
    values["cuda_lowest_driver"] = (is_windows ? toolkit->lowest_windows_driver : toolkit->lowest_linux_driver).str();
}

NamedValues named_values(const Situation& situation) {
    NamedValues values;
    for (const auto& [name, statements] : situation.facts.stated) values.emplace(name, statements.front().value);
    name_packages(situation, values);
    name_gpus(situation.target, values);
    name_system(situation.target, values);
    name_cuda(situation.target.platform, values);
    return values;
}

}  // namespace

Situation situation_of(const Report& report, const Given& given, const catalog::Catalog& catalog) {
    Situation situation{.facts = read_facts(report)};
    situation.target = completed_target(given.target, situation.facts);
    situation.suspects = all_suspects(report, catalog);
    situation.packages =
        reported_packages(situation.facts, situation.suspects, given.installed, situation.target, catalog);
    situation.values = named_values(situation);

    auto machine = given.faults;
    machine.add(verdict::judge_target(situation.target));
    for (const auto& finding : machine.findings) {
        if (finding.verdict() == Verdict::fails) situation.faults.push_back({.finding = finding});
    }
    const auto judged = judge_packages(situation.packages, situation.target, catalog);
    append(situation.faults, judged.faults);
    if (!judged.fitting_framework.empty()) situation.values["fitting_framework"] = judged.fitting_framework;
    return situation;
}

}  // namespace envresolve::explain
