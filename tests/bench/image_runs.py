"""check IMAGE beside really running each image, with runc, on a machine with a GPU and torch. It needs root and nvcc,
and nothing of Python but its standard library. The images are made of this machine's own files."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

from bench import BINARY, report

PROGRAM = """
#include <cstdio>
__global__ void set(int* value) { *value = 7; }
int main() {
    int *there = nullptr, here = 0;
    cudaMalloc(&there, sizeof here);
    set<<<1, 1>>>(there);
    const auto status = cudaGetLastError();
    cudaMemcpy(&here, there, sizeof here, cudaMemcpyDeviceToHost);
    std::fprintf(stderr, "%s\\n", cudaGetErrorString(status));
    return here != 7;
}
"""
TORCH_WORK = "import torch; a = torch.ones(8, 8, device='cuda'); assert (a @ a).sum().item() == 512"
DRIVER_FOLDER = "/usr/local/nvidia/lib64"


def libcuda():
    mounted = Path(DRIVER_FOLDER, "libcuda.so.1")
    listing = subprocess.check_output(["ldconfig", "-p"], text=True)
    return mounted if mounted.exists() else Path(re.search(r"=> (\S+libcuda.so.1)", listing)[1])


def needed_by(*programs):
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    return {Path(path) for path in re.findall(r"(/\S+) \(0x", listing)}


def copy_in(root, paths):
    for path in paths:
        (root / path.relative_to("/")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path.relative_to("/"))


def program_root(root, code, nvcc):
    (root / "app").mkdir(parents=True)
    (root / "app/sim.cu").write_text(PROGRAM)
    architecture = f"-gencode=arch=compute_{code.split('_')[1]},code={code}"
    subprocess.run([nvcc, architecture, "-o", root / "app/sim", root / "app/sim.cu"], check=True)
    copy_in(root, needed_by(root / "app/sim", libcuda()))
    return root


def torch_root(root):
    python = Path(sys.executable).resolve()
    folders = {Path(os.__file__).parent, Path(sysconfig.get_path("purelib"))}
    for folder in sorted(folders):
        shutil.copytree(folder, root / folder.relative_to("/"), symlinks=True, dirs_exist_ok=True)
    modules = [
        path for folder in folders for path in (*folder.glob("lib-dynload/*.so"), *folder.glob("torch/lib/*.so"))
    ]
    outside = {path for path in needed_by(python, *modules) if not any(map(path.is_relative_to, folders))}
    copy_in(root, {python, *(path for path in outside if "libcuda.so" not in path.name)})
    if sys.prefix != sys.base_prefix:
        copy_in(root, [Path(sys.prefix, "pyvenv.cfg")])
    link = root / Path(sys.executable).relative_to("/").with_name("python3")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(python)
    return root


def archive_of(root, env, command):
    folder = root.parent
    subprocess.run(["tar", "-C", root, "-cf", folder / "layer.tar", "."], check=True)
    (folder / "config.json").write_text(json.dumps({"architecture": "amd64", "config": {"Env": env, "Cmd": command}}))
    (folder / "manifest.json").write_text(json.dumps([{"Config": "config.json", "Layers": ["layer.tar"]}]))
    with tarfile.open(folder / "image.tar", "w") as archive:
        for name in ("manifest.json", "config.json", "layer.tar"):
            archive.add(folder / name, name)
            (folder / name).unlink()
    return folder / "image.tar"


def run_in(root, env, command):
    """The driver's libraries and devices are mounted, as the container toolkit would."""
    driver = [path for pattern in ("libcuda.so*", "libnvidia-*") for path in libcuda().parent.glob(pattern)]
    mounts = [{"destination": "/proc", "type": "proc", "source": "proc"}]
    mounts += [{"destination": path, "source": path, "options": ["rbind"]} for path in ("/dev", "/sys")]
    mounts += [
        {"destination": f"{DRIVER_FOLDER}/{path.name}", "source": str(path.resolve()), "options": ["bind", "ro"]}
        for path in driver
    ]
    linux = {
        "namespaces": [{"type": "mount"}, {"type": "pid"}],
        "resources": {"devices": [{"allow": True, "access": "rwm"}]},
    }
    process = {"args": command, "env": env, "cwd": "/"}
    spec = {"ociVersion": "1.0.2", "root": {"path": str(root)}, "process": process, "mounts": mounts, "linux": linux}
    (root.parent / "config.json").write_text(json.dumps(spec))
    return subprocess.run(
        ["runc", "run", "--no-pivot", "--bundle", root.parent, "bench"], capture_output=True, text=True
    )


def compare(what, root, command, library_path=""):
    env = [f"PATH={Path(sys.executable).parent}", f"LD_LIBRARY_PATH={library_path}{DRIVER_FOLDER}:/usr/local/lib"]
    archive = archive_of(root, env, command)
    answer = json.loads(subprocess.run([BINARY, "check", archive, "--offline", "--json"], capture_output=True).stdout)
    archive.unlink()
    ran = run_in(root, env, command)
    causes = [finding["cause"] for finding in answer["findings"] if finding["severity"] == "error"]
    said = (ran.stderr.strip().splitlines() or [""])[-1][:160]
    agrees = answer["verdict"] in (("native", "jit", "partial") if ran.returncode == 0 else ("fails",))
    report(what, f"{answer['verdict']} {causes}; it exited with {ran.returncode} ({said})", "they agree", agrees)


def run(folder):
    nvcc = shutil.which("nvcc")
    if not (Path("/dev/nvidiactl").exists() and nvcc and shutil.which("runc")):
        print("skipped: needs a GPU, nvcc and runc")
        return
    folder /= "image-runs"
    shutil.rmtree(folder, ignore_errors=True)
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    own = "sm_" + subprocess.check_output(query, text=True).split()[0].replace(".", "")
    for code in (own, "sm_75", "compute_75"):
        compare(f"a program with {code}", program_root(folder / code / "root", code, nvcc), ["/app/sim"])
    root = folder / own / "root"
    (root / "stubs").mkdir()
    shutil.copy(Path(nvcc).resolve().parents[1] / "lib64/stubs/libcuda.so", root / "stubs/libcuda.so.1")
    compare("a stub in the way", root, ["/app/sim"], "/stubs:")

    root = torch_root(folder / "torch/root")
    compare("torch", root, ["python3", "-c", TORCH_WORK])
    for path in root.rglob("libcublasLt.so*"):
        path.unlink()
    compare("torch without a part of cuBLAS", root, ["python3", "-c", TORCH_WORK])
    shutil.rmtree(folder)
