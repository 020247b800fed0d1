#include "cli/plan_output.hpp"
#include "cli/request_options.hpp"
#include "cli/target_options.hpp"

namespace envresolve {
namespace {

struct Arguments {
    RequestOptions request;
    TargetOptions target;
};

int suggest(const Arguments& arguments) {
    const auto request = arguments.request.request();
    auto machines = arguments.target.machines_to_install_for(request.python, request.cpu);
    if (machines.faults.verdict() == Verdict::unknown) {
        machines.faults.findings.back().evidence.emplace_back("a CPU build is chosen only with --cpu");
        return give_up(machines.kinds.front().target, machines.faults);
    }
    auto matrix = Matrix::standard();
    auto environments = plan_environments(request, machines.kinds, matrix);
    environments.front().plan.judgement.add(machines.faults);
    output_settings().json ? print_json(environments_report(environments)) : print_environments(environments);
    return exit_code(judgement_of(environments).verdict());
}

CommandSpec command() {
    static Arguments arguments;
    return {"suggest",
            "Print the install command for builds that run on the target",
            {"envresolve suggest torch torchvision", "envresolve suggest vllm --gpu A100 --driver 535 --python 3.12",
             "envresolve suggest -r requirements.txt --gpu V100 --gpu H100 --installer uv"},
            arguments.request.specs() + arguments.target.specs(),
            [] { return suggest(arguments); }};
}

const Registration registration(10, command);

}  // namespace
}  // namespace envresolve
