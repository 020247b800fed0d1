"""How often the torch that envresolve picks can run, and how often that of uv's --torch-backend=auto can.

Real uv resolves against a loopback index that lists every Linux torch build of the matrix for Python 3.12. Both picks
are held to the same rule, written here apart from `judge`: machine code or PTX for the GPU, and a driver of the CUDA
major. The architectures are the matrix's, so this compares the choosing, not the matrix.
"""

import collections
import itertools
import json
import os
import re
import ssl
import subprocess

from support.index import Index
from support.packages import wheel
from support.program import BINARY, ROOT

# Each GPU's capability, and the first and last driver branch that supports it.
GPUS = {"K80": (37, 0, 470), "P100": (60, 0, 580), "V100": (70, 0, 580), "T4": (75, 0, 999), "A100": (80, 0, 999)}
GPUS |= {
    "RTX 3090": (86, 0, 999),
    "L4": (89, 520, 999),
    "H100": (90, 520, 999),
    "B200": (100, 570, 999),
    "RTX 5090": (120, 570, 999),
}
DRIVERS = ["470.256.02", "535.230.02", "550.144.03", "570.133.20", "580.178.04", "595.58.03"]
PINS = ["torch", "torch==2.4.1", "torch==2.7.1", "torch==2.8.0", "torch==2.11.0", "torch==2.14.1"]


def can_run(row, number, driver):
    if not row or "cuda" not in row or int(driver[:3]) < {11: 450, 12: 525, 13: 580}[int(row["cuda"].split(".")[0])]:
        return False
    main = next(library for library in row["libraries"] if library["path"] in ("", "torch/lib/libtorch_cuda.so"))
    images = re.findall(r"(sm|compute)_(\d+)", main["shapes"][0])
    return any(
        int(built) <= number and (kind == "compute" or int(built) // 10 == number // 10) for kind, built in images
    )


def serve_as_proxy(index, folder):
    """uv has the PyTorch index's address built in, so the loopback index also answers as its proxy."""
    key = folder / "proxy.pem"
    request = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout {key} -out {key}"
    subprocess.run(request.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(key)

    def connect(handler):
        handler.start(200)
        handler.request = context.wrap_socket(handler.connection, server_side=True)
        handler.setup()

    index.server.RequestHandlerClass.do_CONNECT = connect
    index.server.handle_error = lambda *_: None


def uv_pick(index, pin, driver, folder):
    command = ["uv", "pip", "compile", "-", "-q", "--no-cache", "--no-header", "--no-annotate", "--python-version=3.12"]
    env = {"UV_CUDA_DRIVER_VERSION": driver, "HTTPS_PROXY": index.root, "NO_PROXY": "127.0.0.1"}
    command += ["--torch-backend=auto", "--allow-insecure-host=download.pytorch.org", "--default-index", index.url]
    done = subprocess.run(command, input=pin, env=os.environ | env, capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0 or "No solution" in done.stderr, done.stderr
    return done.stdout.strip().removeprefix("torch==")


def run(folder):
    rows = map(json.loads, (ROOT / "data/matrix/torch.jsonl").read_text().splitlines()[1:])
    rows = {
        row["version"]: row for row in rows if row["platform"] == "linux-x86_64" and "cp312-cp312" in row["python_tags"]
    }
    counts = collections.Counter()
    with Index() as index:
        serve_as_proxy(index, folder)
        for version, row in rows.items():
            index.add(wheel("torch", version), under=row["index"].replace("pypi", "simple").replace("pytorch", "whl"))
        for driver, pin in itertools.product(DRIVERS, PINS):
            theirs = rows.get(uv_pick(index, pin, driver, folder))
            for gpu, (number, first, last) in GPUS.items():
                if not first <= int(driver[:3]) <= last:
                    continue
                target = [
                    "--gpu",
                    gpu,
                    "--driver",
                    driver,
                    "--python",
                    "3.12",
                    "--glibc",
                    "2.36",
                    "--offline",
                    "--json",
                ]
                picked = json.loads(subprocess.run([BINARY, "suggest", pin, *target], capture_output=True).stdout)[
                    "packages"
                ]
                ours = (
                    picked
                    and rows[
                        picked[0]["version"] + ("" if picked[0]["index"] == "pypi" else "+" + picked[0]["variant"])
                    ]
                )
                possible = any(
                    can_run(row, number, driver)
                    for version, row in rows.items()
                    if pin[7:] in ("", version.split("+")[0])
                )
                for name, row in (("envresolve", ours), ("uv", theirs)):
                    outcome = (
                        "runs" if can_run(row, number, driver) else "picks one that cannot run" if row else "picks none"
                    )
                    counts["a build exists" if possible else "no build exists", name, outcome] += 1
    for key, count in sorted(counts.items()):
        print(f"{count:4}  {': '.join(key)}")
