"""Damaged and hostile images get a quick refusal under a cap on memory, and nothing outside them is touched."""

import gzip
import os
import resource
import struct
import tarfile

import pytest
import zstandard

from support.images import FORMS, SITE, Image, Link, digest, layer, python, squash, torch, unpack

TARGET = ("--gpu", "A100", "--driver", "580")


@pytest.fixture
def check(envresolve, tmp_path):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))

    def run(image, code=2):
        (tmp_path / "tmp").mkdir(exist_ok=True)
        before = set(tmp_path.rglob("*"))
        env = {"TMPDIR": str(tmp_path / "tmp")}
        done = envresolve("check", image, *TARGET, code=code, env=env, timeout=30, preexec_fn=cap_memory)
        assert [path for path in set(tmp_path.rglob("*")) - before if envresolve.home not in path.parents] == []
        return done.stdout + done.stderr

    return run


def header(name, size=0):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf(tarfile.GNU_FORMAT)


def with_layer(stored):
    image = Image(python() | torch(), {})
    image.layers[1] = stored
    return image


@pytest.mark.parametrize("share", [0.3, 0.6])
@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("root", "oci-layout")])
def test_a_truncated_file(check, tmp_path, form, share):
    path = Image(python() | torch() | {"usr/data": bytes(range(256)) * 99}, packing="tar").save(tmp_path, form)
    content = path.read_bytes().rstrip(b"\0")
    path.write_bytes(content[: int(len(content) * share)])
    said = check(path)
    assert str(path) in said
    assert "truncated" in said or "cut short" in said


@pytest.mark.parametrize("packing", ["tar", "gzip"])
def test_a_layer_that_is_not_the_one_named(check, tmp_path, packing):
    image = Image(python() | torch(), packing=packing)
    folder = image.save(tmp_path, "oci-layout")
    blob = folder / "blobs/sha256" / digest(image.layers[0])[7:]
    blob.write_bytes(image.layers[0][:4] + b"else" + image.layers[0][8:])
    assert "layer 1 of 1: its digest is" in check(folder)
    blob.unlink()
    assert "is missing" in check(folder)


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_a_bomb_of_zeros(check, tmp_path, pack):
    zeros = pack(bytes(16 << 20))
    one_file = pack(header("big.so", 16 << 30)) + zeros * 1024
    assert "inflates past the limit" in check(with_layer(one_file).save(tmp_path))
    assert "follows its last member" in check(with_layer(zeros * 1024).save(tmp_path))


def test_a_library_of_holes_in_a_squashfs(check, tmp_path):
    root = Image(python() | torch()).save(tmp_path, "root")
    os.truncate(root / SITE / "torch/lib/libtorch_cuda.so", 2 << 30)
    assert "inflates past the limit" in check(squash(root, tmp_path / "holes.sqsh"), code=3)


def test_a_bomb_of_members(check, tmp_path):
    many = zstandard.compress(header("a") * 10_000) * 300
    assert "limit of 1000000 members" in check(with_layer(many).save(tmp_path))


def test_a_bomb_of_folders(check, tmp_path):
    deep = b"".join(header(f"{number}/" + "a/" * 1500 + "x") for number in range(2000))
    assert "limit of 1000000 files" in check(with_layer(zstandard.compress(deep + bytes(1024))).save(tmp_path))


@pytest.mark.parametrize("packing", ["tar", "gzip"])
@pytest.mark.parametrize(
    "member", [{"../escaped": "x"}, {"opt/../../escaped": "x"}, {"hard": Link("../../etc/passwd", is_hard=True)}]
)
def test_a_member_that_climbs_out(check, tmp_path, member, packing):
    assert "leads out of the image" in check(Image(python() | torch() | member, packing=packing).save(tmp_path))


def test_a_manifest_that_names_a_file_outside(check, tmp_path):
    image = Image(python() | torch())
    (tmp_path / "outside.tar").write_bytes(image.tars[0])
    files = image.docker_files() | {"repositories": "{}"}
    inside = next(iter(files))
    unpack(layer(files | {"manifest.json": files["manifest.json"].replace(inside, "../outside.tar")}), tmp_path / "a")
    unpack(layer(files | {inside: Link(str(tmp_path / "outside.tar"))}), tmp_path / "b")
    assert "is missing" in check("a")
    assert "is missing" in check("b")


@pytest.mark.parametrize("form", ["oci-archive", "root", "squashfs.gzip"])
def test_no_link_leads_out(check, tmp_path, form):
    unpack(layer(torch(site="host")), tmp_path)
    for target in (str(tmp_path / "host"), "../" * 20 + str(tmp_path / "host"), "../../../../../host"):
        assert "torch" not in check(Image(python() | {SITE: Link(target)}).save(tmp_path, form), code=3)


@pytest.mark.parametrize("form", ["oci-archive", "root", "squashfs.gzip"])
def test_a_link_loop_leads_nowhere(check, tmp_path, form):
    loop = {SITE: Link("/a"), "a": Link("b"), "b": Link(f"/{SITE}")}
    assert "no package with GPU code" in check(Image(python() | loop).save(tmp_path, form), code=3)


def test_a_member_behind_a_link_loop(check, tmp_path):
    assert "in a circle" in check(Image({"a": Link("b"), "b": Link("a"), "a/file": ""}).save(tmp_path))


@pytest.mark.parametrize(("offset", "value"), [(12, 3), (32, 0xFFFF), (64, 1 << 50), (72, 5)])
def test_a_squashfs_whose_header_lies(check, tmp_path, offset, value):
    path = Image(python() | torch()).save(tmp_path, "squashfs.gzip")
    content = bytearray(path.read_bytes())
    struct.pack_into("<I" if offset < 32 else "<Q", content, offset, value)
    path.write_bytes(content)
    assert "truncated or corrupt" in check(path)


@pytest.mark.parametrize("name", ["absent.sif", "absent.tar", "empty.sqsh", "docker://UPPER/Case", "oci:absent"])
def test_what_is_no_image_is_named(check, tmp_path, name):
    (tmp_path / "empty.sqsh").touch()
    assert name in check(name)
