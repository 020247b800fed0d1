"""Input past the limits of docs/limits.md is refused under a cap on memory and on processor time."""

import bz2
import itertools
import re
import resource
import struct
import tarfile
import zipfile
import zlib

import pytest
import zstandard

from support.binaries import fatbin, library
from support.packages import File, conda_package, conda_record, wheel, zipped

MEBIBYTE = bytes(1 << 20)
HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b\u202e\r"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refusal(envresolve, *arguments):
    return envresolve(*arguments, code=2, preexec_fn=capped).stderr


def zip_bomb(mebibytes, claimed):
    """One library of zeros, whose size the archive gives as `claimed`."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(MEBIBYTE) + packer.flush(zlib.Z_FULL_FLUSH)
    content = bytearray(zipped({"a.so": block * mebibytes + packer.flush()}, zipfile.ZIP_STORED))
    for method_at in (8, content.rindex(b"PK\1\2") + 10):
        struct.pack_into("<H", content, method_at, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", content, method_at + 14, claimed)
    return bytes(content)


def tar_bomb(compress, gibibytes):
    member = tarfile.TarInfo("lib/a.so")
    member.size = gibibytes << 30
    return compress(member.tobuf(tarfile.GNU_FORMAT)) + compress(MEBIBYTE * 4) * (gibibytes << 8)


def many_shapes():
    return b"".join(fatbin(f"sm_{a} sm_{b}", b"") for a, b in itertools.combinations(range(10, 80), 2))


ARCHIVES = {
    "zip": (lambda: zip_bomb(4000, 4000 << 20), "past the limit of 200 times its size"),
    "zip that lies": (lambda: zip_bomb(4000, 1000), "inflates to more than the archive says"),
    "bzip2": (lambda: tar_bomb(bz2.compress, 4), "past the limit of 200 times its size"),
    "bzip2 of 100 GiB": (lambda: tar_bomb(bz2.compress, 100), "past the limit of 64.0 GiB"),
    "conda": (lambda: zipped({"pkg-a.tar.zst": tar_bomb(zstandard.compress, 4)}), "past the limit of 200 times"),
    "conda parts": (lambda: zipped({f"pkg-{n}.tar.zst": "" for n in range(9)}), "more than the two parts"),
    "metadata": (lambda: zipped({"a.dist-info/METADATA": MEBIBYTE * 17}), "larger than the limit of 16.0 MiB"),
    "headers": (lambda: zipped({"a.dist-info/METADATA": "a\n" * 8_000_000}), "limit of 100000 headers"),
    "modules": (lambda: fatbin("sm_80", b"") * 200_001, "limit of 200000 GPU modules"),
    "shapes": (many_shapes, "limit of 2000 distinct sets"),
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_a_bomb_is_refused(envresolve, tmp_path, kind):
    make, message = ARCHIVES[kind]
    assert message in refusal(envresolve, "inspect", File("bomb.bin", make()).save(tmp_path))


def test_a_bomb_is_refused_from_a_server_without_ranges(envresolve, index):
    index.ranges = False
    path = index.add(File("bomb-1.whl", zip_bomb(4000, 4000 << 20)))
    assert "past the limit of 200 times its size" in refusal(envresolve, "inspect", index.root + path)


def test_a_page_that_inflates_without_end_is_refused(envresolve, index):
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(MEBIBYTE) + packer.flush(zlib.Z_FULL_FLUSH)
    index.content["/simple/demo/"] = start + (packer.compress(MEBIBYTE) + packer.flush(zlib.Z_FULL_FLUSH)) * 4000
    handler = index.server.RequestHandlerClass
    send = handler.send_content
    handler.send_content = lambda self, path, content, *_: send(self, path, content, {"Content-Encoding": "gzip"}, None)
    assert "larger than the limit" in refusal(envresolve, "inspect", "demo", "--index-url", index.url)


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
DOCUMENTS = {
    "aliases.yml": (ALIASES + "dependencies: *a12", "the YAML expands past the limit"),
    "keys.yml": (f"a: &a {'x' * 500_000}\ndependencies:\n" + "- {*a : 1}\n" * 9000, "the YAML expands past the limit"),
    "cycle.yml": ("dependencies: &a [*a]", "nested more than 100 deep"),
    "deep.yml": ("dependencies: " + "[" * 100_000, "not valid YAML"),
    "large.yml": ("dependencies:\n" + "- a\n" * 300_000, "larger than the limit of 1.0 MiB"),
    "dotted.toml": ("a." * 400_000 + "a = 1", "nested more than 100 deep"),
    "deep.toml": ("a = " + "[" * 100_000, "not valid TOML"),
    "self.txt": ("torch\n-r self.txt", "self.txt includes itself"),
    "long.txt": ("numpy\n" * 20_001, "limit of 20000 requirements"),
    "marker.txt": ("torch; " + "(" * 100_000, "nested more than 50 deep"),
    "device.txt": ("-r /dev/zero", "larger than the limit of 16.0 MiB"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_requirements_file_past_a_limit_is_refused(envresolve, tmp_path, name):
    text, message = DOCUMENTS[name]
    (tmp_path / name).write_text(text)
    assert message in refusal(envresolve, "suggest", "-r", name, "--gpu", "A100", "--offline")


@pytest.mark.parametrize(("files", "copies", "message"), [(30, 1, "more than 20 deep"), (15, 2, "1000 includes")])
def test_includes_are_limited_in_depth_and_number(envresolve, tmp_path, files, copies, message):
    for number in range(files):
        (tmp_path / f"{number}.txt").write_text(f"-r {number + 1}.txt\n" * copies)
    (tmp_path / f"{files}.txt").write_text("torch")
    assert message in refusal(envresolve, "suggest", "-r", "0.txt", "--gpu", "A100", "--offline")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 1_000_000, "nested more than 100 deep"),
        ('/* " */' + "[" * 1_000_000, "nested more than 100 deep"),
        ("{" + "".join(f'"{n}": 0,' for n in range(300_000)), "limit of 20000 keys"),
    ],
    ids=["deep", "deep after a comment", "wide"],
)
def test_json_past_a_limit_is_refused(envresolve, tmp_path, text, message):
    (tmp_path / "host.json").write_text(text)
    assert message in refusal(envresolve, "suggest", "--host", "host.json", "--offline")


def test_a_loop_of_links_ends(envresolve, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "a.so").write_bytes(library("sm_80"))
    (folder / "again").symlink_to(folder)
    (folder / "loop.so").symlink_to("loop.so")
    assert [found["path"] for found in envresolve.json("inspect", folder, preexec_fn=capped)["libraries"]] == ["a.so"]
    (tmp_path / "includes.txt").write_text("-r site/loop.so")
    for arguments in (["inspect"], ["suggest", "-r"]):
        assert "loop.so: cannot open: Too many levels" in refusal(envresolve, *arguments, "site/loop.so")
    assert "line 1: site/loop.so: cannot open: Too many" in refusal(envresolve, "suggest", "-r", "includes.txt")


def assert_harmless(envresolve, *arguments, code):
    for flags in (["--verbose"], ["--json"]):
        child = envresolve.start(*arguments, *flags, stdout=-1, stderr=-2)
        shown = child.communicate()[0].decode()
        assert child.returncode == code, shown
        assert "title" in shown
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^Forged", shown, re.MULTILINE)


def test_control_characters_from_an_archive_are_escaped(envresolve, tmp_path):
    name = f"{HOSTILE}\nForged.so"
    needy = library("sm_80", source="#include <cstdio>\nint f() { return std::getchar(); }")
    files = {name: needy.replace(b"libc.so.6", b"\x1b\nForged.")}
    record = conda_record(name, "1.0", name, [name])
    packages = [wheel("demo", "1.0", files, requires=[HOSTILE]), File("a.conda", conda_package(record, files).content)]
    for file in packages:
        assert_harmless(envresolve, "inspect", file.save(tmp_path), "--gpu", "V100", code=1)
    assert_harmless(envresolve, "inspect", wheel("demo", "1.0", {name: needy[:999]}).save(tmp_path), code=2)


def test_control_characters_from_an_index_are_escaped(envresolve, index):
    index.add(wheel("demo", "1.0"))
    index.projects["/simple/demo/"][0]["url"] = f"/{HOSTILE}\nForged"
    index.as_json = True
    assert_harmless(envresolve, "inspect", "demo", "--index-url", index.url, code=2)
