import pytest

from support.program import causes, driver

MIXED = "Tesla V100-SXM2-32GB|7.0;NVIDIA A100-SXM4-80GB|8.0|2"


def names(report):
    return [gpu["name"] for gpu in report["gpus"]]


def test_the_driver_describes_the_gpu(envresolve):
    report = envresolve.json("host", env=driver())
    uuid = "GPU-01000000-0000-0000-0000-000000000000"
    assert report["gpus"] == [{"name": "NVIDIA H100 80GB HBM3", "capability": "9.0", "memory_mib": 16384, "uuid": uuid}]
    assert (report["target"]["driver"], report["target"]["cuda"], report["findings"]) == ("580.178.04", "13.0", [])


@pytest.mark.parametrize(
    ("variables", "visible"),
    [
        ({}, ["Tesla V100-SXM2-32GB", "NVIDIA A100-SXM4-80GB"]),
        ({"CUDA_VISIBLE_DEVICES": "0"}, ["NVIDIA A100-SXM4-80GB"]),
        ({"CUDA_VISIBLE_DEVICES": "0,7,1", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, ["Tesla V100-SXM2-32GB"]),
        ({"CUDA_VISIBLE_DEVICES": "GPU-01"}, ["Tesla V100-SXM2-32GB"]),
        ({"CUDA_VISIBLE_DEVICES": "MIG-21000000"}, ["NVIDIA A100-SXM4-80GB"]),
        ({"CUDA_VISIBLE_DEVICES": ""}, []),
        ({"CUDA_VISIBLE_DEVICES": "-1"}, []),
    ],
)
def test_only_the_gpus_that_cuda_shows_are_the_target(envresolve, variables, visible):
    report = envresolve.json("host", env=driver(MIXED) | variables)
    assert names(report) == visible
    assert causes(report) == ([] if visible else ["gpu-not-visible"])


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ("nvmlInit=hang", "driver-broken"),
        ("cuInit=crash", "driver-broken"),
        ("cuInit=999", "driver-broken"),
        ("cuInit=802", "driver-broken"),
        ("nvmlInit=18 cuInit=803", "driver-broken"),
        ("cuDriverGetVersion=34", "library-shadowed"),
    ],
)
def test_a_sick_driver_is_a_finding(envresolve, faults, cause):
    assert causes(envresolve.json("host", env=driver(faults=faults) | {"ENVRESOLVE_PROBE_TIMEOUT": "1"})) == [cause]


def test_libcuda_answers_where_nvml_does_not(envresolve):
    report = envresolve.json("host", env=driver("Orin (nvgpu)|8.7", cuda="12060", faults="nvmlInit=9"))
    assert (names(report), report["found_by"], report["target"]["cuda"]) == (["Orin (nvgpu)"], "libcuda", "12.6")


def test_an_old_nvidia_smi_answers_where_neither_library_does(envresolve):
    program = envresolve.folder / "nvidia-smi"
    program.write_text(
        '#!/bin/sh\ncase $1 in *compute_cap*) exit 2;; esac\necho "Tesla K80, GPU-1, 11441, 470.82.01"\n'
    )
    program.chmod(0o755)
    report = envresolve.json(
        "host", env=driver(gpus="", faults="nvmlInit=9") | {"PATH": f"{envresolve.folder}:/usr/bin:/bin"}
    )
    assert (report["gpus"][0]["capability"], report["target"]["driver"]) == ("3.7", "470.82.01")


def test_a_saved_profile_is_the_same_target_elsewhere(envresolve):
    here = envresolve.json("host", "-o", "node.json", env=driver(MIXED, "535.104.05", "12020"))
    there = envresolve.json("suggest", "--host", "node.json")
    assert there["target"] == here["target"]
    assert names(there) == names(here)
