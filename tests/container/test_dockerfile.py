import json
import shlex
import shutil
import subprocess

import pytest

from support.loopback import write
from support.packages import wheel
from support.program import SAMPLES
from support.stock import TARGET, stock

OFFLINE = ("--offline", "--python", "3.12")
SETUP_OF_EXTENSION = (
    "from torch.utils.cpp_extension import CUDAExtension\nsetup(name='ops', ext_modules=[CUDAExtension('o', [])])"
)


def lint(text):
    if not shutil.which("hadolint"):
        pytest.skip("needs hadolint")
    done = subprocess.run(["hadolint", "-"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def instructions(text):
    return [line for line in text.splitlines() if line[:1].isupper()]


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_layers_are_hashed_and_ordered_and_the_user_is_not_root(envresolve, index, installer):
    flags, _ = stock(envresolve, index)
    for name in ("uv", "triton", "nvidia-cublas-cu12"):
        index.add(wheel(name, "1.0"))
    text = envresolve(
        "dockerfile", "torch", "triton==1.0", "nvidia-cublas-cu12==1.0", *TARGET, *flags, "--installer", installer
    ).stdout
    assert instructions(text)[0] == "FROM python:3.12-slim-bookworm AS base"
    assert (
        text.index("install -y --no-install-recommends gcc")
        < text.index("'nvidia-cublas")
        < text.index("'torch @")
        < text.index("'helper==")
    )
    assert text.count("--hash=sha256:") == 4 + (installer == "uv")
    assert "USER 10001" in instructions(text)[-3:]
    lint(text)


@pytest.mark.parametrize("installer", ["pip", "uv", "conda"])
def test_offline_it_pins_versions_and_says_that_hashes_are_missing(envresolve, installer):
    done = envresolve("dockerfile", "torch==2.5.1", "--gpu", "V100", *OFFLINE, "--installer", installer)
    assert "torch=" in done.stdout
    assert "hashes are not" in done.stderr
    lint(done.stdout)


@pytest.mark.parametrize("driver", ["535", "580"])
def test_a_devel_stage_is_only_for_compiling_and_has_the_frameworks_own_cuda(envresolve, driver):
    text = envresolve("dockerfile", "torch==2.10.0", "flash-attn", "--gpu", "A100", "--driver", driver, *OFFLINE).stdout
    assert instructions(text)[0] == "FROM docker.io/nvidia/cuda:12.8.1-devel-ubuntu22.04 AS cuda"
    assert "TORCH_CUDA_ARCH_LIST=8.0 FLASH_ATTN_CUDA_ARCHS=80" in text
    lint(text)


def test_an_old_nvcc_gets_a_base_with_a_compiler_that_it_takes(envresolve):
    write(envresolve.folder / "ops/setup.py", SETUP_OF_EXTENSION)
    write(envresolve.folder / "ops/ops.cu", "")
    request = ("torch==1.12.1+cu113", "./ops", "--gpu", "A100", "--driver", "460.106", "--python", "3.9", "--offline")
    text = envresolve("dockerfile", *request).stdout
    assert instructions(text)[:2] == [
        "FROM docker.io/nvidia/cuda:11.3.1-devel-ubuntu20.04 AS cuda",
        "FROM python:3.9-slim-bullseye AS base",
    ]
    assert "for compiler in g++-10 g++-9 " in text


def test_a_package_that_runs_nvcc_gets_it_in_the_last_stage(envresolve):
    text = envresolve("dockerfile", "torch==2.8.0", "deepspeed", "--gpu", "A100", *OFFLINE).stdout
    shared = text.split("AS packages")[1].split("\nFROM ")[0]
    assert "COPY --from=cuda /usr/local/cuda/" in shared
    assert "ENV CUDA_HOME=/usr/local/cuda" in shared
    lint(text)


def test_the_conda_form_has_a_fit_base_a_compiler_for_triton_and_no_activation(envresolve):
    text = envresolve("dockerfile", "torch==2.5.1", "--gpu", "V100", *OFFLINE, "--installer", "conda").stdout
    version = instructions(text)[0].removeprefix("FROM docker.io/mambaorg/micromamba:").split(".")
    assert (int(version[0]), int(version[1])) >= (2, 1)
    assert "install -y --no-install-recommends gcc" in text
    assert "ENTRYPOINT []" in instructions(text)


def test_a_failed_resolution_is_an_error_that_says_why(envresolve, index):
    flags, _ = stock(envresolve, index)
    index.faults["/simple/helper/"] = [401] * 50
    done = envresolve("dockerfile", "torch", *TARGET, *flags, "-o", "Dockerfile", code=3)
    assert "401" in done.stderr
    assert not (envresolve.folder / "Dockerfile").exists()


def test_the_base_image_gives_the_python_and_glibc(envresolve):
    target = envresolve.json("dockerfile", "--gpu", "A100", "--offline", "--base-image", "python:3.9-slim-bullseye")[
        "target"
    ]
    assert (target["python"], target["glibc"]) == ("3.9", "2.31")


@pytest.mark.parametrize(
    "arguments",
    [
        ("--base-image", "x\nRUN id"),
        ("--base-image", "$(id)"),
        ("--base-image=-x",),
        ("x @ http://h/{{y}}.tar.gz",),
        ("--platform", "windows-x86_64"),
    ],
)
def test_what_cannot_stay_text_is_refused(envresolve, arguments):
    assert envresolve("dockerfile", "torch", "--gpu", "A100", *OFFLINE, *arguments, code=2).stdout == ""


def test_a_line_break_in_a_name_cannot_leave_its_comment(envresolve):
    lock = json.loads((SAMPLES / "lock-v1.json").read_text())
    lock["gpus"][0]["name"] = "V100\nRUN id"
    (envresolve.folder / "odd.lock").write_text(json.dumps(lock))
    assert "RUN id" not in "".join(instructions(envresolve("dockerfile", "--lock", "odd.lock").stdout))


def test_a_failed_step_stops_an_apptainer_build(envresolve, tmp_path):
    text = envresolve("dockerfile", "torch==2.7.1", "tqdm", "--gpu", "5090", *OFFLINE, "--format", "apptainer").stdout
    steps = text.split("%post")[1].split("%environment")[0]
    # Only the first of the two pip commands fails, which `set -e` alone would let pass.
    script = 'python3() { :; }; gcc() { :; }; pip() { case "$*" in *--index-url*) return 1;; esac; }'
    script += steps.replace("/etc/", f"{tmp_path}/")
    assert subprocess.run(["sh", "-e", "-c", script], cwd=tmp_path, capture_output=True).returncode == 1


@pytest.mark.parametrize(("folder", "context"), [("my lib", "."), ("../beside/lib", "../beside/lib")])
def test_a_local_package_is_copied_in_before_it_is_installed(envresolve, folder, context):
    envresolve.folder /= "project"
    write(envresolve.folder / "requirements.txt", f"torch==2.5.1\n-e './{folder}'\n")
    write(envresolve.folder / folder / "pyproject.toml", '[project]\nname = "lib"\nversion = "1"\n')
    request = ("dockerfile", "-r", "requirements.txt", "--gpu", "A100", *OFFLINE)
    text = envresolve(*request).stdout
    [copy] = [line for line in instructions(text) if line.startswith("COPY")]
    source, inside = json.loads(copy.removeprefix("COPY"))
    assert (envresolve.folder / context / source / "pyproject.toml").exists()
    assert f"-f Dockerfile {context}\n" in text
    assert text.index(copy) < text.index(f"-e {shlex.quote(inside)}")
    lint(text)
    definition = envresolve(*request, "--format", "apptainer").stdout
    assert f'%files\n    "{(envresolve.folder / folder).resolve()}' in definition


def test_the_image_gets_a_python_that_old_pins_have_wheels_for(envresolve):
    text = envresolve("dockerfile", "torch==1.7.1", "--gpu", "V100", "--offline").stdout
    assert instructions(text)[0].startswith(("FROM python:3.8-", "FROM python:3.9-"))


def test_an_extension_from_a_folder_is_compiled_before_what_may_need_it(envresolve):
    write(envresolve.folder / "ops/setup.py", SETUP_OF_EXTENSION)
    write(envresolve.folder / "ops/ops.cu", "")
    write(envresolve.folder / "app/pyproject.toml", '[project]\nname = "app"\nversion = "1"\n')
    text = envresolve(
        "dockerfile", "torch==2.8.0", "./app", "./ops", "llama-cpp-python", "--gpu", "A100", *OFFLINE
    ).stdout
    text = text[text.index("\nFROM") + 1 :]
    order = ['COPY ["ops"', "scikit-build-core", "pip wheel", " /src/ops", "/compiled/*.whl", "cuda/lib64", " /src/app"]
    assert sorted(order, key=text.index) == order
    assert instructions(text)[0].startswith("FROM docker.io/nvidia/cuda:12.8.")
    lint(text)
