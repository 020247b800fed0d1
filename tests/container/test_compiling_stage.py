"""The stage that compiles is built by Docker, with a real nvcc from an image that is made here."""

import json
import shutil
import subprocess

import pytest
from container.test_project import BACKEND, TARGET, package

from support.binaries import KERNEL, tool
from support.images import told
from support.loopback import configure_site, write
from support.packages import torch_wheel, wheel
from support.program import chosen

NVCC_STEP = """
import os, subprocess
number = os.environ["TORCH_CUDA_ARCH_LIST"].replace(".", "")
nvcc = [os.environ["CUDA_HOME"] + "/bin/nvcc", f"-gencode=arch=compute_{number},code=sm_{number}"]
subprocess.run([*nvcc, "-shared", "-Xcompiler=-fPIC", "kernel.cu", "-o", "src/_kernels.so"], check=True)
"""

REAL_SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(ext_modules=[CUDAExtension("ops", ["ops.cu"])], cmdclass={"build_ext": BuildExtension}, py_modules=[])
"""
REAL_OP = """
#include <Python.h>
#include <c10/cuda/CUDAException.h>
__global__ void add_one(float* values) { values[threadIdx.x] += 1; }
static PyObject* launch(PyObject*, PyObject* address) {
    add_one<<<1, 1>>>(static_cast<float*>(PyLong_AsVoidPtr(address)));
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    Py_RETURN_NONE;
}
static PyMethodDef methods[] = {{"add_one", launch, METH_O, ""}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "ops", "", -1, methods};
PyMODINIT_FUNC PyInit_ops() { return PyModule_Create(&module); }
"""


def import_toolkit(docker, prefix, text, folder):
    """Stands in for the devel image that the Dockerfile names, so that Docker pulls nothing."""
    [name] = [line.split()[1] for line in text.splitlines() if line.endswith(" AS cuda")]
    programs = [f"bin/{name}" for name in ("nvcc", "nvcc.profile", "ptxas", "cudafe++", "fatbinary", "nvlink", "crt")]
    (folder / "links").mkdir()
    for link, target in (("include", "include"), ("lib64", "lib")):
        (folder / "links" / link).symlink_to(f"targets/x86_64-linux/{target}")
    moving = "--transform=s,^,usr/local/cuda/,S"
    parts = ["-C", prefix, *programs, "nvvm", "targets", "-C", folder / "links", "include", "lib64"]
    subprocess.run(["tar", "-cf", folder / "cuda.tar", moving, *parts], check=True)
    docker("import", folder / "cuda.tar", name)
    (folder / "cuda.tar").unlink()


def inspected(envresolve, docker, image):
    libraries = envresolve.json("inspect", f"docker-daemon:{image}", env=docker.env, code=None, timeout=600)[
        "libraries"
    ]
    return {library["path"].split("-packages/")[1]: list(library["sass"]) for library in libraries}


def test_an_extension_is_compiled_for_the_target_and_the_compilers_stay_behind(envresolve, index, docker, tmp_path):
    index.add(torch_wheel("9.0.0", "12.9", "sm_80 sm_90"))
    for name in ("setuptools", "wheel", "ninja"):
        index.add(wheel(name, "99.0"))
    configure_site(envresolve, index)
    envresolve("matrix", "update", "torch==9.0.0", "--index-url", index.url)
    project = package(tmp_path / "ops", "ops", ["torch"])
    record = 'RECORD", "_kernels.so,,\\n")'
    write(project / "backend.py", NVCC_STEP + BACKEND.replace('RECORD", "")', record))
    write(project / "setup.py", REAL_SETUP)
    write(project / "kernel.cu", KERNEL)
    call = ("dockerfile", "--project", project, *TARGET, "--index-url", index.url, "--base-image", docker.base)
    text = envresolve.json(*call, "-o", project / "Dockerfile")["text"]
    assert "torch==9.0.0 --hash" in (project / "requirements-docker.txt").read_text()
    import_toolkit(docker, tool("nvcc").parents[1], text, tmp_path)

    image = docker.build("compiled", project)
    assert inspected(envresolve, docker, image)["_kernels.so"] == ["sm_80"]
    assert docker("run", "--rm", image, "ops") == "1.0\n"
    docker("run", "--rm", "--entrypoint", "test", image, "-e", "/usr/local/cuda", code=1)


@pytest.mark.network
def test_a_real_op_is_compiled_against_real_torch(envresolve, docker, tmp_path):
    project = tmp_path / "ops"
    write(project / "pyproject.toml", '[project]\nname = "ops"\nversion = "1"\ndependencies = ["torch==2.8.0"]\n')
    write(project / "setup.py", REAL_SETUP)
    write(project / "ops.cu", REAL_OP)
    # The build reaches the index as this machine does.
    base = write(
        tmp_path / "base/Dockerfile", f"FROM {docker.base}\nRUN apt-get update && apt-get install -y python3-dev\n"
    )
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", base.parent)
    write(base, base.read_text() + "COPY ca-certificates.crt /\nENV PIP_CERT=/ca-certificates.crt\n")
    docker.build("localhost/with-headers", base.parent)
    call = ("dockerfile", "--project", project, *TARGET, "--base-image", "localhost/with-headers")
    text = envresolve.json(*call, "-o", project / "Dockerfile", timeout=900)["text"]
    toolkit = ["cuda-version=12.8", "cuda-nvcc-impl", "cuda-cudart-dev", "--override-channels", "-c", "conda-forge"]
    subprocess.run(["micromamba", "create", "-qyp", tmp_path / "toolkit", *toolkit], check=True)
    import_toolkit(docker, tmp_path / "toolkit", text, tmp_path)

    image = docker.build("real-op", project)
    assert docker("run", "--rm", image, "python", "-c", "import torch, ops; print(ops.add_one.__name__)") == "add_one\n"
    within = json.loads(docker("run", "--rm", image, "envresolve", "check", "--json", *TARGET))
    outside = envresolve.json("check", f"docker-daemon:{image}", *TARGET, env=docker.env, timeout=900)
    assert {"torch", "ops"} <= set(chosen(outside))
    assert told(outside) == told(within)
    assert inspected(envresolve, docker, image)["ops.cpython-311-x86_64-linux-gnu.so"] == ["sm_80"]
