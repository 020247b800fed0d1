"""dockerfile --project, and --check. What is written is built by real engines, and run."""

import functools
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from container.test_dockerfile import instructions, lint

from support.binaries import library
from support.images import Image, digest
from support.loopback import loopback_only, write  # noqa: F401
from support.packages import File, conda_package, conda_record, torch_wheel, wheel
from support.program import chosen
from support.registry import Registry

TARGET = ("--gpu", "A100", "--driver", "580", "--python", "3.11")

BACKEND = """
import pathlib, zipfile
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    name = pathlib.Path("NAME").read_text()
    with zipfile.ZipFile(f"{wheel_directory}/{name}-1.0-py3-none-any.whl", "w") as out:
        for file in pathlib.Path("src").iterdir():
            out.write(file, file.name)
        out.writestr(f"{name}-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n")
        out.writestr(f"{name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        out.writestr(f"{name}-1.0.dist-info/entry_points.txt", f"[console_scripts]\\n{name} = {name}:main\\n")
        out.writestr(f"{name}-1.0.dist-info/RECORD", "")
    return f"{name}-1.0-py3-none-any.whl"
build_editable = build_wheel
"""
DEV_GROUP = '[dependency-groups]\ndev = ["tester"]\n'
MAIN = """
import importlib.metadata as m, sys
def main():
    print(*(m.version(name) for name in sys.argv[1:]))
"""


def package(folder, name, dependencies=(), more=""):
    """One with its build backend inside, so that building it fetches nothing."""
    write(folder / "backend.py", BACKEND)
    write(folder / "NAME", name)
    write(folder / f"src/{name}.py", MAIN)
    write(
        folder / "pyproject.toml",
        f'[project]\nname = "{name}"\nversion = "1.0"\nrequires-python = ">=3.11"\n'
        f'dependencies = {json.dumps(list(dependencies))}\nscripts = {{{name} = "{name}:main"}}\n'
        f'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n{more}',
    )
    return folder


@functools.cache
def real_uv():
    """The tests' own uv, as a wheel."""
    program = Path(shutil.which("uv")).read_bytes()
    files = {"uv-0.9.0.data/scripts/uv": program}
    built = zipfile.ZipFile(io.BytesIO(wheel("uv", "0.9.0", files).content))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in built.infolist():
            content = built.read(member)
            member.external_attr, member.compress_type = 0o100755 << 16, zipfile.ZIP_STORED
            archive.writestr(member, content)
    return File("uv-0.9.0-py3-none-manylinux_2_17_x86_64.whl", buffer.getvalue())


@pytest.fixture
def project(envresolve, index):
    index.add(torch_wheel("9.0.0", "12.6", "sm_80 sm_90", requires=["helper"]))
    index.add(wheel("helper", "1.0"))
    envresolve("matrix", "update", "torch==9.0.0", "--index-url", index.url)
    return package(envresolve.folder / "my app", "app", ["torch"])


def versions(report):
    return {package["name"]: package["version"] for package in report["packages"]}


def lock_with_uv(envresolve, project):
    subprocess.run(["uv", "lock", "--quiet", "--python", sys.executable], cwd=project, env=envresolve.env, check=True)


def publish_newer(envresolve, index):
    index.add(torch_wheel("9.1.0", "12.6", "sm_80 sm_90", requires=["helper"]))
    index.add(wheel("helper", "2.0"))
    envresolve("matrix", "update", "torch==9.1.0", "--index-url", index.url)


def write_dockerfile(envresolve, index, project, *flags, **options):
    call = ("dockerfile", "--project", project.name, *TARGET, "--index-url", index.url, *flags)
    return envresolve.json(*call, "-o", project / "Dockerfile", **options)


def test_a_uv_project_is_built_with_its_locks_versions_and_starts_its_script(envresolve, index, project, engine):
    package(project / "libs/inner", "inner")
    package(project, "app", ["torch", "inner"], '[tool.uv.sources]\ninner = {path = "libs/inner"}\n' + DEV_GROUP)
    index.add(wheel("tester", "1.0"))
    lock_with_uv(envresolve, project)
    publish_newer(envresolve, index)
    write(project / ".venv/pyvenv.cfg", "")
    write(project / ".env", "TOKEN=secret")
    report = write_dockerfile(envresolve, index, project, "--base-image", engine.base)
    assert versions(report) == {"torch": "9.0.0", "helper": "1.0"}
    assert "--hash" not in report["text"]
    assert "--mount=type=cache" in report["text"]
    assert "helper==1.0 --hash=sha256:" in (project / "requirements-docker.txt").read_text()
    lint(report["text"])

    image = engine.build("localhost/app", project)
    assert engine("run", "--rm", image, "torch", "helper", "inner", "app") == "9.0.0 1.0 1.0 1.0\n"
    listing = engine("run", "--rm", "--entrypoint", "ls", image, "-A").split()
    assert "pyproject.toml" in listing
    assert not {".venv", ".env"} & set(listing)
    preflight = ("run", "--rm", "--entrypoint", "envresolve", image, "check", "--quiet", "--gpu")
    engine(*preflight, "A100")
    engine(*preflight, "V100", code=1)

    fetched = len(index.requests)
    write(project / "src/app.py", MAIN.replace("print(", "print('new', "))
    assert engine("run", "--rm", engine.build("localhost/app", project), "app") == "new 1.0\n"
    assert len(index.requests) == fetched


def test_requirements_with_a_repository_get_git_and_a_plain_script_is_started(envresolve, index, project, docker):
    repository = package(envresolve.folder / "repository", "remote")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"], ["update-server-info"]):
        subprocess.run([*git, *arguments], check=True)
    for file in filter(Path.is_file, (repository / ".git").rglob("*")):
        index.content[f"/remote.git/{file.relative_to(repository / '.git')}"] = file.read_bytes()
    shutil.rmtree(project)
    write(project / "requirements.txt", f"torch\nremote @ git+{index.root}/remote.git\n")
    write(project / "main.py", "import remote, torch; print('ran')")
    base = write(
        envresolve.folder / "base/Dockerfile", f"FROM {docker.base}\nENV PIP_NO_PARTIAL_CLONE_FOR_BROKEN_GIT_SERVER=1\n"
    )
    docker.build("localhost/plain-git", base.parent)
    write_dockerfile(envresolve, index, project, "--base-image", "localhost/plain-git")
    assert docker("run", "--rm", docker.build("plain", project)) == "ran\n"


def test_the_conda_form(envresolve, index, project, docker):
    files = {"lib/libgpumath.so": library("sm_80")}
    for name, build, content in (
        ("python", "0", {"a": b"x"}),
        ("pip", "0", {"b": b"x"}),
        ("gpumath", "cuda126_0", files),
    ):
        record = conda_record(name, "3.11.0", build)
        index.add_conda(record, conda_package(record, content))
    shutil.rmtree(project)
    write(project / "environment.yml", "channels: [conda-forge]\ndependencies: [python=3.11, gpumath]\n")
    base = write(
        envresolve.folder / "base/Dockerfile",
        f'FROM {docker.base}\nCOPY micromamba /usr/local/bin/\nENTRYPOINT ["false"]\n',
    )
    shutil.copy(Path(shutil.which("micromamba")).resolve(), base.parent)
    docker.build("localhost/mamba:1", base.parent)
    call = (
        "dockerfile",
        "--project",
        project,
        *TARGET,
        "--base-image",
        "localhost/mamba:1",
        "-o",
        project / "Dockerfile",
    )
    # A conda package that the catalogue lacks is read only once it is downloaded.
    lint(envresolve.json(*call, code=3)["text"])
    answer = docker("run", "--rm", docker.build("conda", project), "envresolve", "check", "--json", "--gpu", "A100")
    assert list(chosen(json.loads(answer))) == ["gpumath"]


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_dockers_legacy_builder_takes_the_form_without_a_project(envresolve, index, project, docker, installer):
    index.add(real_uv())
    flags = ("--installer", installer, "--index-url", index.url, "--base-image", docker.base)
    envresolve("dockerfile", "torch", *TARGET, *flags, "-o", "plain/Dockerfile")
    image = docker.build("legacy", envresolve.folder / "plain", buildkit=False)
    variables = docker("run", "--rm", image, "python", "-c", "import os, torch; print(dict(os.environ))")
    assert "'NVIDIA_VISIBLE_DEVICES': 'all'" in variables
    assert "'LD_LIBRARY_PATH': '/usr/local/nvidia/lib64'" in variables


def test_apptainer_builds_the_project(envresolve, index, project, podman):
    if not shutil.which("apptainer"):
        pytest.skip("needs apptainer")
    write(project / ".env", "TOKEN=secret")
    flags = ("--index-url", index.url, "--base-image", f"docker-archive:{podman.archive}", "-o", project / "app.def")
    envresolve("dockerfile", "--project", project, *TARGET, *flags)

    def apptainer(*arguments):
        return subprocess.check_output(
            ["apptainer", *arguments], cwd=envresolve.folder, env=os.environ | podman.env, text=True
        )

    apptainer("build", "--sandbox", "built", project / "app.def")
    assert apptainer("run", "built", "torch", "app") == "9.0.0 1.0\n"
    assert not (envresolve.folder / "built/src/.env").exists()
    assert list(chosen(envresolve.json("check", "built", *TARGET))) == ["torch"]


def test_a_pyproject_is_read_through_its_lock(envresolve, index, project):
    lock_with_uv(envresolve, project)
    publish_newer(envresolve, index)
    assert versions(envresolve.json("dockerfile", "-r", project / "pyproject.toml", *TARGET))["torch"] == "9.0.0"


def test_a_lock_that_cannot_run_there_is_refused(envresolve, index, project):
    lock_with_uv(envresolve, project)
    envresolve("dockerfile", "--project", project, "--gpu", "V100", "-o", project / "Dockerfile", code=1)
    assert not list(project.glob("*ocker*"))


def test_a_lock_that_lacks_what_the_project_requires_is_refused(envresolve, index, project):
    lock_with_uv(envresolve, project)
    write_dockerfile(envresolve, index, project)
    package(project, "app", ["torch", "helper>=2"])
    assert "does not give helper>=2" in write_dockerfile(envresolve, index, project, code=1)["findings"][0]["message"]
    envresolve("dockerfile", "--check", project / "Dockerfile", code=1)


def test_uv_installs_a_project_whose_file_lies_deeper(envresolve, index, project, docker):
    index.add(real_uv())
    flags = ("--installer", "uv", "--index-url", index.url, "--base-image", docker.base)
    envresolve("dockerfile", "--project", project, *TARGET, *flags, "-o", project / "deploy/Dockerfile.gpu")
    image = docker.build("by-uv", project, "--file", project / "deploy/Dockerfile.gpu")
    assert docker("run", "--rm", image, "torch", "uv") == "9.0.0 0.9.0\n"
    docker("run", "--rm", "--entrypoint", "envresolve", image, "check", "--quiet", "--gpu", "A100")
    assert (project / "deploy/requirements-docker_gpu.txt").exists()


def test_the_base_is_pinned_where_its_registry_answers(envresolve, index, project):
    assert "@sha256" not in write_dockerfile(envresolve, index, project)["base_image"]
    with Registry() as hub:
        base = Image({"a": "b"})
        hub.push("library/python:3.11-slim-bookworm", base)
        text = write_dockerfile(envresolve, index, project, env={"ENVRESOLVE_DOCKER_HUB": hub.host})["text"]
    assert instructions(text)[0] == f"FROM python:3.11-slim-bookworm@{digest(base.manifest)} AS base"
    envresolve("dockerfile", "--check", project / "Dockerfile")


def test_check_tells_a_stale_file_and_writes_nothing(envresolve, index, project):
    lock_with_uv(envresolve, project)
    write_dockerfile(envresolve, index, project)
    file = project / "Dockerfile"
    text = file.read_text()
    assert envresolve.json("dockerfile", "--check", file)["stale"] is False
    publish_newer(envresolve, index)
    file.write_bytes(("\ufeff" + text + "# a remark\n").replace("\n", "\r\n").encode())
    envresolve("dockerfile", "--check", file)
    same = ("dockerfile", "--project", project, "--index-url", index.url, "--check", file, *TARGET)
    envresolve(*same)
    envresolve(*same, "--gpu", "H100", code=1)
    file.write_text(text.replace("USER 10001", "USER 0"))
    assert "`USER 0`" in envresolve("dockerfile", "--check", file, code=1).stderr

    file.write_text(text)
    (project / "uv.lock").unlink()
    lock_with_uv(envresolve, project)
    before = {path: path.read_bytes() for path in project.iterdir() if path.is_file()}
    assert "torch==9.1.0" in envresolve("dockerfile", "--check", file, code=1).stderr
    assert {path: path.read_bytes() for path in project.iterdir() if path.is_file()} == before


def test_check_needs_a_file_that_names_its_command(envresolve):
    assert (
        "which command"
        in envresolve("dockerfile", "--check", write(envresolve.folder / "D", "FROM x\n"), code=2).stderr
    )
    envresolve("dockerfile", "--check", "absent", code=2)
    hostile = write(envresolve.folder / "H", "# Made by:   touch ran; envresolve dockerfile $(touch ran) --offline\n")
    envresolve("dockerfile", "--check", hostile, code=2)
    assert not (envresolve.folder / "ran").exists()


def test_the_users_own_files_are_never_replaced(envresolve, index, project):
    write(project / ".dockerignore", "*.txt\n")
    said = envresolve(
        "dockerfile", "--project", project, *TARGET, "--index-url", index.url, "-o", project / "Dockerfile"
    ).stderr
    assert "add the line !requirements-docker.txt" in said
    assert (project / ".dockerignore").read_text() == "*.txt\n"
    (project / "Dockerfile").unlink()
    write(project / "requirements-docker.txt", "mine\n")
    assert "would be lost" in write_dockerfile(envresolve, index, project, code=2)["error"]
    assert not (project / "Dockerfile").exists()
