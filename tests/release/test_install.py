"""Each way of installing, into a folder outside the checkout."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support.packages import torch_wheel, wheel
from support.program import BINARY, BUILD, ROOT

TOOLS = Path(os.environ.get("ENVRESOLVE_BUILD_TOOLS", "/usr")) / "bin"


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("bash", "packaging/package", folder, cwd=ROOT, env=os.environ | {"PATH": f"{TOOLS}:{os.environ['PATH']}"})
    return folder


@pytest.fixture
def venv(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "a venv")
    return tmp_path / "a venv"


def pip(venv, *arguments):
    return run(sys.executable, "-m", "pip", "--python", venv / "bin/python", *arguments, cwd=venv)


@pytest.fixture
def assert_works(tmp_path, index):
    """With no PATH and no settings it suggests a build, and reads a wheel over HTTP with its own libcurl."""
    file = torch_wheel("2.7.1+cu126", "12.6", "sm_70 sm_80")
    address = index.root + index.add(file)

    def check(prefix, program=None):
        program, bare = program or prefix / "bin/envresolve", {"HOME": str(tmp_path), "PATH": ""}
        assert program.read_bytes()[:4] == b"\x7fELF"
        answer = run(program, "suggest", "torch==2.7.1", "--gpu", "B200", "-q", env=bare, cwd=tmp_path)
        assert "torch==2.7.1+cu128" in answer
        traced = bare | {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(tmp_path / "loaded")}
        report = run(program, "inspect", address, "--gpu", "V100", "--python", "3.12", "--json", env=traced)
        assert json.loads(report)["verdict"] == "native"
        # pip, which is asked for its proxy and certificates, leaves a trace too.
        traces = [path.read_text() for path in tmp_path.glob("loaded.*")]
        [own_trace] = [trace for trace in traces if f"transferring control: {program}" in trace]
        loaded = re.findall(r"calling init: (.*)", own_trace)
        beyond_glibc = {
            Path(path).resolve() for path in loaded if not re.search(r"/(ld-|lib(c|m|dl|rt|pthread|resolv)\.)", path)
        }
        assert {path.parent for path in beyond_glibc} == {prefix.resolve() / "lib/envresolve"}
        assert (prefix / "share/man/man1/envresolve.1").read_text() == run(program, "manual")
        assert (prefix / "share/bash-completion/completions/envresolve").read_text() == run(
            program, "completions", "bash"
        )

    return check


def test_pip_installs_and_removes_the_wheel(dist, venv, assert_works):
    pip(venv, "install", "--no-index", "--find-links", dist, "--only-binary", ":all:", "--no-deps", "envresolve")
    assert_works(venv)
    pip(venv, "uninstall", "--yes", "envresolve")
    assert [path for path in venv.rglob("*") if "envresolve" in str(path.relative_to(venv)) and path.is_file()] == []


def test_uv_installs_the_wheel_as_a_tool_with_the_uv_that_it_needs(dist, tmp_path, assert_works):
    folders = {f"UV_{name}_DIR": str(tmp_path / name) for name in ("TOOL", "TOOL_BIN", "CACHE")}
    links = wheel("uv", "1.0", {"uv-1.0.data/scripts/uv": "#!/bin/sh\n"}).save(tmp_path / "links").parent
    command = ("uv", "tool", "install", "--no-index", "--find-links", links, "--python", sys.executable)
    run(*command, *dist.glob("*.whl"), env=os.environ | folders)
    assert (tmp_path / "TOOL_BIN/envresolve").resolve().with_name("uv").exists()
    assert_works(tmp_path / "TOOL/envresolve", tmp_path / "TOOL_BIN/envresolve")


def test_the_tarball_runs_where_it_is_unpacked_and_credits_what_it_carries(dist, tmp_path, assert_works):
    with tarfile.open(*dist.glob("*.tar.gz")) as archive:
        archive.extractall(tmp_path / "opt", filter="data")
    (prefix,) = (tmp_path / "opt").iterdir()
    assert_works(prefix)
    credited = re.findall(r"^==== (\S+)", (prefix / "share/doc/envresolve/third-party.txt").read_text(), re.MULTILINE)
    assert {"libcurl", "libarchive", "isa-l", "krb5", "cli11", "nlohmann_json", "inja", "rapidjson"} <= set(credited)
    assert "squashfuse" in credited
    assert "lzo" not in credited


def test_cmake_installs_it(tmp_path, assert_works):
    run(TOOLS / "cmake", "--install", BUILD, "--prefix", tmp_path / "usr")
    assert_works(tmp_path / "usr")


def test_nothing_in_the_wheel_needs_a_newer_glibc_than_its_tag_says(dist):
    (objdump,) = TOOLS.glob("*-conda-linux-gnu-objdump")
    headers = run(objdump, "-p", BINARY, *(BUILD / "lib/envresolve").iterdir())
    newest = max(int(minor) for minor in re.findall(r" GLIBC_2\.(\d+)", headers))
    (file,) = dist.glob("*.whl")
    assert newest <= int(re.search(r"manylinux_2_(\d+)", file.name)[1])


@pytest.mark.network
def test_pip_builds_it_from_a_git_url(venv, assert_works):
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    pip(venv, "install", "--no-cache-dir", f"git+{ROOT.as_uri()}@{commit}")
    assert_works(venv)
