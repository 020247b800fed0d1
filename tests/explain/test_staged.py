"""The untouched output of real programs, whose faults were staged."""

from pathlib import Path

import pytest

BLOCKS = (Path(__file__).parent / "staged_reports.txt").read_text("utf-8").split("\n=== ")[1:]
CAUSES = {block.split()[0]: block.partition("\n")[0].split()[1:] for block in BLOCKS}
OUTPUTS = {block.split()[0]: block.partition("\n")[2] for block in BLOCKS}


def answer(envresolve, name):
    return envresolve.json("explain", input=OUTPUTS[name], code=None)


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_rule_gives_the_cause_that_was_staged(envresolve, name):
    report = answer(envresolve, name)
    assert report["cause"] in CAUSES[name]
    assert report["signature"] != "resemblance"


@pytest.mark.parametrize("name", ["no-driver", *(name for name in OUTPUTS if name.endswith("-hidden"))])
def test_a_bare_traceback_is_taken_at_its_word(envresolve, name):
    report = answer(envresolve, name)
    assert (report["cause"], report["confidence"]) == ("gpu-not-visible", "likely")


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("ext-cxx", "unset CC and CXX"),
        ("triton-cc", "unset CC and CXX"),
        ("nvcc-sm100", "for capability 9.0"),
        ("jax-rocm", "unset JAX_PLATFORMS"),
        ("jax-flag", "out of XLA_FLAGS"),
        ("nccl-duplicate", "no more processes than there are GPUs"),
        ("nccl", "install the package, torch, again at the same version"),
        ("jaxlib-old", 'pip install "jax==0.4.34" "jaxlib==0.4.34"'),
        ("jaxlib-new", 'pip install "jax==0.4.35" "jaxlib==0.4.35"'),
        ("numba-numpy", 'pip install "numpy==1.26.*"'),
        ("tf-protobuf", "install the protobuf that the code was written for"),
        ("paddle-cpu", "its GPU build (paddlepaddle-gpu)"),
    ],
)
def test_the_fix_undoes_what_was_staged(envresolve, name, fix):
    assert fix in answer(envresolve, name)["findings"][0]["fix"]
