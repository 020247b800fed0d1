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

TORCH = "torch==2.14.1"
TARGET = ["--gpu", "H100", "--driver", "580", "--quiet", "--offline"]
SITE = "opt/env/lib/python3.11/site-packages"
ENV = "PATH=/opt/env/bin:/usr/bin:/bin"
PACKERS = {"gzip": ["pigz", "-6"], "zstd": ["zstd", "-T0", "-q"]}
UNPACKERS = {"gzip": ["pigz", "-dc"], "zstd": ["zstd", "-dcq"]}


def made(path, make):
    if not path.exists():
        draft = path.with_name(path.name + ".draft")
        make(draft)
        draft.rename(path)
    return path


def make_root(root):
    root.mkdir()
    subprocess.run(["tar", "-C", root, "-xf", engines.base_system()], check=True)
    (root / "dev").mkdir(exist_ok=True)
    subprocess.run(["chroot", root, "python3", "-m", "venv", "--without-pip", "/opt/env"], check=True)
    (root / "etc/environment").write_text(ENV + "\n")
    install = ["uv", "pip", "install", "--quiet", "--python", sys.executable, "--python-version", "3.11"]
    subprocess.run([*install, "--target", root / SITE, TORCH, "numpy"], check=True)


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
    (layout / "manifest.json").write_text(json.dumps([{"Config": "config.json", "RepoTags": ["bench:1"], "Layers": layers}]))
    subprocess.run(["tar", "-C", layout, "-cf", path, "blobs", "config.json", "manifest.json"], check=True)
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


def compare(what, ours, name, theirs, target, is_met):
    ratio = ours.seconds / theirs.seconds
    report(what, f"{ours}; {name} {theirs.seconds * 1000:,.1f} ms: {ratio:.3f} times the time", target, is_met(ratio))


def run(folder):
    root = made(folder / "image-root", make_root)
    cache = folder / "image-cache"
    env = {"XDG_CACHE_HOME": str(cache), "PATH": "/usr/bin:/bin", "HOME": str(folder)}

    def forget():
        shutil.rmtree(cache, ignore_errors=True)
        shutil.rmtree(folder / "unpacked", ignore_errors=True)

    def check(image):
        return [BINARY, "check", image, *TARGET]

    own = made(folder / "env.tar", lambda path: subprocess.run(["tar", "-C", root, "-cf", path, "opt"], check=True))
    tars = [engines.base_system(), own]
    checks = {}
    for packing in PACKERS:
        archive = made(folder / f"image-{packing}.tar", lambda path, how=packing: make_archive(path, tars, how))
        checks[packing], theirs = measure(check(archive), unpacking(archive, packing), runs=3, before=forget, env=env)
        met = checks[packing].mebibytes < 256
        compare(f"archive, {packing}", checks[packing], UNPACKERS[packing][0], theirs, "at most 1.3 times, under 256 MiB", lambda ratio, met=met: ratio <= 1.3 and met)

    files = sum(1 for _ in root.rglob("*"))
    more = made(folder / "more.tar", lambda path: make_small_files(path, 9 * files))
    crowded = made(folder / "image-crowded.tar", lambda path: make_archive(path, [*tars, more], "zstd"))
    [taken] = measure(check(crowded), runs=1, before=forget, env=env)
    report(f"archive of {10 * files:,} files", str(taken), "under 256 MiB", taken.mebibytes < 256)

    archive = folder / "image-gzip.tar"
    (folder / "docker").mkdir(exist_ok=True)
    with engines.docker(folder / "docker") as docker:
        loading = f"docker load -i {archive} && docker run --rm bench:1 python -c 'import torch'"
        theirs = once(["sh", "-c", loading], (0,), env=env | docker.env)
    shutil.rmtree(folder / "docker")
    compare("archive, gzip", checks["gzip"], "docker load and run", theirs, "at most a third", lambda ratio: ratio <= 1 / 3)

    for name, options in (("Apptainer's gzip", []), ("enroot's LZO", ["-comp", "lzo", "-noD"])):
        squashing = ["-noappend", "-quiet", "-no-progress", *options]
        image = made(folder / f"image-{len(options)}.sqsh", lambda path, how=squashing: subprocess.run(["mksquashfs", root, path, *how], check=True))
        peer = ["unsquashfs", "-quiet", "-no-progress", "-dest", folder / "unpacked", image]
        ours, theirs = measure(check(image), peer, runs=3, before=forget, env=env)
        compare(f"squashfs, {name}", ours, "unsquashfs", theirs, "at most a tenth", lambda ratio: ratio <= 0.1)

    forget()
    seen = {"archive": archive, "squashfs": image, "unpacked root": root}
    commands = [check(root / "opt/env"), *map(check, seen.values())]
    measure(*commands, runs=1, env=env)
    cached, *again = measure(*commands, runs=21, env=env)
    for name, ours in zip(seen, again, strict=True):
        compare(f"{name}, seen before", ours, "its environment", cached, "at most twice", lambda ratio: ratio <= 2)
