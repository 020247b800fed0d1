"""Benchmarks: each module here has a `run(folder)` that measures envresolve and its peer side by side."""

import os
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple


class Measure(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds * 1000:,.1f} ms, {self.mebibytes:,.0f} MiB"


def once(command, codes, **options):
    command = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, **options)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        assert child.returncode in codes, f"{command} gave {child.returncode}: {errors.read()[-2000:].decode()}"
    return Measure(seconds, usage.ru_maxrss / 1024)


def measure(*commands, runs=5, codes=(0,), before=None, **options):
    """The median time and the peak memory of each command. They take turns, so that noise falls on all alike.
    Linux counts a child's peak from its parent's, so no figure is below this process's own size."""
    results = [[] for _ in commands]
    for _ in range(runs):
        for taken, command in zip(results, commands, strict=True):
            if before:
                before()
            taken.append(once(command, codes, **options))
    return [Measure(statistics.median(m.seconds for m in taken), max(m.mebibytes for m in taken)) for taken in results]


def report(what, figures, target, met):
    print(f"{what}: {figures}. Target: {target}: {'met' if met else 'MISSED'}", flush=True)
