"""check IMAGE on an image with real torch, beside decompressing its layers, Docker and unsquashfs.

It needs root, Docker, squashfs-tools, pigz and zstd, and 35 GB of disk."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile

from bench import BINARY, measure, once, report
from support import engines
from support.images import digest
from support.registry import Registry

TORCH = "torch==2.14.1"
TARGET = ["--gpu", "H100", "--driver", "580", "--quiet"]
SITE = "opt/env/lib/python3.11/site-packages"
ENV = "PATH=/opt/env/bin:/usr/bin:/bin"
PACKERS = {"gzip": ["pigz", "-6"], "zstd": ["zstd", "-T0", "-q"]}
UNPACKERS = {"gzip": ["pigz", "-dc"], "zstd": ["zstd", "-dcq"]}


def call(*command):
    subprocess.run(command, check=True)


def made(path, make):
    if not path.exists():
        draft = path.with_name(path.name + ".draft")
        make(draft)
        draft.rename(path)
    return path


def make_root(root):
    root.mkdir()
    call("tar", "-C", root, "-xf", engines.base_system())
    (root / "dev").mkdir(exist_ok=True)
    call("chroot", root, "python3", "-m", "venv", "--without-pip", "/opt/env")
    (root / "etc/environment").write_text(ENV + "\n")
    install = ["uv", "pip", "install", "--quiet", "--python", sys.executable, "--python-version", "3.11"]
    call(*install, "--target", root / SITE, TORCH, "numpy")


def sha256(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def add_blob(layout, file):
    blob = file.rename(layout / "blobs/sha256" / sha256(file))
    return {"digest": f"sha256:{blob.name}", "size": blob.stat().st_size}


def make_archive(path, tars, packing):
    """As Docker 25 saves one: an OCI layout with Docker's manifest.json."""
    layout = path.with_name("layout")
    (layout / "blobs/sha256").mkdir(parents=True)
    layers = []
    for tar in tars:
        with (layout / "layer").open("wb") as packed, tar.open("rb") as plain:
            subprocess.run(PACKERS[packing], stdin=plain, stdout=packed, check=True)
        layers.append("blobs/" + add_blob(layout, layout / "layer")["digest"].replace(":", "/"))
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{sha256(tar)}" for tar in tars]}
    config = {"architecture": "amd64", "os": "linux", "config": {"Env": [ENV]}, "rootfs": rootfs}
    (layout / "config.json").write_text(json.dumps(config))
    (layout / "manifest.json").write_text(
        json.dumps([{"Config": "config.json", "RepoTags": ["bench:1"], "Layers": layers}])
    )
    call("tar", "-C", layout, "-cf", path, "blobs", "config.json", "manifest.json")
    shutil.rmtree(layout)


def make_small_files(path, count):
    with tarfile.open(path, "w") as archive:
        for number in range(count):
            archive.addfile(tarfile.TarInfo(f"{SITE}/data_{number // 3000}/part_{number // 30}/module_{number}.py"))
            archive.members.clear()


def unpacking(archive, packing):
    """Only the layers' bytes are read and decompressed."""
    with tarfile.open(archive) as listing:
        layers = [member for member in listing if member.isfile() and member.name.startswith("blobs/")]
    read = "dd if={} bs=1M iflag=skip_bytes,count_bytes skip={} count={} status=none | " + " ".join(UNPACKERS[packing])
    return ["sh", "-c", " && ".join(read.format(archive, one.offset_data, one.size) for one in layers)]


def names_in(registry, archive):
    """The registry lacks the layers, so a check that fetched one would fail."""
    with tarfile.open(archive) as listing:
        config = listing.extractfile("config.json").read()
        paths = json.load(listing.extractfile("manifest.json"))[0]["Layers"]
        layers = [{"digest": "sha256:" + path[-64:], "size": listing.getmember(path).size} for path in paths]
    manifest = json.dumps({"schemaVersion": 2, "config": {"digest": digest(config)}, "layers": layers}).encode()
    registry.content = {digest(config): config, digest(manifest): manifest, "bench:1": manifest}
    name = f"docker://{registry.host}/bench"
    return {"registry, by digest": f"{name}@{digest(manifest)}", "registry, by tag": f"{name}:1"}


def compare(what, ours, name, theirs, most):
    ratio = ours.seconds / theirs.seconds
    figures = f"{ours}; {name} {theirs.seconds * 1000:,.1f} ms: {ratio:.3f} times the time"
    report(what, figures, f"at most {most:.2f} times, under 256 MiB", ratio <= most and ours.mebibytes < 256)


class Images:
    def __init__(self, folder):
        self.folder = folder
        self.root = made(folder / "image-root", make_root)
        own = made(folder / "env.tar", lambda path: call("tar", "-C", self.root, "-cf", path, "opt"))
        self.tars = [engines.base_system(), own]
        self.env = {"XDG_CACHE_HOME": str(folder / "image-cache"), "PATH": "/usr/bin:/bin", "HOME": str(folder)}

    def archive(self, packing):
        return made(self.folder / f"image-{packing}.tar", lambda path: make_archive(path, self.tars, packing))

    def squashfs(self, *options):
        def squash(path):
            call("mksquashfs", self.root, path, "-noappend", "-quiet", "-no-progress", *options)

        return made(self.folder / f"image-{len(options)}.sqsh", squash)

    def forget(self):
        for name in ("image-cache", "unpacked"):
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def first_time(self, *commands, runs=3):
        return measure(*commands, runs=runs, before=self.forget, env=self.env)


def check(image):
    return [BINARY, "check", image, *TARGET]


def archives(images):
    for packing in ("zstd", "gzip"):
        archive = images.archive(packing)
        ours, theirs = images.first_time(check(archive), unpacking(archive, packing))
        compare(f"archive, {packing}", ours, UNPACKERS[packing][0], theirs, 1.3)

    folder = images.folder
    (folder / "docker").mkdir(exist_ok=True)
    with engines.docker(folder / "docker") as docker:
        loading = f"docker load -i {archive} && docker run --rm bench:1 python -c 'import torch'"
        theirs = once(["sh", "-c", loading], (0,), env=images.env | docker.env)
    shutil.rmtree(folder / "docker")
    compare("archive, gzip", ours, "docker load and run", theirs, 1 / 3)

    files = sum(1 for _ in images.root.rglob("*"))
    more = made(folder / "more.tar", lambda path: make_small_files(path, 9 * files))
    crowded = made(folder / "image-crowded.tar", lambda path: make_archive(path, [*images.tars, more], "zstd"))
    [taken] = images.first_time(check(crowded), runs=1)
    report(f"archive of {10 * files:,} files", str(taken), "under 256 MiB", taken.mebibytes < 256)


def squashed(images):
    for name, options in (("Apptainer's gzip", []), ("enroot's LZO", ["-comp", "lzo", "-noD"])):
        image = images.squashfs(*options)
        peer = ["unsquashfs", "-quiet", "-no-progress", "-dest", images.folder / "unpacked", image]
        ours, theirs = images.first_time(check(image), peer)
        compare(f"squashfs, {name}", ours, "unsquashfs", theirs, 0.1)
    images.forget()


def seen_before(images):
    seen = {"archive": images.archive("gzip"), "squashfs": images.squashfs(), "unpacked root": images.root}
    with Registry() as registry:
        seen |= names_in(registry, seen["archive"])
        commands = [check(images.root / "opt/env"), *map(check, seen.values())]
        measure(*commands, runs=1, env=images.env)
        cached, *again = measure(*commands, runs=21, env=images.env)
    for name, ours in zip(seen, again, strict=True):
        compare(f"{name}, seen before", ours, "its environment", cached, 2)


def run(folder):
    images = Images(folder)
    archives(images)
    squashed(images)
    seen_before(images)
