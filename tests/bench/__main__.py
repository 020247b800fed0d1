"""usage: ./dev bench [NAME...]. Real wheels are kept in ENVRESOLVE_BENCH_FOLDER, or else build/bench."""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import bench
from support.program import BUILD

folder = Path(os.environ.get("ENVRESOLVE_BENCH_FOLDER", BUILD / "bench"))
folder.mkdir(parents=True, exist_ok=True)
names = sys.argv[1:] or [m.name for m in pkgutil.iter_modules(bench.__path__) if not m.name.startswith("_")]
if len(names) == 1:
    print(f"== {names[0]}", flush=True)
    importlib.import_module(f"bench.{names[0]}").run(folder)
else:
    # A process for each, since a child's peak memory counts from its parent's.
    sys.exit(max(subprocess.run([sys.executable, "-m", "bench", name]).returncode for name in names))
