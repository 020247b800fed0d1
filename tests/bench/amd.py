"""`inspect` beside llvm-objdump on real ROCm wheels: the targets that each finds, and the time.

It needs llvm-objdump-22, from Debian's llvm-22, and 4 GB of disk."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from bench import BINARY, measure, once, report

PEER = "llvm-objdump-22"
TIMED = "jax-rocm7-pjrt==0.12.0"
RELEASES = [
    "jax-rocm7-plugin==0.12.1",
    "jax-rocm60-plugin==0.5.0",
    "cupy-rocm-7-0==14.2.0",
    "onnxruntime-rocm==1.22.2.post3",
    "cyllama-rocm==0.7.0",
    TIMED,
]


def wheel_of(release, folder):
    pattern = release.replace("-", "_").replace("==", "-") + "-*.whl"
    if not any(folder.glob(pattern)):
        platforms = [f"--platform=manylinux{tag}_x86_64" for tag in ("2014", "_2_27", "_2_28", "_2_34", "_2_35")]
        options = ["--no-deps", "--only-binary=:all:", "--python-version=3.12", *platforms, "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, release], check=True, stdout=sys.stderr)
    return next(folder.glob(pattern))


def compare(release, wheel, scratch):
    libraries = json.loads(subprocess.check_output([BINARY, "inspect", wheel, "--json"]))["libraries"]
    with_code = [library for library in libraries if "gfx" in library]
    agreed = 0
    for library in with_code:
        file = Path(zipfile.ZipFile(wheel).extract(library["path"], scratch))
        peer = once([PEER, "--offloading", file], (0,))
        # It leaves a file beside its input for each entry of each bundle.
        entries = [re.search(r"-amdhsa-\w*-(.+)", entry.name) for entry in file.parent.glob(file.name + ".*")]
        agreed += Counter(entry[1] for entry in entries if entry) == library["gfx"]
        if release == TIMED:
            [ours] = measure([BINARY, "inspect", file])
            ratio = peer.seconds / ours.seconds
            figures = f"{ours} against llvm-objdump's {peer}: {ratio:,.0f} times faster"
            report(file.name, figures, "50 times, under 160 MiB", ratio >= 50 and ours.mebibytes < 160)
    report(release, f"the same targets and counts in {agreed} of {len(with_code)}", "all", 0 < agreed == len(with_code))


def run(folder):
    if not shutil.which(PEER):
        sys.exit(f"{PEER} is not installed")
    for release in RELEASES:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            compare(release, wheel_of(release, folder), scratch)
