"""Whole reports, and the answers that they get. All their labels are model-labelled."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from support.program import SCHEMA, chosen

HERE = Path(__file__).parent
CASES = {case["id"]: case for case in map(json.loads, (HERE / "cases.jsonl").read_text("utf-8").splitlines())}
ALL_PUBLIC = map(json.loads, (HERE / "public_reports.jsonl").read_text("utf-8").splitlines())
PUBLIC = [case for case in ALL_PUBLIC if not case.get("beyond_rules")]


class Labelled(NamedTuple):
    name: str
    causes: list[str]
    text: str


def labelled_in(file):
    for block in (HERE / file).read_text("utf-8").split("\n=== ")[1:]:
        heading, text = block.split("\n", 1)
        name, *causes = heading.split()
        yield Labelled(name, causes, text)


VARIED = list(labelled_in("varied_reports.txt"))
STAGED = {case.name: case for case in labelled_in("staged_reports.txt")}


def answer(envresolve, text, *flags):
    done = envresolve("explain", "--json", *flags, input=text, code=None)
    report = json.loads(done.stdout)
    SCHEMA.validate(report)
    undecided, harmless = report["confidence"] == "undecided", report["cause"] == "not-compatibility"
    assert done.returncode == (3 if undecided else 0 if harmless else 1)
    assert not undecided or report["settle"]
    if report["target"]["platform"] == "windows-x86_64":
        own_words = re.sub(r'^ *"> .*', "", done.stdout, flags=re.MULTILINE)
        assert not re.search(r"envresolve (check|suggest|host|dockerfile)|LD_LIBRARY_PATH|&&|sudo ", own_words)
    assert not harmless or "command" not in report
    assert not done.stderr
    return report


def cause_by_rule(envresolve, text):
    """The weights were fitted to these very reports, so an answer by resemblance would hide a broken rule."""
    report = answer(envresolve, text)
    assert report["signature"] != "resemblance"
    return report["cause"]


def founding(envresolve, name, code):
    text = CASES[name]["report"]
    return envresolve("explain", input=text, code=code).stdout, answer(envresolve, text)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_known_report_gets_its_cause_and_its_facts(envresolve, case):
    report = answer(envresolve, case["report"])
    assert report["cause"] == case["cause"]
    assert report["findings"][0]["evidence"][0].startswith("> ")
    facts, target = report["facts"], report["target"]
    if case["compute_capability"]:
        assert case["compute_capability"] in [gpu["capability"] for gpu in report["gpus"]]
    assert case["driver"] in (None, target.get("driver"))
    assert case["reported_arch_list"] in (None, facts.get("architectures"))
    if case["python"]:
        assert case["python"].split(".")[:2] == target["python"].split(".")
    if "torch" in case["packages"]:
        assert facts["packages"]["torch"].split("+")[0] == case["packages"]["torch"].split("+")[0]
    assert "build_cuda" not in facts or case["build_cuda"] in (None, facts["build_cuda"])


@pytest.mark.parametrize("case", VARIED, ids=[case.name for case in VARIED])
def test_a_varied_report_gets_an_accepted_cause(envresolve, case):
    assert cause_by_rule(envresolve, case.text) in case.causes


@pytest.mark.parametrize("case", STAGED.values(), ids=STAGED)
def test_a_rule_gives_the_cause_that_was_staged(envresolve, case):
    assert cause_by_rule(envresolve, case.text) in case.causes


@pytest.mark.parametrize("name", ["no-driver", *(name for name in STAGED if name.endswith("-hidden"))])
def test_a_bare_traceback_is_taken_at_its_word(envresolve, name):
    report = answer(envresolve, STAGED[name].text)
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
    assert fix in answer(envresolve, STAGED[name].text)["findings"][0]["fix"]


@pytest.mark.parametrize("case", PUBLIC, ids=[case["id"] for case in PUBLIC])
def test_a_public_report_gets_the_cause_that_its_thread_found(envresolve, case):
    assert cause_by_rule(envresolve, case["report"]) in case["causes"]


@pytest.mark.parametrize("case", PUBLIC[:41], ids=[case["id"] for case in PUBLIC[:41]])
def test_a_report_gets_the_same_cause_inside_a_long_healthy_log(envresolve, case):
    steps = "n1:7:7 [0] NCCL INFO Channel 00 via P2P\nINFO step 3090 loss 2.08 error rate 0.1 on cuda:0\n" * 8000
    assert answer(envresolve, f"{steps}{case['report']}\n{steps}")["cause"] in case["causes"]


def test_the_fuser_failure_is_no_architecture_gap(envresolve):
    text, report = founding(envresolve, "p100-fuser-ptx-jit", 1)
    assert "TorchScript fuser made at run time was rejected, with a CUDA 10.0 toolkit beside a CUDA 9.0 build" in text
    assert "no architecture gap: torch 1.1.0 has code for Tesla P100-PCIE-16GB (sm_60)" in text
    assert "410.72 covers CUDA 9.0" in text
    assert chosen(report) == {"torch": "1.1.0 cu100", "torchvision": "0.3.0 cu100"}


def test_without_facts_the_deeper_cause_cannot_be_told(envresolve):
    text, report = founding(envresolve, "error-78-no-facts", 3)
    assert "cannot be told" in text
    assert [c["cause"] for c in report["candidates"]] == ["ptx-too-new", "arch-too-new", "library-shadowed"]
    assert report["settle"] == "envresolve check --smoke=full"


def test_the_handle_assert_hides_an_out_of_memory(envresolve):
    text, report = founding(envresolve, "handle-0-assert", 1)
    assert [f["cause"] for f in report["findings"]] == ["library-missing", "not-compatibility", "unknown", "unknown"]
    assert "unversioned name libcuda.so" in text
    assert "very likely hides an out-of-memory error" in text
    assert "says torch 2.0.1, but this traceback comes from torch 2.1" in text
    assert "torch 2.0.1 has no published CUDA 12.1 build" in text


def test_the_imported_torch_is_not_the_one_asked_for(envresolve):
    text, report = founding(envresolve, "rtx3090-nightly-not-imported", 1)
    assert "the torch that is imported is not the cu110 build" in text
    assert "a cu110 build would run on GeForce RTX 3090 (sm_86), through its sm_80 code" in text
    assert chosen(report) == {"torch": "1.8.0 cu111"}
    assert report["findings"][0]["fix"] == report["command"]


def test_pins_that_cannot_be_met_get_the_other_machine_and_the_smallest_change(envresolve):
    text, report = founding(envresolve, "pinned-torch150-two-machines", 1)
    assert {gpu["capability"]: gpu["verdict"] for gpu in report["gpus"]} == {"8.6": "fails"}
    assert "every build of torch 1.5.0" in text
    assert "it does run on TITAN Xp (sm_61)" in text
    assert chosen(report)["torch"] == "1.7.0 cu110"
    assert chosen(report["alternatives"][-1])["torch"] == "1.8.0 cu111"


@pytest.mark.parametrize(
    ("name", "cause", "capability", "driver"),
    [
        ("collect_env.txt", "not-compatibility", "9.0", "580.178.04"),
        ("cupy-stub-driver.txt", "library-shadowed", None, None),
        ("jax-stub-driver.txt", "library-shadowed", None, None),
        ("nvidia-smi-L.txt", "unknown", "9.0", None),
        ("nvidia-smi-query.csv", "unknown", "9.0", "580.178.04"),
        ("nvidia-smi.txt", "unknown", "9.0", "580.178.04"),
        ("proc-information.txt", "unknown", "9.0", "580.178.04"),
        ("proc-version.txt", "unknown", None, "580.178.04"),
        ("torch-cudnn-shadowed.txt", "library-shadowed", None, None),
        ("torch-force-ptx.txt", "unknown", None, None),
        ("torch-no-visible-gpu.txt", "gpu-not-visible", None, None),
        ("torch-stub-driver.txt", "library-shadowed", None, None),
    ],
)
def test_real_output_of_an_h100_is_read(envresolve, name, cause, capability, driver):
    report = answer(envresolve, "", HERE / "h100" / name)
    assert (report["cause"], report["target"].get("driver")) == (cause, driver)
    assert [(g["name"], g["capability"]) for g in report["gpus"]] == [("H100 80GB HBM3", capability)] * bool(capability)
    assert len(report["findings"]) == 1


def test_a_fitting_build_is_not_blamed_for_a_missing_kernel(envresolve):
    text = (HERE / "h100/torch-force-ptx.txt").read_text() + (HERE / "h100/collect_env.txt").read_text()
    report = answer(envresolve, text)
    assert (report["cause"], report["confidence"]) == ("unknown", "undecided")
    assert "jit-failure" in [candidate["cause"] for candidate in report["candidates"]]
    report = answer(envresolve, "$ CUDA_FORCE_PTX_JIT=1 python x.py\n" + text)
    assert report["cause"] == "jit-failure"
    assert report["findings"][0]["fix"].startswith("unset CUDA_FORCE_PTX_JIT")


@pytest.mark.parametrize(
    ("text", "disagreement"),
    [
        ("PyTorch version: 2.1.0+cu121\n[pip3] torch==2.4.0", "torch 2.1.0+cu121 and 2.4.0"),
        ("Driver Version: 535.54.03\nMy driver is 470.82", "two drivers, 535.54.03 and 470.82"),
        ("Python version: 3.12.1\n/e/lib/python3.9/site-packages/x.py", "two Pythons, 3.12 and 3.9"),
        ("driver 550.54\ndriver on your system is too old (found version 11040)", "loaded supports only 11.4"),
    ],
)
def test_facts_that_disagree_are_pointed_out(envresolve, text, disagreement):
    assert any(disagreement in finding["message"] for finding in answer(envresolve, text)["findings"][1:])
