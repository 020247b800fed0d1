"""Makes profiles and environments."""

import json

from support.environments import Environment


def kind(name, gpu, driver=None, **fields):
    return {"example": name, "gpus": [gpu], "driver": driver, "glibc": "2.34"} | fields


def save_fleet(folder, *kinds, scheduler="slurm"):
    profile = {"format": "envresolve-fleet", "version": 1, "scheduler": scheduler, "kinds": kinds}
    (folder / "fleet.json").write_text(json.dumps(profile))
    return folder / "fleet.json"


def environment(folder, cuda, images):
    """A folder laid out as a venv, with a torch that holds these images."""
    return Environment(folder / "env").add_torch("2.7.1+cu" + cuda.replace(".", ""), cuda, images).prefix


def kinds_in(report):
    return {entry["example"]: entry for entry in report["kinds"]}


def capabilities(entry):
    return sorted(gpu.get("capability", "") for gpu in entry["gpus"])
