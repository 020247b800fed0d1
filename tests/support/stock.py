"""A small world to lock and download from: a torch for each GPU generation, and ordinary packages."""

import random

from support.packages import torch_wheel, wheel

TARGET = ("--gpu", "V100", "--driver", "580", "--python", "3.12")


def stock(envresolve, index):
    """Fills the index and the user's matrix. Returns the flags that name the index, and each package's path."""
    index.add(torch_wheel("9.0.0", "13.0", "sm_80 sm_90", requires=["helper"]))
    paths = {
        "torch": index.add(torch_wheel("9.0.0+cu126", "12.6", "sm_70 sm_90", requires=["helper"]), under="whl/cu126"),
        "helper": index.add(wheel("helper", "1.0", {"helper/data": random.Random(0).randbytes(300_000)})),
    }
    flags = ("--index-url", index.url, "--index-url", f"pytorch={index.root}/whl")
    envresolve("matrix", "update", "torch==9.0.0", *flags)
    return flags, paths
