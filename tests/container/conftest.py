import pytest

from support import engines


@pytest.fixture(scope="session")
def podman(tmp_path_factory):
    with engines.podman(tmp_path_factory.mktemp("podman")) as rig:
        yield rig


@pytest.fixture(scope="session")
def docker(tmp_path_factory):
    with engines.docker(tmp_path_factory.mktemp("docker")) as rig:
        yield rig


@pytest.fixture(params=["docker", "podman"])
def engine(request):
    return request.getfixturevalue(request.param)
