import os
import shutil
import subprocess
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
    env: dict
    base: str
    archive: Path

    def podman(self, *arguments):
        done = subprocess.run(
            ["podman", *map(str, arguments)], env=os.environ | self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def debian_mirror():
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    return next(line for line in subprocess.check_output(query, text=True).split() if "security" not in line)


@pytest.fixture(scope="session")
def rig(tmp_path_factory):
    """Podman with storage of its own, and a Debian base image with Python that is made here."""
    if os.geteuid() != 0 or not all(map(shutil.which, ("podman", "debootstrap"))):
        pytest.skip("needs root, podman and debootstrap")
    folder = tmp_path_factory.mktemp("podman")
    system = BUILD / "test-base.tar"
    if not system.exists():
        bootstrap = [
            "debootstrap",
            "--variant=minbase",
            "--include=python3-venv",
            "bookworm",
            folder / "root",
            debian_mirror(),
        ]
        subprocess.run(bootstrap, check=True, stdout=subprocess.DEVNULL)
        unneeded = [
            f"--exclude=./{path}/*"
            for path in ("dev", "var/cache/apt", "var/lib/apt/lists", "usr/share/locale", "usr/share/doc")
        ]
        subprocess.run(["tar", "-C", folder / "root", *unneeded, "-cf", folder / "base.tar", "."], check=True)
        shutil.move(folder / "base.tar", system)
    (folder / "containers.conf").write_text(CONTAINERS_CONF)
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/graph"\nrunroot = "/run/{folder.name}-{os.getpid()}"\n'
    )
    env = {"CONTAINERS_CONF": str(folder / "containers.conf"), "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf")}
    made = Rig(env | {"BUILDAH_ISOLATION": "chroot", "APPTAINER_USERNS": "1"}, BASE, folder / "base.docker.tar")
    made.podman("import", "--change", "ENV PATH=/usr/sbin:/usr/bin:/sbin:/bin", system, BASE)
    made.podman("save", "--quiet", "--output", made.archive, BASE)
    yield made
    made.podman("rmi", "--all", "--force")
