"""usage: ./dev bench [NAME...]. Real wheels are kept in ENVRESOLVE_BENCH_FOLDER, or else build/bench."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path

import bench
from support.program import BUILD

folder = Path(os.environ.get("ENVRESOLVE_BENCH_FOLDER", BUILD / "bench"))
folder.mkdir(parents=True, exist_ok=True)
for name in sys.argv[1:] or [m.name for m in pkgutil.iter_modules(bench.__path__) if not m.name.startswith("_")]:
    print(f"== {name}", flush=True)
    importlib.import_module(f"bench.{name}").run(folder)
