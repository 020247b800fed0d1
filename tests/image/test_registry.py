import json

import pytest

from support.images import Image, digest, python, torch
from support.loopback import write
from support.program import causes, chosen
from support.registry import BASIC, PASSWORD, TOKEN, USER, RealRegistry, Registry, log_in

TARGET = ("--gpu", "A100", "--driver", "580")


@pytest.fixture
def registry():
    with Registry() as served:
        yield served


@pytest.fixture
def image():
    return Image(python(), torch())


@pytest.fixture
def check(envresolve):
    def run(name, *flags, code=0, **options):
        done = envresolve("check", name, *TARGET, "--verbose", *flags, code=code, **options)
        cached = b"".join(file.read_bytes() for file in envresolve.home.glob(".cache/**/*") if file.is_file())
        for secret in (PASSWORD, BASIC, TOKEN):
            assert secret not in done.stdout + done.stderr
            assert secret.encode() not in cached
        return done.stdout + done.stderr

    return run


def test_the_real_registry_with_tls_and_a_password(envresolve, check, tmp_path):
    with RealRegistry(tmp_path) as real:
        arm, intel = Image(python(), architecture="arm64"), Image(python(), torch(), packing="zstd")
        name = real.push("team/app:1", arm, intel)
        assert "certificate" in check(name, code=3)
        real.trust(envresolve.home)
        assert f"docker login {real.host}" in check(name, code=3)
        log_in(envresolve.home, real.host)
        assert "torch 2.7.1" in check(name)
        assert causes(envresolve.json("check", name, "--gpu", "H100", code=1)) == ["arch-too-new"]
        assert "404" in check(name + "0", code=2)
        assert [real.log.read_text().count(f"GET /v2/team/app/blobs/{digest(one)}") for one in intel.layers] == [1, 1]


@pytest.mark.sanitize
def test_images_on_one_base_cost_only_their_own_layers(envresolve, check, registry, image):
    other = Image(python(), torch("sm_80 sm_90", "2.8.0+cu126"))
    other.layers[0] = image.layers[0]
    for name in (registry.push("a:1", image), registry.push("b:1", other)) * 2:
        check(name)
    assert [registry.fetched(one) for one in (*image.layers, other.layers[1])] == [1, 1, 1]
    # The tag is asked for each time, since it may have moved.
    assert chosen(envresolve.json("check", registry.push("a:1", other), *TARGET)) == {"torch": "2.8.0 cu126"}


def test_a_digest_needs_no_network_the_second_time(check, registry, image):
    name = registry.push("a:1", image)
    assert "--offline" in check(name, "--offline", code=3)
    assert registry.requests == []
    check(f"{name}@{digest(image.manifest)}")
    check(f"{name}@{digest(image.manifest)}", "--offline", "--gpu", "V100")


def test_another_processors_layers_are_not_fetched(check, registry):
    arm = Image(python(), architecture="arm64")
    assert "is for aarch64" in check(registry.push("a:1", arm), code=1)
    assert registry.fetched(arm.layers[0]) == 0


def test_a_name_without_a_registry_goes_to_the_hubs_mirror(check, registry, image):
    registry.push("mirror/library/app:latest", image)
    check("docker://app", env={"ENVRESOLVE_DOCKER_HUB": f"{registry.host}/mirror"})


@pytest.mark.parametrize("faults", [["cut"], [429, 429], [503], ["cut", 401]])
def test_a_passing_fault_is_tried_again(check, registry, image, faults):
    registry.realm = f"http://{registry.host}/token"
    registry.faults[digest(image.layers[1])] = list(faults)
    check(registry.push("a:1", image))
    assert registry.fetched(image.layers[1]) == len(faults) + 1


@pytest.mark.parametrize(
    ("part", "fault", "code", "said"),
    [
        ("layer", "cut", 3, "layer 2 of 2"),
        ("layer", "altered", 2, "its digest is"),
        ("config", "altered", 2, "its digest is"),
        ("layer", 429, 3, "429"),
        ("layer", 401, 3, "401"),
        ("layer", 404, 2, "404"),
    ],
)
def test_a_lasting_fault_gives_no_verdict_and_is_not_remembered(check, registry, image, part, fault, code, said):
    registry.realm = f"http://{registry.host}/token"
    registry.faults[digest(image.layers[1] if part == "layer" else image.config)] = [fault] * 50
    name = registry.push("a:1", image)
    answer = check(name, code=code)
    assert said in answer
    assert "Verdict" not in answer
    registry.faults.clear()
    check(name)


@pytest.mark.parametrize("store", ["docker", "podman", "helper"])
def test_credentials_buy_a_token(envresolve, check, registry, image, store):
    registry.realm, registry.needs_password = f"http://{registry.host}/token", True
    name = registry.push("team/a:1", image)
    assert "docker login" in check(name, code=3)
    if store == "docker":
        log_in(envresolve.home, f"https://{registry.host}/v1/")
    elif store == "podman":
        auths = {registry.host: {"auth": "d3Jvbmc6d3Jvbmc="}, f"{registry.host}/team": {"auth": BASIC}}
        write(envresolve.home / ".config/containers/auth.json", json.dumps({"auths": auths}))
    else:
        write(envresolve.home / ".docker/config.json", json.dumps({"credHelpers": {registry.host: "vault"}}))
        answer = json.dumps({"Username": USER, "Secret": PASSWORD})
        helper = envresolve.home / "bin/docker-credential-vault"
        write(helper, f"#!/bin/sh\n[ \"$1 $(cat)\" = 'get {registry.host}' ] && echo '{answer}'\n")
        helper.chmod(0o755)
    check(name, env={"PATH": f"{envresolve.home}/bin:/usr/bin:/bin"})


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2"])
def test_a_redirect_takes_no_token_along(envresolve, check, registry, image, address):
    log_in(envresolve.home, registry.host)
    with Registry(address) as storage:
        storage.push("a:1", image)
        registry.realm, registry.storage = f"http://{registry.host}/token", storage
        name = registry.push("a:1", image)
        storage.realm = f"http://{storage.host}/token"
        check(name, code=3, env={"no_proxy": "*"})
        storage.realm = None
        check(name, env={"no_proxy": "*"})
        assert {given for _, given in storage.requests} == {None}
        assert storage.fetched(image.layers[1]) == 1


def test_credentials_stay_with_their_own_host(envresolve, check, registry, image):
    log_in(envresolve.home, registry.host)
    with Registry("127.0.0.2") as other:
        other.needs_password = True
        other.realm = registry.realm = f"http://{other.host}/token"
        assert "were not sent" in check(registry.push("a:1", image), code=3)
        check(other.push("a:1", image), code=3)
        assert {given for _, given in other.requests} == {None}


def test_a_password_in_the_name_or_a_broken_file_is_not_shown(envresolve, check, registry, image):
    assert "docker login" in check(f"docker://{USER}:{PASSWORD}@{registry.host}/a:1", code=2)
    write(envresolve.home / ".docker/config.json", f'{{"auths": {{"{registry.host}": {{"auth": "{BASIC}')
    registry.realm = f"http://{registry.host}/token"
    assert "is passed over" in check(registry.push("a:1", image))
