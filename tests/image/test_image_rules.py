"""What an image means for a GPU, beyond its Python packages, and the fixes for that."""

import json
import struct

import pytest
from fleet.profiles import kind, save_fleet

from support.binaries import gencode, library, nvcc
from support.environments import linked_to, named_library
from support.images import SITE, Image, Link, Program, installed, python, torch
from support.packages import wheel
from support.program import causes, chosen

KERNEL_AND_MAIN = "__global__ void k(float* v) { *v += 1; }\nint main() { k<<<1, 1>>>(nullptr); }\n"
REQUIRE = "NVIDIA_REQUIRE_CUDA=cuda>=12.6 brand=tesla,driver>=535,driver<536 brand=nvidia,driver>=535,driver<536"


@pytest.fixture
def check(envresolve, tmp_path):
    def run(image, gpu="A100", driver="580", code=0, form="oci-archive", flags=()):
        return envresolve.json("check", image.save(tmp_path, form), "--gpu", gpu, "--driver", driver, *flags, code=code)

    return run


def commands(report):
    return [command for step in report["plan"] for command in step["commands"]]


def program(targets):
    return Program(nvcc(*gencode(targets), "-Xcompiler=-static-libstdc++,-static-libgcc", source=KERNEL_AND_MAIN))


def compat(version, branches=None):
    note = json.dumps({"Format": 1, "Driver": branches}).encode() + b"\0"
    content = struct.pack("<III", 19, len(note), 0) + b"NVIDIA Corporation\0\0" + note
    source = (
        f'asm(".pushsection .note.cuda.fwd_compatibility,\\"\\"\\n.byte {",".join(map(str, content))}\\n.popsection");'
    )
    return {
        f"usr/local/cuda-13.0/compat/libcuda.so.{version}": named_library(
            "libcuda.so.1", source=source if branches else ""
        ),
        "usr/local/cuda-13.0/compat/libcuda.so.1": Link(f"libcuda.so.{version}"),
        "usr/local/cuda": Link("/usr/local/cuda-13.0"),
    }


def test_the_python_is_the_one_on_the_path(check):
    files = python() | torch("sm_70") | python("srv/venv") | torch(site=SITE.replace("opt/env", "srv/venv"))
    assert check(Image(files), code=1)["environment"] == "/opt/env"
    assert check(Image(files, env=["PATH=/srv/venv/bin:/opt/env/bin"]))["environment"] == "/srv/venv"
    script = {"start.sh": Program('#!/bin/sh\n. /srv/venv/bin/activate\nexec "$@"\n')}
    assert check(Image(files | script, Entrypoint=["/start.sh"], Cmd=["python"]))["environment"] == "/srv/venv"


def test_an_environment_off_the_path_is_judged_with_a_warning(check):
    report = check(Image(python() | torch(), env=["PATH=/usr/bin"]))
    assert (report["environment"], causes(report)) == ("/opt/env", ["unknown"])


def test_the_images_glibc_counts_and_not_the_hosts(check):
    libc = library(rodata=b"\0GNU C Library (GNU libc) stable release version 2.31.\n\0")
    report = check(Image(python() | torch() | {"lib64/libc.so.6": libc}), flags=("--glibc", "2.17"))
    assert report["target"]["glibc"] == "2.31"


def test_musl_and_other_processors_fail(check):
    assert causes(check(Image(python() | torch() | {"lib/ld-musl-x86_64.so.1": ""}), code=1)) == ["platform-mismatch"]
    for architecture in ("arm64", "ppc64le"):
        report = check(Image(python() | torch(), architecture=architecture), code=1)
        assert causes(report) == ["platform-mismatch"]
        assert "--platform linux/amd64" in report["findings"][0]["fix"]
    shell = bytearray(library())
    shell[18:20] = struct.pack("<H", 183)
    assert causes(check(Image(python() | torch() | {"bin/sh": bytes(shell)}), form="root", code=1)) == [
        "platform-mismatch"
    ]


@pytest.mark.parametrize("form", ["oci-archive", "docker-archive", "squashfs.gzip"])
@pytest.mark.parametrize("path", ["usr/bin/sim", "opt/sim-1.2/bin/sim"])
def test_a_program_outside_python_is_judged(check, path, form):
    image = Image({path: program("sm_80")})
    assert list(chosen(check(image, form=form))) == [f"/{path}"]
    report = check(image, "H100", form=form, code=1)
    assert causes(report) == ["arch-too-new"]
    assert "-DCMAKE_CUDA_ARCHITECTURES=90" in report["findings"][0]["fix"]


def test_beside_other_work_a_program_fails_only_if_it_is_started(check):
    files = python() | torch("sm_90") | {"usr/local/bin/sim": program("sm_80")}
    assert causes(check(Image(files), "H100"), "warning") == ["arch-too-new"]
    assert causes(check(Image(files, Cmd=["sh", "-c", "sim --fast"]), "H100", code=1)) == ["arch-too-new"]
    assert causes(check(Image(files, Cmd=["sim"]), "H100", flags=("--ignore", "sim"))) == []


def test_a_programs_libraries_are_followed(check, tmp_path):
    blas = ("libcublas.so.12", named_library("libcublas.so.12", "sm_80 sm_90"))
    kernels = ("libkernels.so", named_library("libkernels.so", "sm_80", options=linked_to(tmp_path, blas=blas)))
    server = library(options=[*linked_to(tmp_path, kernels=kernels), "-Wl,--disable-new-dtags,-rpath,$ORIGIN"])
    server = server.replace(str(tmp_path).encode(), b"/" * len(str(tmp_path)))
    files = {"app/server": Program(server), "app/libkernels.so": kernels[1]}
    assert causes(check(Image(files), code=1)) == ["library-missing"]
    files["usr/lib/x86_64-linux-gnu/libcublas.so.12"] = blas[1]
    assert list(chosen(check(Image(files)))) == ["/app/libkernels.so"]
    assert causes(check(Image(files), "H100", code=1)) == ["arch-too-new"]


def test_of_a_plug_ins_builds_one_that_fits_is_enough(check):
    files = {f"usr/lib/llm/cuda_v{cuda}/libgpu.so": library(code) for cuda, code in ((11, "sm_70"), (12, "sm_80"))}
    check(Image(files), "V100")
    check(Image(files), "A100")
    check(Image(files), "H100", code=1)


def test_cuda_libraries_from_the_system_are_judged(check, tmp_path):
    blas = ("libcublas.so.12", named_library("libcublas.so.12", "sm_70 sm_80"))
    from_apt = {"usr/local/cuda/lib64/libcublas.so.12": blas[1]}
    site = "usr/local/lib/python3.12/site-packages"
    main = {"torch/lib/libtorch_cuda.so": library("sm_80 sm_90", options=linked_to(tmp_path, blas=blas))}
    files = {"usr/local/bin/python3.12": Program(""), "usr/local/bin/python3": Link("python3.12")} | torch(
        site=site, files=main
    )
    image = Image(files | from_apt, env=["LD_LIBRARY_PATH=/usr/local/cuda/lib64"])
    check(image)
    [finding] = [one for one in check(image, "H100", code=1)["findings"] if one["severity"] == "error"]
    assert finding["path"] == "/usr/local/cuda/lib64/libcublas.so.12"
    # With nothing to use them, they can rule a GPU out, and never in.
    check(Image(from_apt), code=3)
    check(Image(from_apt), "H100", code=1)


def test_a_stub_counts_only_where_the_loader_finds_it(check):
    stubs = "usr/local/cuda/lib64/stubs"
    files = python() | torch() | {f"{stubs}/libcuda.so": named_library("libcuda.so.1")}
    env = [f"LD_LIBRARY_PATH=/{stubs}:/opt/lib"]
    assert causes(check(Image(files, env=env))) == []
    files[f"{stubs}/libcuda.so.1"] = Link("libcuda.so")
    assert causes(check(Image(files))) == []
    report = check(Image(files, env=env), code=1)
    assert (causes(report), commands(report)) == (["library-shadowed"], ["ENV LD_LIBRARY_PATH=/opt/lib"])
    assert report["findings"][0]["fix"] == "ENV LD_LIBRARY_PATH=/opt/lib"


@pytest.mark.parametrize(
    ("gpu", "driver", "code", "said"),
    [
        ("A100", "535.104.05", 0, "forward compatibility"),
        ("A100", "580.65.06", 0, ""),
        ("A100", "590.48.01", 1, "only over an older driver"),
        ("A100", "560.35.03", 1, "does not list the branch 560"),
        ("RTX 3090", "535.104.05", 1, "error 804"),
    ],
)
def test_cuda_compat_on_the_library_path(check, gpu, driver, code, said):
    files = python() | torch("sm_80", "2.9.0+cu130", "13.0") | compat("580.65.06", [535, 570])
    report = check(Image(files, env=["LD_LIBRARY_PATH=/usr/local/cuda/compat"]), gpu, driver, code)
    assert said in json.dumps(report["findings"])
    assert ("library-shadowed" in causes(report, "error")) == (code == 1)


def test_cuda_compat_off_the_path_helps_only_under_the_toolkit(check):
    files = python() | torch("sm_80", "2.9.0+cu130", "13.0") | compat("580.65.06")
    assert causes(check(Image(files), driver="580.95.05")) == []
    assert causes(check(Image(files), driver="535"), "warning") == ["driver-too-old"]
    assert "driver-too-old" in causes(check(Image(files), "RTX 3090", "535", code=1), "error")
    for_apptainer = files | {".singularity.d/env/90-environment.sh": "export PATH=/opt/env/bin:$PATH\n"}
    [line] = commands(check(Image(for_apptainer), driver="535", form="root", code=1))
    assert line.startswith("ENV LD_LIBRARY_PATH=/usr/local/cuda/compat")


@pytest.mark.parametrize(
    ("gpu", "driver", "env", "code"),
    [
        ("A100", "560", [REQUIRE], 0),
        ("A100", "550", [REQUIRE], 1),
        ("A100", "535.104.05", [REQUIRE], 0),
        ("RTX 3090", "535.104.05", [REQUIRE], 1),
        ("RTX 3090", "535", [REQUIRE, "NVIDIA_DISABLE_REQUIRE=true"], 0),
        ("A100", "550", ["CUDA_VERSION=12.6.3"], 1),
        ("A100", "550", ["NVIDIA_REQUIRE_JETPACK=cuda>=13.0"], 0),
    ],
)
def test_the_toolkits_requirements(check, gpu, driver, env, code):
    report = check(Image(python() | torch(), env=env), gpu, driver, code)
    assert causes(report) == ["driver-too-old"] * code
    assert commands(report) == ["ENV NVIDIA_DISABLE_REQUIRE=true"] * code


def test_apptainer_does_not_look_at_the_requirements(check):
    settings = f'export PATH="/opt/env/bin"\nexport NVIDIA_REQUIRE_CUDA="${{NVIDIA_REQUIRE_CUDA:-"{REQUIRE[20:]}"}}"\n'
    report = check(Image(python() | torch() | {".singularity.d/env/10-docker.sh": settings}), driver="550", form="root")
    assert [one["severity"] for one in report["findings"] if "NVIDIA_REQUIRE_CUDA" in one["message"]] == ["note"]


def test_a_variable_that_hides_the_gpus_fails(check):
    assert causes(check(Image(python() | torch(), env=["CUDA_VISIBLE_DEVICES="]), code=1)) == ["gpu-not-visible"]


def test_the_fix_is_lines_for_the_images_own_installer_and_user(check):
    files = python() | torch() | installed(wheel("pip", "25.0"))
    first, run, last = commands(check(Image(files, User="app"), "RTX 5090", code=1))
    assert (first, last) == ("USER 0", "USER app")
    assert run.startswith("RUN /opt/env/bin/python -m pip install ")
    [run] = commands(check(Image(python() | torch() | {"usr/bin/uv": Program("")}), "RTX 5090", code=1))
    assert run.startswith("RUN uv pip install ")


def test_a_lacking_compiler_is_installed_with_apt_where_there_is_one(check):
    files = python() | torch(requires=["triton"]) | installed(wheel("triton", "3.3.0"))
    assert commands(check(Image(files))) == []
    for _ in ("read", "from the cache"):
        _, run, _ = commands(check(Image(files | {"usr/bin/apt-get": Program("")}, User="app")))
        assert run.endswith("apt-get install -y --no-install-recommends gcc libc6-dev")


def test_on_a_fleet_it_names_the_partitions_where_it_runs(envresolve, tmp_path):
    kinds = [kind(gpu.lower(), gpu, "580.65", partitions=[gpu.lower()]) for gpu in ("V100", "A100", "H100")]
    call = ("check", Image(python() | torch()).save(tmp_path), "--host", save_fleet(tmp_path, *kinds))
    assert envresolve.json(*call, code=1)["runs_on"] == "-p a100,v100"
    assert "on the nodes of: -p a100,v100" in envresolve(*call, "--partition", "h100", code=1).stdout
    assert "runs_on" not in envresolve.json(*call, "--partition", "a100")
