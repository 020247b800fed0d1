import base64
import hashlib
import os
import pty
import resource
import subprocess
import sys
import time

import pytest

from support.index import Index
from support.packages import torch_wheel
from support.program import chosen
from support.stock import TARGET, stock


class Scene:
    def __init__(self, envresolve, index):
        self.envresolve, self.index = envresolve, index
        self.flags, paths = stock(envresolve, index)
        self.path = paths["helper"]
        self.folder = envresolve.folder / "wheels"
        self.file = self.folder / os.path.basename(self.path)
        envresolve("lock", "torch", *TARGET, *self.flags, "--installer", "uv")
        self.arguments = ("download", "--lock", "envresolve.lock", "--to", self.folder, *self.flags)
        index.sent.clear()
        index.requests.clear()

    def download(self, **options):
        return self.envresolve(*self.arguments, **options)

    def is_whole(self):
        return self.file.read_bytes() == self.index.content[self.path]


@pytest.fixture
def scene(envresolve, index):
    return Scene(envresolve, index)


def test_pip_installs_from_the_folder_with_no_index(scene, tmp_path):
    scene.download()
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--find-links", scene.folder, "torch"]
    subprocess.run([*pip, "--target", tmp_path / "site"], check=True, env=scene.envresolve.env)
    assert (tmp_path / "site/torch-9.0.0+cu126.dist-info").exists()


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("faults", [["cut"], ["cut", 416], ["stall"], [500, 503], [429]], ids=str)
def test_a_passing_fault_is_ridden_out(scene, faults, ranges):
    scene.index.ranges = ranges
    scene.index.faults[scene.path] = list(faults)
    scene.download(env={"ENVRESOLVE_NETWORK_TIMEOUT": "1"})
    assert scene.is_whole()
    if ranges and 416 not in faults:
        assert scene.index.bytes_sent(scene.path) == scene.file.stat().st_size


def test_retry_after_is_honoured(scene):
    scene.index.faults[scene.path] = [(429, {"Retry-After": "2"})]
    start = time.monotonic()
    scene.download()
    assert time.monotonic() - start >= 2


@pytest.mark.parametrize(
    ("fault", "code", "message"), [("garble", 2, "hash is wrong"), (403, 3, "403"), (500, 3, "500")]
)
def test_after_a_lasting_fault_no_bad_file_has_a_name_and_good_ones_are_not_fetched_again(scene, fault, code, message):
    scene.index.faults[scene.path] = [fault] * 20
    assert message in scene.download(code=code).stderr
    assert [file.name[:5] for file in scene.folder.glob("*.whl")] == ["torch"]
    scene.index.faults.clear()
    scene.index.requests.clear()
    scene.download()
    assert (scene.is_whole(), [request.path for request in scene.index.requests]) == (True, [scene.path])


def test_a_full_disk_is_named_and_the_next_run_resumes(scene):
    done = scene.download(code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert "cannot write" in done.stderr
    assert not scene.file.exists()
    scene.download()
    assert (scene.is_whole(), scene.index.sent[scene.path][-1][0]) == (True, 100_000)


def test_a_killed_download_is_resumed(scene):
    scene.index.faults[scene.path] = ["stall"]
    process = scene.envresolve.start(*scene.arguments)
    part = scene.folder / f".{hashlib.sha256(scene.index.content[scene.path]).hexdigest()}.part"
    while not (part.exists() and part.stat().st_size) and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert not scene.file.exists()
    scene.download()
    assert scene.is_whole()
    assert scene.index.sent[scene.path][-1][0] > 0


def test_two_downloads_into_one_folder_fetch_each_file_once(scene):
    processes = [scene.envresolve.start(*scene.arguments, "--quiet") for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert (scene.is_whole(), len(scene.index.sent[scene.path])) == (True, 1)


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(scene):
    reader, writer = pty.openpty()
    scene.envresolve.start(*scene.arguments, stderr=writer, env={"TERM": "xterm"}).wait()
    assert b"] 2 of 2 files" in os.read(reader, 65536)
    assert "#" not in scene.download().stderr


def test_a_mirror_and_a_proxy_serve_a_lock_from_elsewhere(scene):
    with Index() as mirror:
        mirror.content, mirror.projects = dict(scene.index.content), scene.index.projects
        flags = ("--index-url", mirror.url, "--index-url", f"pytorch={mirror.root}/whl")
        scene.envresolve("download", "--lock", "envresolve.lock", "--to", "mirrored", *flags)
        scene.download(env={"http_proxy": mirror.root, "no_proxy": ""})
    assert (scene.is_whole(), scene.index.requests) == (True, [])


@pytest.mark.parametrize("through", ["address", "netrc"])
def test_credentials_are_used_and_written_nowhere(scene, through):
    scene.index.authorization = "Basic " + base64.b64encode(b"me:secret").decode()
    flags = [flag.replace("//", "//me:secret@") if through == "address" else flag for flag in scene.flags]
    if through == "netrc":
        (scene.envresolve.home / ".netrc").write_text("machine 127.0.0.1 login me password secret\n")
    request = ("torch", *TARGET, *flags, "--verbose")
    runs = [scene.envresolve("download", *request, "--to", scene.folder), scene.envresolve("dockerfile", *request)]
    texts = [run.stdout + run.stderr for run in runs] + [file.read_text() for file in scene.folder.glob("envresolve*")]
    assert scene.is_whole()
    assert not any("secret" in text for text in texts)


def test_a_declared_row_that_proves_wrong_is_told_and_another_is_chosen(envresolve, index):
    for version, images in (("2.14.1", "sm_80 sm_90"), ("2.14.0", "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90")):
        index.add(torch_wheel(version + "+cu126", "12.6", images), under="whl/cu126")
    flags = ("--index-url", index.url, "--index-url", f"pytorch={index.root}/whl")
    report = envresolve.json("download", "torch", *TARGET, *flags, "--to", "wheels")
    assert chosen(report) == {"torch": "2.14.0 cu126"}
    assert "the matrix was wrong" in report["findings"][-1]["message"]
    assert [file.name[:12] for file in (envresolve.folder / "wheels").glob("*.whl")] == ["torch-2.14.0"]
