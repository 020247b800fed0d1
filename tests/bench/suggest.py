"""suggest against starting Python, and with ten and a hundred times the rows."""

import json
import os
import sys

from bench import measure, report
from support.program import BINARY, ROOT

TARGET = ["--gpu", "V100", "--driver", "580", "--python", "3.12"]


def inflated_layer(folder, times):
    """torch's rows again under newer versions that a V100 cannot use, so that the search must pass over them all."""
    header, *lines = (ROOT / "data/matrix/torch.jsonl").read_text().splitlines()
    models = [row for row in map(json.loads, lines) if row["version"].startswith("2.15.0")]
    rows = []
    for number in range(len(lines) * (times - 1)):
        model = models[number % len(models)]
        rows.append(model | {"version": model["version"].replace("2.15.0", f"3.{number // len(models)}.0")})
    (folder / "matrix").mkdir(parents=True, exist_ok=True)
    (folder / "matrix/torch.jsonl").write_text(
        "\n".join([header, *(json.dumps(r, separators=(",", ":")) for r in rows)])
    )
    return os.environ | {"ENVRESOLVE_SITE": str(folder)}


def run(folder):
    requests = (["torch"], ["torch", "torchvision", "torchaudio"], ["vllm"], ["torch", "jax"])
    *ours, python = measure(
        *([BINARY, "suggest", *names, *TARGET] for names in requests), [sys.executable, "-c", "pass"], runs=60
    )
    for names, taken in zip(requests, ours, strict=True):
        figures = f"{taken.seconds * 1000:.1f} ms; python -c pass {python.seconds * 1000:.1f} ms"
        report(f"suggest {' '.join(names)}", figures, "at most twice Python's", taken.seconds <= 2 * python.seconds)
    [ten], [hundred] = (
        measure([BINARY, "suggest", *TARGET], env=inflated_layer(folder / f"rows-{n}", n)) for n in (10, 100)
    )
    figures = ", ".join(f"{taken.seconds * 1000:.0f} ms" for taken in (ours[0], ten, hundred))
    linear = ten.seconds <= 10 * ours[0].seconds and hundred.seconds <= 11 * ten.seconds
    report("with 1, 10 and 100 times the rows", figures, "no faster than linear", linear)
