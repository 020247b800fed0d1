"""The edit to a uv, Poetry or pixi project, run as printed by the real tool from outside the project's folder."""

import shutil
import subprocess
from urllib.parse import unquote

import pytest
import tomllib

from support.binaries import library
from support.installed import H100, V100, contents_of, read_torch, versions_in
from support.loopback import write
from support.packages import File, conda_package, conda_record, tarred, torch_wheel, wheel
from support.program import chosen

PYTHON = ("--python", "3.12")


class Project:
    def __init__(self, envresolve, tool, manifest, text):
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")
        self.envresolve = envresolve
        self.folder = envresolve.folder / "my project"
        self.manifest = write(self.folder / manifest, text)
        envresolve.env |= {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "POETRY_KEYRING_ENABLED": "false"}
        self.run(f"cd 'my project' && {tool} lock")

    def run(self, command):
        done = subprocess.run(
            command, shell=True, env=self.envresolve.env, cwd=self.envresolve.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"

    def command(self, *flags):
        """The answer, or where the lock is refused, the first change that works."""
        report = self.envresolve.json("suggest", "-r", "my project", *PYTHON, *flags, code=None)
        return report.get("command") or report["alternatives"][0]["command"]

    def settings(self):
        return tomllib.loads(self.manifest.read_text())

    def versions(self):
        return versions_in(self.folder / ".venv")


def uv_project(envresolve, dependencies, more="", python=">=3.12"):
    head = f'[project]\nname = "demo"\nversion = "1"\nrequires-python = "{python}"\ndependencies = {dependencies}\n'
    return Project(envresolve, "uv", "pyproject.toml", head + more)


def variant_index(index, extra=""):
    return f'[[tool.uv.index]]\nname = "old"\nurl = "{index.root}/whl/cu126"\n{extra}\n'


def test_a_uv_lock_that_fits_is_only_synced(envresolve, stocked):
    project = uv_project(envresolve, ["app"])
    before = contents_of(project.folder)
    command = project.command(*H100)
    assert command.startswith("uv sync --project ")
    assert "&&" not in command
    project.run(command)
    assert project.versions() == {"app": "1.0", "helper": "2.0", "torch": "9.0.0"}
    assert before.items() <= contents_of(project.folder).items()


def test_a_pyproject_keeps_the_lock_beside_it_while_that_is_current_and_runs(envresolve, stocked):
    project = uv_project(envresolve, ["torch"])
    stocked.add(torch_wheel("9.1.0", "13.0", "sm_90", requires=["helper"]))
    read_torch(envresolve, stocked)

    def answer(machine):
        report = envresolve.json("suggest", "-r", "my project/pyproject.toml", *PYTHON, *machine)
        return chosen(report)["torch"], report["command"]

    version, command = answer(H100)
    assert (version, command.startswith("uv sync"), "&&" in command) == ("9.0.0 cu130", True, False)
    assert answer(V100)[0] == "9.0.0 cu126"
    project.manifest.write_text(project.manifest.read_text().replace("'torch'", "'torch>9.0.0'"))
    assert answer(H100)[0] == "9.1.0 cu130"


@pytest.mark.parametrize("condition", ["extra = 'old'", "marker = \"sys_platform == 'darwin'\""])
def test_uv_keeps_a_source_that_is_not_in_force(envresolve, stocked, condition):
    tie = f"explicit = true\n[tool.uv.sources]\ntorch = [{{ index = 'old', {condition} }}]\n"
    extras = "[project.optional-dependencies]\nold = ['torch']\n"
    head = "[project]\nname = 'demo'\nversion = '1'\ndependencies = ['torch==9.0.0']\n"
    write(envresolve.folder / "pyproject.toml", head + extras + variant_index(stocked, tie))
    command = envresolve.json("suggest", "-r", "pyproject.toml", "--installer", "uv", *PYTHON, *H100)["command"]
    assert (command.startswith("uv sync"), "&&" in command) == (True, False)


def test_uv_is_given_no_needless_pin_that_a_conflicting_extra_cannot_meet(envresolve, stocked):
    stocked.add(wheel("legacy", "1.0", requires=["torch==8.0.0"]))
    conflicts = "[tool.uv]\nconflicts = [[{ package = 'demo' }, { extra = 'old' }]]\n"
    project = uv_project(envresolve, ["torch"], "[project.optional-dependencies]\nold = ['legacy']\n" + conflicts)
    (project.folder / "uv.lock").unlink()
    project.run(project.command(*H100, "--installer", "uv"))
    assert project.versions()["torch"] == "9.0.0"


@pytest.mark.parametrize("dependencies", [["torch>=8"], ["app"], ["torch; sys_platform == 'linux'"]])
@pytest.mark.parametrize("has_variable", [False, True])
def test_uv_takes_the_variant_alone_from_its_index(envresolve, stocked, dependencies, has_variable):
    if has_variable:
        envresolve.env["UV_DEFAULT_INDEX"] = stocked.url
    project = uv_project(envresolve, dependencies)
    command = project.command(*V100)
    # A command that failed halfway is pasted again.
    project.run(f"{command} && {command}")
    project.run("cd 'my project' && rm uv.lock && uv sync")
    assert {"helper": "2.0", "torch": "9.0.0+cu126"}.items() <= project.versions().items()
    assert [entry["explicit"] for entry in project.settings()["tool"]["uv"]["index"]] == [True]
    assert "&&" not in project.command(*V100)


def test_uv_edits_the_extra_that_declares_the_package(envresolve, stocked):
    project = uv_project(envresolve, [], '[project.optional-dependencies]\ngpu = ["torch==9.0.0"]\n')
    project.run(project.command(*V100, "--extra", "gpu"))
    assert project.versions()["torch"] == "9.0.0+cu126"
    assert project.settings()["project"]["dependencies"] == []


@pytest.mark.parametrize("tie", ["explicit = true\n[tool.uv.sources]\ntorch = { index = 'old' }", ""])
def test_uv_goes_back_to_the_main_index(envresolve, stocked, tie):
    project = uv_project(envresolve, ["torch"], variant_index(stocked, tie))
    project.run(project.command("--gpu", "A100", "--driver", "580"))
    assert project.versions()["torch"] == "9.0.0"


def test_uv_moves_a_package_that_is_only_in_the_lock_without_declaring_it(envresolve, stocked):
    stocked.add(torch_wheel("9.1.0", "13.0", "sm_90", requires=["helper"]))
    read_torch(envresolve, stocked)
    project = uv_project(envresolve, ["app"])
    before = project.manifest.read_text()
    project.run(project.command("--gpu", "A100", "--driver", "580"))
    assert (project.versions()["torch"], project.manifest.read_text()) == ("9.0.0", before)


def test_uv_can_still_resolve_for_a_python_that_the_build_lacks(envresolve, index):
    index.add(torch_wheel("8.0.0", "13.0", "sm_90"))
    index.add(torch_wheel("9.0.0", "13.0", "sm_80", headers="Requires-Python: >=3.12\n"), requires_python=">=3.12")
    read_torch(envresolve, index)
    project = uv_project(envresolve, ["torch==8.0.0"], python=">=3.9")
    project.run(project.command("--gpu", "A100", "--driver", "580"))
    assert project.versions() == {"torch": "9.0.0"}


def test_install_edits_a_uv_project_and_restores_it_on_failure(envresolve, stocked):
    project = uv_project(envresolve, ["app"])
    before = contents_of(project.folder)
    is_edited = lambda: "explicit" in project.manifest.read_text()  # noqa: E731
    stocked.fault_for = lambda request: 404 if request.path.endswith(".whl") and is_edited() else None
    done = envresolve("install", "-r", "my project/pyproject.toml", "torch", *V100, code=3)
    assert ("$ uv add" in done.stderr, contents_of(project.folder)) == (True, before)
    stocked.fault_for = lambda request: None
    envresolve("install", "-r", "my project/pyproject.toml", "torch", *V100)
    project.run("cd 'my project' && uv sync --locked")
    assert project.versions() == {"app": "1.0", "helper": "2.0", "torch": "9.0.0+cu126"}


def poetry_project(envresolve, index, dependencies):
    source = f'[[tool.poetry.source]]\nname = "site"\nurl = "{index.url}"\npriority = "primary"\n'
    return Project(envresolve, "poetry", "pyproject.toml", f"{dependencies}\n{source}")


LEGACY = '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.12"\n{0} = "*"'
MODERN = (
    '[project]\nname = "d"\nrequires-python = ">=3.12"\ndependencies = ["{0}"]\n[tool.poetry]\npackage-mode = false'
)


@pytest.mark.parametrize("text", [LEGACY.format("torch"), MODERN.format("torch"), MODERN.format("app")])
def test_poetry_takes_the_variant_alone_from_its_source_and_can_go_back(envresolve, stocked, text):
    project = poetry_project(envresolve, stocked, text)
    assert "&&" not in project.command(*H100)
    project.run(project.command(*V100))
    assert {"helper": "2.0", "torch": "9.0.0+cu126"}.items() <= project.versions().items()
    assert "&&" not in project.command(*V100)
    project.run(project.command("--gpu", "A100", "--driver", "580"))
    assert project.versions()["torch"] == "9.0.0"


def test_install_fills_a_poetry_projects_environment(envresolve, stocked):
    project = poetry_project(envresolve, stocked, LEGACY.format("app"))
    envresolve("install", "-r", "my project", *H100)
    assert project.versions() == {"app": "1.0", "helper": "2.0", "torch": "9.0.0"}


@pytest.mark.skipif(not shutil.which("poetry"), reason="needs poetry")
def test_poetry_without_a_project_starts_one(envresolve, stocked):
    flags = ("--installer", "poetry", "--index-url", stocked.url)
    command = envresolve("suggest", "-q", "app", *V100, *PYTHON, *flags).stdout
    env = envresolve.env | {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "POETRY_KEYRING_ENABLED": "false"}
    subprocess.run(command, shell=True, env=env, cwd=envresolve.folder, check=True)
    assert versions_in(envresolve.folder / ".venv") == {"app": "1.0", "helper": "2.0", "torch": "9.0.0+cu126"}


def test_the_other_commands_take_poetry_for_an_installer(envresolve, stocked):
    request = ("app", *V100, *PYTHON, "--installer", "poetry")
    envresolve("lock", *request)
    envresolve("install", "--lock", "envresolve.lock")
    assert versions_in(envresolve.folder / ".venv")["torch"] == "9.0.0+cu126"
    for network in ((), ("--offline",)):
        text = envresolve("dockerfile", "torch", *request[1:], *network).stdout
        steps = text[text.index("\nFROM") :]
        assert ("pip install" in steps, "poetry" in steps) == (True, False)


@pytest.fixture
def channel(envresolve, index):
    record = conda_record("python", "3.12.0", "0")
    index.add_conda(record, conda_package(record, {"lib/python3.12/os.py": "x"}))
    for number, (cuda, images) in enumerate((("126", "sm_70 sm_90"), ("130", "sm_90"))):
        needs = ["python >=3.12,<3.13.0a0", f"__cuda >={cuda[:2]}"]
        record = conda_record("pytorch", "9.0.0", f"cuda{cuda}_py312_{number}", needs) | {"build_number": number}
        address = index.add_conda(record, conda_package(record, {"lib/libtorch_cuda.so": library(images)}))
    envresolve("matrix", "update", "torch", "--installer", "micromamba")
    return address


@pytest.mark.parametrize(("table", "flags"), [("dependencies", ()), ("feature.gpu.dependencies", ("--group", "gpu"))])
def test_pixi_pins_the_build_where_the_package_is_declared(envresolve, channel, table, flags):
    text = (
        f'[workspace]\nchannels = ["{channel}"]\nplatforms = ["linux-64"]\n[system-requirements]\ncuda = "13"\n'
        f'[{table}]\npytorch = "*"\npython = "3.12.*"\n' + '[environments]\ngpu = ["gpu"]\n' * bool(flags)
    )
    project = Project(envresolve, "pixi", "pixi.toml", text)
    assert "&&" not in project.command(*H100, *flags)
    project.run(project.command(*V100, *flags))
    assert [path.name for path in project.folder.glob(".pixi/envs/*/conda-meta/pytorch-*")] == [
        "pytorch-9.0.0-cuda126_py312_0.json"
    ]
    assert "&&" not in project.command(*V100, *flags)
    report = envresolve.json("install", "-r", "my project", *V100, *flags)
    assert report["activate"].startswith("pixi shell --manifest-path")


@pytest.mark.parametrize(
    ("version", "words"),
    [("0.70.2", "workspace system-requirements add cuda 13.0"), ("0.71.0", "workspace platform edit linux-64 --cuda")],
)
def test_pixi_is_told_the_drivers_cuda_in_its_own_releases_words(envresolve, channel, version, words):
    write(envresolve.folder / "bin/pixi", f"#!/bin/sh\necho pixi {version}\n").chmod(0o755)
    env = {"PATH": f"{envresolve.folder}/bin:{envresolve.env['PATH']}"}
    assert words in envresolve("suggest", "-q", "torch", *V100, *PYTHON, "--installer", "pixi", env=env).stdout


def test_a_package_named_beside_a_project_is_added_to_it(envresolve, stocked):
    stocked.add(wheel("extra", "1.0"))
    project = uv_project(envresolve, ["app"])
    project.run(project.command("extra", *H100))
    assert project.settings()["project"]["dependencies"] == ["app", "extra"]


def test_a_lock_of_the_default_builds_twin_on_a_variant_index_is_left_alone(envresolve, stocked):
    stocked.add(torch_wheel("9.0.0+cu130", "13.0", "sm_80 sm_90"), under="whl/cu130")
    tie = "explicit = true\n[tool.uv.sources]\ntorch = { index = 'old' }"
    project = uv_project(envresolve, ["torch"], variant_index(stocked, tie).replace("cu126", "cu130"))
    assert "&&" not in project.command(*H100)


def test_uv_takes_an_extension_from_the_page_of_its_framework(envresolve, stocked):
    page = f"{stocked.root}/pages/{{anchor}}+{{variant}}.html"
    block = f"version: 1\npackage scatter:\n  role: extension\n  anchor: torch\n  wheel_page: {page}\n"
    write(envresolve.folder / "site/catalog/scatter.yaml", block)
    built = wheel("scatter", "1.0+pt90cu130")
    stocked.projects["/pages/9.0.0+cu130.html"] = stocked.projects[stocked.add(built, "pages").split("-")[0] + "/"]
    project = uv_project(envresolve, ["torch"])
    project.run(project.command("scatter", *H100))
    assert project.versions()["scatter"] == "1.0+pt90cu130"


def sdist_importing(name, module):
    """Its metadata needs no build, and its build fails without that module."""
    built = wheel(name, "1.0", tag="py3-none-any")
    files = {
        "PKG-INFO": f"Metadata-Version: 2.2\nName: {name}\nVersion: 1.0\nRequires-Dist: helper\n",
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": f"import os, shutil, {module}\n"
        f"def build_wheel(folder, *_, **__): return os.path.basename(shutil.copy({built.name!r}, folder))\n",
        built.name: built.content,
    }
    return File(f"{name}-1.0.tar.gz", tarred({f"{name}-1.0/{path}": text for path, text in files.items()}, "w:gz"))


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_locked_extension_is_built_after_its_framework_and_with_it_in_view(envresolve, stocked, tool):
    stocked.add(sdist_importing("mmcv", "torch"))
    for name in ("setuptools", "wheel", "ninja", "psutil"):
        stocked.add(wheel(name, "1.0", {f"{name}_stand_in.py": ""}))
    if tool == "uv":
        project = uv_project(envresolve, ["torch", "mmcv"])
    else:
        project = poetry_project(envresolve, stocked, LEGACY.format("torch") + '\nmmcv = "*"')
    project.run(project.command(*H100))
    assert {"mmcv": "1.0", "torch": "9.0.0"}.items() <= project.versions().items()


@pytest.mark.skipif(not shutil.which("pixi"), reason="needs pixi")
def test_pixi_is_told_the_drivers_cuda_and_edits_the_platforms_own_table(envresolve, channel):
    text = (
        f'[workspace]\nchannels = ["{channel}"]\nplatforms = ["linux-64"]\n'
        '[target.linux-64.dependencies]\npytorch = "*"\n'
    )
    manifest = write(envresolve.folder / "ws/pixi.toml", text)
    command = envresolve("suggest", "-q", "-r", "ws", *V100, *PYTHON).stdout
    subprocess.run(command, shell=True, env=envresolve.env, cwd=envresolve.folder, check=True)
    assert (manifest.parent / ".pixi/envs/default/conda-meta/pytorch-9.0.0-cuda126_py312_0.json").exists()
    assert "dependencies" not in tomllib.loads(manifest.read_text())


@pytest.mark.skipif(not shutil.which("pixi"), reason="needs pixi")
def test_pixi_takes_a_variant_from_pypis_side_by_its_address(envresolve, stocked, channel):
    text = (
        f'[workspace]\nchannels = ["{channel}"]\nplatforms = ["linux-64"]\n'
        '[dependencies]\npython = "3.12.*"\n[pypi-dependencies]\ntorch = "*"\n'
    )
    manifest = write(envresolve.folder / "ws/pixi.toml", text)
    edit, install = envresolve.json("suggest", "-r", "ws", *V100)["commands"]
    # The channel's Python is a stand-in, so nothing can be installed.
    subprocess.run(edit, shell=True, env=envresolve.env, cwd=envresolve.folder, check=True)
    address = tomllib.loads(manifest.read_text())["pypi-dependencies"]["torch"]["url"]
    path = unquote(address).removeprefix(stocked.root)
    assert "torch-9.0.0+cu126" in path
    assert path in stocked.content
    assert "pixi install" in install
