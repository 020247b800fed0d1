"""What `inspect` reads of AMD's GPU code, against the real compiler's files and the real HIP runtime's answers."""

import csv
import struct
from collections import defaultdict

import pytest

from support.amd import TRUTH, bundle, ccob, code_object, hip_library, kpack, packed_library
from support.binaries import library
from support.packages import conda_package, conda_record, wheel

FILES = sorted(path.name for path in TRUTH.iterdir() if path.suffix in (".hipfb", ".hsaco", ".so"))


def read(envresolve, content, name="code.so"):
    """The library as the file reader sees it, which must also be how the stream reader sees it inside a wheel."""
    (envresolve.folder / name).write_bytes(content)
    packed = wheel("demo", "1.0", {name: content}).save(envresolve.folder)
    from_file, from_stream = envresolve.json("inspect", name, packed)["libraries"]
    assert from_stream == from_file | {"package": "demo"}
    return from_file


@pytest.mark.parametrize("name", FILES)
def test_the_verdict_is_what_the_runtime_does(envresolve, name):
    kernels = defaultdict(list)
    for row in csv.DictReader((TRUTH / "truth.tsv").read_text().splitlines(), delimiter="\t"):
        if row["file"] == name:
            kernels[row["device"]].append(row["chosen"] if row["loads"] == "yes" else None)
    assert kernels
    read(envresolve, (TRUTH / name).read_bytes(), name)
    for gpu, chosen in kernels.items():
        if all(chosen):
            expected = "jit" if any("spirv" in target for target in chosen) else "native"
        else:
            expected = "partial" if any(chosen) else "fails"
        assert envresolve.json("inspect", name, "--gpu", gpu, code=None)["verdict"] == expected, gpu


@pytest.mark.parametrize(
    ("name", "version", "targets"),
    [("ccob1_zlib", 1, "90a 942 1100"), ("ccob2", 2, "90a 942 1030 1100"), ("ccob3", 3, "90a 942 1030 1100")],
)
def test_a_compressed_bundle_tells_the_targets_that_the_bundler_lists(envresolve, name, version, targets):
    found = read(envresolve, (TRUTH / f"{name}.hipfb").read_bytes(), "packed.hipfb")
    listed = ["gfx" + number for number in targets.split()]
    assert found["bundles"] == [{"count": 1, "targets": listed, "code_object_version": 5, "ccob_version": version}]


@pytest.mark.parametrize("alignment", [4096, 8, 1])
def test_bundles_of_every_form_are_found_wherever_the_linker_put_them(envresolve, alignment):
    forms = [bundle("gfx1100 gfx90a"), *(ccob(bundle("gfx90a"), version) for version in (1, 2, 3))]
    found = read(envresolve, hip_library(*forms, alignment=alignment))
    assert list(found["gfx"].items()) == [("gfx90a", 4), ("gfx1100", 1)]


def test_one_library_can_hold_code_for_both_makers(envresolve):
    found = read(envresolve, hip_library("gfx942", modules=["sm_90"]))
    assert (found["sass"], found["gfx"]) == ({"sm_90": 1}, {"gfx942": 1})
    assert envresolve.json("inspect", "code.so", "--gpu", "H100", "--gpu", "MI300X")["verdict"] == "native"


def test_a_conda_package_is_read_in_one_pass(envresolve):
    record = conda_record("demo", "1.0", "h0_0")
    package = conda_package(record, {"lib/libdemo.so": hip_library("gfx942", ccob(bundle("gfx942")))})
    [found] = envresolve.json("inspect", package.save(envresolve.folder))["libraries"]
    assert found["gfx"] == {"gfx942": 2}


def test_a_bundle_among_the_data_is_not_taken_for_code(envresolve):
    data = b"".join(piece.ljust(4104, b"\1") for piece in [bundle("gfx942")[:40]] * 520)
    found = read(envresolve, library("sm_90", rodata=data))
    assert (found["sass"], "gfx" in found) == ({"sm_90": 1}, False)


def test_a_kpack_archive_names_its_targets_and_libraries(envresolve):
    archive = read(envresolve, kpack("lib/libdemo.so", "gfx1151 gfx1150"), "demo.kpack")
    assert (archive["gfx"], archive["kpack_names"]) == ({"gfx1150": 2, "gfx1151": 2}, ["lib/libdemo.so"])
    assert read(envresolve, packed_library("lib/libdemo.so"))["kpack_names"] == ["lib/libdemo.so"]


def patched(content, offset, number):
    return content[:offset] + struct.pack("<Q", number) + content[offset + 8 :]


GOOD = bundle("gfx90a gfx1100")
DAMAGED = {
    "header is cut short": GOOD[:60],
    "holds no code object": GOOD[:-1],
    "claims 1099511627776 entries": patched(GOOD, 24, 1 << 40),
    "impossible size": patched(GOOD, 32, (1 << 64) - 8),
    "inside the bundle's header": patched(GOOD, 32, 0),
    "is empty": patched(GOOD, 40, 0),
    "a bundle is cut short": patched(GOOD, 40, 1 << 30),
    "holds code for gfx908": GOOD.replace(code_object("gfx90a"), code_object("gfx908")),
    "not an AMD target": GOOD.replace(b"gfx1100", b"gfx11\n0"),
    "start no bundle": GOOD + b"\0\0more",
    "compressed bundle is cut short": ccob(GOOD, 1)[:-10],
    "another size": patched(ccob(GOOD), 16, 1 << 40),
    "does not fit its bundle": ccob(patched(GOOD, 40, 1 << 30)),
    "data is damaged": ccob(GOOD)[:32] + bytes(len(ccob(GOOD)) - 32),
    "unpack to more than the limit": b"CCOB\1\0\0\0\xff\xff\xff\xff" + ccob(GOOD, 1)[12:],
    "not valid MessagePack": kpack("a", "gfx942")[:-3],
    "archive of version 7": b"KPAK\7" + kpack("a", "gfx942")[5:],
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_truncated_or_lying_file_is_refused(envresolve, cause):
    (envresolve.folder / "code.hipfb").write_bytes(DAMAGED[cause])
    packed = wheel("demo", "1.0", {"code.hipfb": DAMAGED[cause]}).save(envresolve.folder)
    for subject in ("code.hipfb", packed):
        assert cause in envresolve("inspect", subject, "--gpu", "gfx90a", code=2).stderr


@pytest.mark.parametrize("name", ["multi.hipfb", "ccob3.hipfb", "bare_gfx1100.hsaco", "lib_plain.so"])
def test_a_real_file_without_its_end_is_refused(envresolve, name):
    (envresolve.folder / name).write_bytes((TRUTH / name).read_bytes()[:-20])
    assert name in envresolve("inspect", name, code=2).stderr
