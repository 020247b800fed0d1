import os
from pathlib import Path

import pytest

from support.index import Index
from support.program import Program


@pytest.fixture
def envresolve(tmp_path):
    """The real program, run in tmp_path with a home of its own."""
    return Program(tmp_path)


@pytest.fixture
def index():
    """A package index on the loopback interface."""
    with Index() as served:
        yield served


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not Path("/dev/nvidiactl").exists():
        pytest.skip("needs a real NVIDIA GPU")
    if item.get_closest_marker("network") and not os.environ.get("ENVRESOLVE_TEST_NETWORK"):
        pytest.skip("downloads real packages; set ENVRESOLVE_TEST_NETWORK=1")
