"""Real Docker, Podman and Apptainer. There is no GPU, so the static check runs inside."""

import io
import os
import shutil
import signal
import tarfile
import time

import pytest

from support.packages import sdist
from support.program import causes, chosen, driver
from support.stock import TARGET, stock


@pytest.fixture
def request_flags(envresolve, index):
    return ("torch", "--gpu", "V100", "--driver", "580", *stock(envresolve, index)[0])


def containers(podman):
    return podman("ps", "--all", "--external", "--quiet").split()


def test_podman_builds_once_checks_inside_and_leaves_no_container(envresolve, podman, request_flags):
    verify = ("verify", *request_flags, "--engine", "podman", "--base-image", podman.base)
    first, second = (envresolve.json(*verify, env=podman.env, code=3, timeout=600) for _ in range(2))
    assert (chosen(first), first["static_verdict"], first["target"]["python"]) == (
        {"torch": "9.0.0 cu126"},
        "native",
        "3.11",
    )
    assert "no kernel ran" in first["findings"][-1]["message"]
    assert (first["built"], second["built"]) == (True, False)
    wrong = envresolve.json(
        "verify", "--image", first["image"], "--engine", "podman", "--gpu", "A100", env=podman.env, code=1
    )
    assert causes(wrong, "error") == ["arch-too-old"]
    assert podman("run", "--rm", first["image"], "id", "-u") == "10001\n"
    assert containers(podman) == []


# The driver makes each a new image. The PATH's own client may be a newer one, without the plug-in for BuildKit.
@pytest.mark.parametrize(
    ("env", "driver_version"),
    [
        ({}, "580"),
        ({"DOCKER_BUILDKIT": "1"}, "575"),
        ({"DOCKER_BUILDKIT": "0"}, "570"),
        ({"PATH": os.environ["PATH"]}, "565"),
    ],
)
def test_docker_builds_and_checks_inside_with_or_without_buildkit(
    envresolve, docker, request_flags, env, driver_version
):
    verify = ("verify", *request_flags, "--driver", driver_version, "--engine", "docker", "--base-image", docker.base)
    report = envresolve.json(*verify, env=docker.env | env, code=3, timeout=600)
    assert (chosen(report), report["static_verdict"], report["built"]) == ({"torch": "9.0.0 cu126"}, "native", True)
    assert docker("ps", "--all", "--quiet") == ""


def test_podman_builds_the_form_that_fetches_from_the_index(envresolve, podman, request_flags):
    envresolve(
        "dockerfile", *request_flags, "--python", "3.11", "--base-image", podman.base, "-o", "context/Dockerfile"
    )
    podman("build", "--network=host", "--tag", "fetched", envresolve.folder / "context")
    assert podman("run", "--rm", "fetched", "python", "-c", "import torch.version as v; print(v.cuda)") == "12.6\n"


def test_ctrl_c_during_the_build_leaves_no_container(envresolve, index, podman, request_flags):
    verify = ("verify", *request_flags, "--driver", "570", "--engine", "podman", "--base-image", podman.base)
    if built := set(podman("images", "--quiet", "--filter", f"since={podman.base}").split()):
        podman("rmi", "--force", "--ignore", *built)
    process = envresolve.start(*verify, env=podman.env)
    # Podman's listing can fail while a container is half made.
    while "working-container" not in podman("ps", "--all", "--external", code=None) and process.poll() is None:
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert (process.wait(), containers(podman)) == (-signal.SIGINT, [])


def test_apptainer_builds_and_checks_inside(envresolve, podman, request_flags):
    if not shutil.which("apptainer"):
        pytest.skip("needs apptainer")
    verify = ("verify", *request_flags, "--engine", "apptainer", "--base-image", f"docker-archive:{podman.archive}")
    report = envresolve.json(*verify, env=podman.env, code=3, timeout=900)
    assert (chosen(report), report["static_verdict"]) == ({"torch": "9.0.0 cu126"}, "native")


def test_with_no_engine_it_offers_a_temporary_environment(envresolve):
    done = envresolve("verify", *TARGET, env={"PATH": "/nonexistent"}, code=3)
    assert "--no-container" in done.stderr


def test_without_a_container_the_check_runs_in_a_temporary_environment(envresolve, request_flags, tmp_path):
    (tmp_path / "tmp").mkdir()
    report = envresolve.json(
        "verify", *request_flags, "--no-container", env=driver(gpus="") | {"TMPDIR": str(tmp_path / "tmp")}, code=3
    )
    assert (chosen(report), report["static_verdict"]) == ({"torch": "9.0.0 cu126"}, "native")
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.mark.parametrize("network", [(), ("--offline",)])
def test_podman_builds_an_image_with_a_package_from_a_folder(envresolve, podman, request_flags, network):
    source = sdist("mylib", "1.0")
    with tarfile.open(fileobj=io.BytesIO(source.content)) as archive:
        archive.extractall(envresolve.folder / "context", filter="data")
    envresolve.folder /= "context"
    target = ("--python", "3.11", "--base-image", podman.base, *network)
    envresolve("dockerfile", "./mylib-1.0", *request_flags, *target, "-o", "Dockerfile")
    podman("build", "--network=host", "--tag", "local", envresolve.folder)
    script = "import mylib, torch.version as v; print(v.cuda)"
    assert podman("run", "--rm", "local", "python", "-c", script) == "12.6\n"
