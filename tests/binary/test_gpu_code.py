"""What `inspect` reads from libraries and bare GPU code, against the real nvcc, cuobjdump and driver."""

import csv
import re
import shutil
import struct
import subprocess
from collections import Counter

import pytest

from support.binaries import dll, fatbin, gencode, library, nvcc, nvcc_library, tool
from support.packages import wheel
from support.program import SAMPLES

TRUTH = SAMPLES / "driver-truth"
STRINGS = "#include <string>\nstd::string longer(const std::string& text) { return text + std::getenv(text.c_str()); }"


def read(envresolve, content, name="code.so"):
    """The library as the file reader sees it, which must also be how the stream reader sees it inside a wheel."""
    (envresolve.folder / name).write_bytes(content)
    packed = wheel("demo", "1.0", {name: content}).save(envresolve.folder)
    from_file, from_stream = envresolve.json("inspect", name, packed, "--modules")["libraries"]
    assert from_stream == from_file | {"package": "demo"}
    return from_file


def listed_by_cuobjdump(path):
    if not shutil.which("cuobjdump"):
        pytest.skip("needs cuobjdump; run the tests with ./dev test")
    listing = subprocess.run(["cuobjdump", "-lelf", "-lptx", path], capture_output=True, text=True, check=True).stdout
    found = re.findall(r"\.sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE)
    return Counter(("sm_" if kind == "cubin" else "compute_") + number for number, kind in found)


@pytest.mark.parametrize(
    "row", list(csv.DictReader((TRUTH / "h100-driver-580.tsv").open(), delimiter="\t")), ids=lambda row: row["file"]
)
def test_a_fatbin_gets_the_verdict_of_the_real_driver(envresolve, row):
    target = ("--gpu", "H100", "--driver", "580.178.04")
    report = envresolve.json("inspect", TRUTH / row["file"], *target, code=int(row["verdict"] == "fails"))
    assert report["verdict"] == row["verdict"]
    assert (row["code"] == "222") == any(
        f["cause"] == "ptx-too-new" for f in report["findings"] if f["severity"] == "error"
    )


@pytest.mark.parametrize(
    ("targets", "options", "compression"),
    [
        ("sm_50 sm_90a sm_100f compute_120", ["--no-compress"], set()),
        ("sm_80 compute_80", ["-Xfatbin=-compress-all", "--compress-mode=speed"], {"lz4"}),
        ("sm_80 compute_80", ["-Xfatbin=-compress-all", "--compress-mode=size"], {"zstd"}),
    ],
)
def test_a_library_from_nvcc_is_read_as_cuobjdump_reads_it(envresolve, targets, options, compression):
    found = read(envresolve, nvcc_library(targets, *options))
    images = found["sass"] | found["ptx"]
    assert set(images) == set(targets.split())
    # cuobjdump's listing leaves out the f of a family target.
    assert {name.rstrip("f"): count for name, count in images.items()} == listed_by_cuobjdump(
        envresolve.folder / "code.so"
    )
    assert {kind for shape in found["shapes"] for kind in shape.get("compression", {}).values()} == compression
    assert {isa for shape in found["shapes"] for isa in shape.get("ptx_isa", {}).values()} == {"8.8"}
    assert found["cuda"] == "12.9"


def test_relocatable_copies_are_not_counted(envresolve):
    content = nvcc("-shared", "-Xcompiler=-fPIC", "-rdc=true", *gencode("sm_80 compute_80"))
    assert b"__nv_relfatbin" in content
    found = read(envresolve, content)
    assert found["sass"] | found["ptx"] == listed_by_cuobjdump(envresolve.folder / "code.so") == {"sm_80": 1}


@pytest.mark.parametrize("target", ["sm_61", "sm_90a", "sm_100f", "sm_120a"])
def test_a_cubin_names_its_target(envresolve, target):
    found = read(envresolve, nvcc("-cubin", f"-arch={target}"), "kernel.cubin")
    assert (found["format"], found["sass"], found["cuda"]) == ("cubin", {target: 1}, "12.9")


def test_ptx_names_its_target_and_isa_however_it_was_saved(envresolve):
    text = nvcc("-ptx", "-arch=compute_90a")
    for content in (text, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")):
        found = read(envresolve, content, "kernel.ptx")
        assert found["shapes"] == [{"modules": 1, "images": ["compute_90a"], "ptx_isa": {"compute_90a": "8.8"}}]


def test_text_that_only_starts_like_ptx_is_no_code(envresolve):
    start = b"\n.version 8.4\n.target sm_90"
    (envresolve.folder / "notes.ptx").write_bytes(b"//".ljust(64 - len(start)) + start + b"_and_more\n")
    assert "notes.ptx" in envresolve("inspect", "notes.ptx", code=2).stderr


def test_a_bare_fatbin_is_read(envresolve):
    found = read(envresolve, nvcc("-fatbin", *gencode("sm_75 compute_75")), "kernel.fatbin")
    assert (found["format"], found["sass"], found["ptx"]) == ("fatbin", {"sm_75": 1}, {"compute_75": 1})


def test_a_dll_is_read_with_its_imports(envresolve):
    found = read(envresolve, dll(fatbin("sm_75 sm_86") * 2, ["KERNEL32.dll", "cudart64_12.dll"]), "Code.DLL")
    assert (found["format"], found["machine"], found["sass"]) == ("pe", "x86_64", {"sm_75": 2, "sm_86": 2})
    assert found["needed"] == ["KERNEL32.dll", "cudart64_12.dll"]


def test_modules_are_grouped_by_their_images(envresolve):
    found = read(envresolve, library("sm_80 sm_90", "sm_90a", "sm_90 sm_80:zstd", "sm_80 sm_90"))
    assert found["sass"] == {"sm_80": 3, "sm_90": 3, "sm_90a": 1}
    assert [(shape["modules"], shape["images"]) for shape in found["shapes"]] == [
        (3, ["sm_80", "sm_90"]),
        (1, ["sm_90a"]),
    ]


@pytest.mark.parametrize("abi", [0, 1])
def test_the_cxx_abi_and_the_floors_are_those_that_readelf_shows(envresolve, abi):
    found = read(envresolve, library("sm_80", source=STRINGS, options=[f"-D_GLIBCXX_USE_CXX11_ABI={abi}"]))
    shown = subprocess.check_output([tool("readelf"), "-dV", envresolve.folder / "code.so"], text=True)
    assert found["cxx11_abi"] is bool(abi)
    assert found["needed"] == re.findall(r"Shared library: \[(.*)\]", shown)
    for name in ("glibc", "glibcxx"):
        versions = re.findall(rf"Name: {name.upper()}_([\d.]+)", shown)
        assert found[name] == max(versions, key=lambda text: [*map(int, text.split("."))])


def test_tables_that_patchelf_moved_are_found_in_a_stream(envresolve, tmp_path):
    path = tmp_path / "patched.so"
    path.write_bytes(library("sm_80", "sm_90", source=STRINGS, rodata=bytes(20 << 20)))
    for change in (["--set-rpath", "$ORIGIN/" + "x" * 5000], ["--add-needed", "libcudart-1a2b.so.12"]):
        subprocess.run([tool("patchelf"), *change, path], check=True)
    found = read(envresolve, path.read_bytes())
    assert found["needed"][0] == "libcudart-1a2b.so.12"
    assert (found["sass"], found["cxx11_abi"]) == ({"sm_80": 1, "sm_90": 1}, True)


def test_a_fatbin_in_ordinary_data_is_not_counted(envresolve):
    assert read(envresolve, library("sm_80", rodata=fatbin("sm_52")))["sass"] == {"sm_80": 1}


def test_data_that_looks_like_a_long_module_does_not_hide_the_real_ones(envresolve):
    decoy = fatbin("sm_52", bytes(1 << 20))[:80]
    assert read(envresolve, library("sm_80", "sm_80", rodata=decoy))["sass"] == {"sm_80": 2}


def test_a_library_without_a_section_table_still_shows_its_code(envresolve):
    content = bytearray(library("sm_80", "sm_90"))
    struct.pack_into("<Q", content, 40, 0)
    struct.pack_into("<HH", content, 60, 0, 0)
    assert read(envresolve, bytes(content))["sass"] == {"sm_80": 1, "sm_90": 1}


def test_nothing_that_is_inspected_is_run(envresolve, tmp_path):
    source = '#include <cstdio>\n__attribute__((constructor)) void mark() { std::fopen("ran", "w"); }'
    assert read(envresolve, library("sm_80", source=source))["modules"] == 1
    assert not (tmp_path / "ran").exists()
