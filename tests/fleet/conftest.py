import functools

import pytest
from fleet.slurm import Node, Slurm, why_unavailable

from support.program import Program


def cards(*names, version, cuda):
    return {"gpus": ";".join(names), "version": version, "cuda": cuda}


V100S = cards("Tesla V100-SXM2-32GB|7.0", "Tesla V100-SXM2-32GB|7.0", version="535.104.05", cuda="12020")
NODES = [
    Node("volta01", "old", "gpu:v100:2", "ib,intel", V100S),
    Node("volta02", "old", "gpu:v100:2", "ib,intel", V100S),
    Node("volta03", "old", "gpu:v100:2", "ib,intel"),
    Node("pascal1", "old,mixed", "gpu:1", "intel,p100", cards("Tesla P100|6.0", version="470.82.01", cuda="11040")),
    Node("duo1", "mixed", "gpu:a100:1,gpu:t4:1", "amd,ib", {"gpus": "NVIDIA A100-SXM4-80GB|8.0;Tesla T4|7.5"}),
    Node("slow1", "mixed", "gpu:l40s:1", "amd", {"gpus": "NVIDIA L40S|8.9", "faults": "nvmlInit=hang"}),
    Node("black1", "mixed,new", "gpu:fast:1", "amd,nvme", {"gpus": "NVIDIA B200|10.0"}),
    Node("hopper1", "new", "gpu:h100:8", "ib"),
    Node("plain1", "new"),
]


@pytest.fixture(scope="module")
def slurm():
    if reason := why_unavailable():
        pytest.skip(reason)
    with Slurm(NODES) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def on_login_node(slurm, tmp_path_factory):
    """`envresolve.json`, where Slurm's commands reach the test cluster."""
    program = Program(tmp_path_factory.mktemp("login"))
    program.env |= slurm.env | {"ENVRESOLVE_PROBE_TIMEOUT": "60"}
    return functools.partial(program.json, preexec_fn=slurm.join)


@pytest.fixture(scope="module")
def probed(slurm, on_login_node):
    """The report of probing the cluster, whose profile is left in its folder as fleet.json."""
    options = ["--account", "lab", "--time", "3", "--wait", "6"]
    return on_login_node("fleet", "--slurm", "--probe", *options, "-o", slurm.folder / "fleet.json")
