"""Real Podman and Docker, each with storage of its own, and a Debian base image with Python that is made here."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from support.program import BUILD

BASE = "localhost/envresolve-test-base:1"

# The test machine's limits and cgroups, which are no concern of the product.
CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""


class Rig(NamedTuple):
    name: str
    env: dict
    base: str
    archive: Path

    def __call__(self, *arguments, code=0, env=None):
        command = [self.name, *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | self.env | (env or {}), capture_output=True, text=True)
        assert code is None or done.returncode == code, done.stdout[-6000:] + done.stderr[-6000:]
        return done.stdout

    def build(self, tag, context, *options, buildkit=True):
        """On this machine's network, where the test's index is."""
        self("build", "--network=host", "--tag", tag, *options, context, env={"DOCKER_BUILDKIT": str(int(buildkit))})
        return tag


def debian_mirror():
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    return next(line for line in subprocess.check_output(query, text=True).split() if "security" not in line)


def base_system():
    """A tar of the base's files, which is made once."""
    system = BUILD / "test-base.tar"
    with (BUILD / "test-base.lock").open("w") as lock, tempfile.TemporaryDirectory() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if system.exists():
            return system
        bootstrap = ["debootstrap", "--variant=minbase", "--include=python3-venv", "bookworm", f"{folder}/root"]
        subprocess.run([*bootstrap, debian_mirror()], check=True, stdout=subprocess.DEVNULL)
        unneeded = ("dev", "var/cache/apt", "var/lib/apt/lists", "usr/share/locale", "usr/share/doc")
        excluded = [f"--exclude=./{path}/*" for path in unneeded]
        subprocess.run(["tar", "-C", f"{folder}/root", *excluded, "-cf", f"{folder}/base.tar", "."], check=True)
        shutil.move(f"{folder}/base.tar", system)
    return system


def require(*programs):
    if os.geteuid() != 0 or not all(map(shutil.which, (*programs, "debootstrap"))):
        pytest.skip(f"needs root, debootstrap and {', '.join(programs)}")


def with_base(rig):
    rig("import", "--change", "ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", base_system(), BASE)
    rig("save", "--output", rig.archive, BASE)
    return rig


@contextlib.contextmanager
def podman(folder):
    require("podman")
    (folder / "containers.conf").write_text(CONTAINERS_CONF)
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/graph"\nrunroot = "/run/{folder.name}-{os.getpid()}"\n'
    )
    env = {"CONTAINERS_CONF": str(folder / "containers.conf"), "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf")}
    env |= {"BUILDAH_ISOLATION": "chroot", "APPTAINER_USERNS": "1"}
    rig = with_base(Rig("podman", env, BASE, folder / "base.docker.tar"))
    yield rig
    rig("rmi", "--all", "--force")


@contextlib.contextmanager
def docker(folder):
    """The daemon makes no bridge and no firewall rule, so it changes nothing on this machine."""
    require("docker", "dockerd")
    (folder / "daemon.json").write_text("{}")
    # The client that came with the daemon, where the PATH has another.
    (folder / "bin").mkdir()
    (folder / "bin/docker").symlink_to(shutil.which("docker", path="/usr/bin") or shutil.which("docker"))
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/run") as sockets, (folder / "log").open("w") as log:
        places = [f"--host=unix://{sockets}/d.sock", f"--exec-root={sockets}", f"--pidfile={sockets}/pid"]
        places += [f"--data-root={folder}/data", f"--config-file={folder}/daemon.json"]
        network = ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"]
        daemon = subprocess.Popen(["unshare", "--mount", "dockerd", *places, *network], stdout=log, stderr=log)
        try:
            env = {"DOCKER_HOST": f"unix://{sockets}/d.sock", "PATH": f"{folder}/bin:{os.environ['PATH']}"}
            rig = Rig("docker", env, BASE, folder / "base.docker.tar")
            while "Storage Driver" not in rig("info", code=None):
                if daemon.poll() is not None:
                    pytest.skip("dockerd does not start here: " + (folder / "log").read_text()[-300:])
                time.sleep(0.2)
            yield with_base(rig)
        finally:
            daemon.terminate()
            daemon.wait()
            shutil.rmtree(folder / "data", ignore_errors=True)
