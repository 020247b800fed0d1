"""For images that real engines build, `check IMAGE` finds what `check` finds when it is run inside."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from fleet.profiles import kind, save_fleet

from support.binaries import library
from support.environments import linked_to, named_library
from support.images import installed, layer, told, torch, unpack
from support.loopback import write
from support.packages import conda_package, conda_record, wheel
from support.program import BUILD, causes, chosen

TARGET = ("--gpu", "H100", "--driver", "580", "--offline")
SITE = "/opt/env/lib/python3.11/site-packages"
START = f"RUN python3 -m venv --without-pip /opt/env\nENV PATH=/opt/env/bin:$PATH\nCOPY old {SITE}\n"

# Each is the end of a Dockerfile, the packages that are then in use, and the causes of their errors and warnings.
IMAGES = {
    "deleted": (f"{START}RUN rm -r {SITE}/torch*", [], ["unknown"]),
    "replaced": (f"{START}RUN rm -r {SITE}/torch*\nCOPY new {SITE}", ["torch"], []),
    "opaque": (
        f"{START}COPY ops /ops\nRUN rm -r {SITE} && mkdir {SITE} && cp -r /ops/. {SITE}",
        ["ops"],
        ["library-missing"],
    ),
    "linked": (
        f"{START}COPY ops {SITE}\nCOPY system /opt/cuda-12\n"
        f"RUN mv {SITE}/torch /srv && ln -s /srv/torch {SITE}/torch && ln -s /opt/cuda-12 /usr/local/cuda"
        " && echo /usr/local/cuda/lib64 > /etc/ld.so.conf.d/cuda.conf && ldconfig\nUSER nobody",
        ["torch", "ops"],
        ["arch-too-new", "arch-too-new"],
    ),
    "conda": (
        "COPY micromamba /usr/local/bin/\nCOPY *.conda /\n"
        "RUN micromamba create --yes --offline --root-prefix /opt/conda --name gpu /*.conda\n"
        "ENV CONDA_PREFIX=/opt/conda/envs/gpu",
        ["gpumath"],
        ["arch-too-new"],
    ),
}


@pytest.fixture
def context(tmp_path):
    folder = tmp_path / "context"
    blas = named_library("libcublas.so.12", "sm_70 sm_80")
    needs_blas = ("-Wl,--no-as-needed", f"-L{folder}/system/lib64", "-l:libcublas.so.12")
    linked_to(folder / "system/lib64", blas=("libcublas.so.12", blas))
    ops = wheel("ops", "1.0", {"ops/_C.so": library("sm_80 sm_90", options=needs_blas)})
    unpack(layer(torch(site="old") | torch("sm_90", "2.8.0+cu126", site="new") | installed(ops, site="ops")), folder)
    conda_package(conda_record("gpumath", "1.0", "cuda126_0"), {"lib/libgpumath.so": library("sm_80")}).save(folder)
    shutil.copy(Path(shutil.which("micromamba")).resolve(), folder)
    return folder


def inside(engine, image):
    mounts = ("--volume", f"{BUILD}:/tool:ro", "--entrypoint", "/tool/envresolve")
    return json.loads(engine("run", "--rm", *mounts, image, "check", "--json", *TARGET, code=None))


def agree(outside, within):
    assert told(outside) == told(within)
    assert (outside["environment"], outside["target"]["glibc"]) == (within["environment"], within["target"]["glibc"])


@pytest.mark.parametrize("name", IMAGES)
def test_an_engines_image(envresolve, engine, context, name):
    steps, packages, faults = IMAGES[name]
    write(context / "Dockerfile", f"FROM {engine.base}\n{steps}\n")
    image = engine.build(f"localhost/{name}", context, buildkit=name != "opaque")
    within = inside(engine, image)
    assert (list(chosen(within)), causes(within)) == (packages, faults)

    engine("save", "--output", context / "saved.tar", image)
    forms = [context / "saved.tar"]
    if engine.name == "docker":
        forms.append(f"docker-daemon:{image}")
    else:
        engine("save", "--format", "oci-archive", "--output", context / "oci.tar", image)
        forms.append(context / "oci.tar")
    for form in forms:
        agree(envresolve.json("check", form, *TARGET, env=engine.env, code=None), within)


def test_the_daemon_is_asked_for_an_image_once(envresolve, docker):
    call = ("check", f"docker-daemon:{docker.base}", "--gpu")
    assert "reading the image" in envresolve(*call, "A100", env=docker.env, code=3).stderr
    assert "reading the image" not in envresolve(*call, "H100", env=docker.env, code=3).stderr
    assert "no such image" in envresolve("check", "docker-daemon:absent", *TARGET, env=docker.env, code=2).stderr
    envresolve(*call, "A100", env={"DOCKER_HOST": f"unix://{envresolve.folder}/none.sock"}, code=3)


def test_the_lines_of_the_fix_mend_the_image(envresolve, docker, context):
    stub = {"stubs/libcuda.so.1": named_library("libcuda.so.1")}
    unpack(layer(stub), context)
    text = f"FROM {docker.base}\n{START}COPY stubs /stubs\nENV LD_LIBRARY_PATH=/stubs NVIDIA_REQUIRE_CUDA=cuda>=13.2\n"
    call = ("check", "docker-daemon:mended", "--gpu", "A100", "--driver", "580")
    for code in (1, 0):
        write(context / "Dockerfile", text)
        docker.build("mended", context)
        plan = envresolve.json(*call, env=docker.env, code=code)["plan"]
        text += "".join(f"{line}\n" for step in plan for line in step["commands"])


def test_apptainers_image(envresolve, podman, context):
    if not shutil.which("apptainer"):
        pytest.skip("needs apptainer")

    def apptainer(*arguments):
        return subprocess.run(
            ["apptainer", *map(str, arguments)], env=os.environ | podman.env, capture_output=True, text=True
        )

    definition = f"""Bootstrap: docker-archive
From: {podman.archive}
%files
    {context} /context
%post
    python3 -m venv --without-pip /opt/env && cp -r /context/old/. /context/ops/. {SITE} && mv /context/system /opt
    rm -r /context
%environment
    export TOOLKIT=/opt/system
    export PATH=/opt/env/bin:$PATH LD_LIBRARY_PATH="$TOOLKIT/lib64"
"""
    sif = context.parent / "app.sif"
    built = apptainer(
        "build", "--mksquashfs-args=-Xcompression-level 1", sif, write(context.parent / "app.def", definition)
    )
    assert built.returncode == 0, built.stderr
    run = apptainer(
        "exec", "--cleanenv", "--no-home", "--bind", f"{BUILD}:/mnt", sif, "/mnt/envresolve", "check", "--json", *TARGET
    )
    within = json.loads(run.stdout)
    assert causes(within) == ["arch-too-new", "arch-too-new"]
    agree(envresolve.json("check", sif, *TARGET, code=1), within)
    sif.write_bytes(sif.read_bytes()[: sif.stat().st_size // 2])
    assert "truncated" in envresolve("check", sif, *TARGET, code=2).stderr


def test_a_job_that_calls_docker_is_followed_into_the_engines_image(envresolve, docker, context):
    write(context / "Dockerfile", f"FROM {docker.base}\n{START}")
    docker.build("job", context)
    write(
        envresolve.folder / "job.sh", "#!/bin/sh\n#SBATCH -G1\ndocker run --rm --gpus all -v $PWD:/w job python x.py\n"
    )
    fleet = save_fleet(envresolve.folder, kind("node", "H100", "580.65"))
    report = envresolve.json("check", "--job", "job.sh", "--host", fleet, env=docker.env, code=1)
    assert (report["image"], causes(report)) == ("docker-daemon:job", ["arch-too-new"])
