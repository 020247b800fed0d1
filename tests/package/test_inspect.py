"""`inspect` on local packages, and on files that are not what they should be."""

import io
import os
import struct
import zipfile

import pytest

from support.binaries import dll, fatbin, library, nvcc
from support.packages import conda_package, conda_record, tarred, torch_wheel, wheel, zipped
from support.program import causes

IMAGES = "sm_75 sm_80 sm_90"
DEMO = "demo-1.0-py3-none-any.whl"


def paths(report):
    return [found["path"] for found in report["libraries"]]


def test_a_wheel_shows_its_tags_requirements_and_code(envresolve, tmp_path):
    requires = ["sympy>=1.13", "opt-einsum; extra == 'opt'"]
    tag = "cp312-cp312-manylinux_2_28_x86_64"
    file = torch_wheel("2.7.1+cu126", "12.6", IMAGES, requires=requires, tag=tag, headers="Requires-Python: >=3.9\n")
    report = envresolve.json("inspect", file.save(tmp_path))
    expected = {"name": "torch", "version": "2.7.1", "variant": "cu126", "evidence": "inspected", "cuda": "12.6"}
    expected |= {"python_tags": ["cp312-cp312"], "platform_tag": "manylinux_2_28_x86_64", "requirements": requires}
    expected |= {"requires_python": ">=3.9", "baseline": IMAGES.split()}
    assert {key: report["packages"][0][key] for key in expected} == expected
    assert report["libraries"][0]["sass"] == {"sm_75": 2, "sm_80": 2, "sm_90": 2}
    assert "verdict" not in report
    assert "      2 x sm_75 sm_80 sm_90\n" in envresolve("inspect", file.name).stdout


@pytest.mark.parametrize(
    ("gpu", "code", "found"), [("A100", 0, []), ("V100", 1, ["arch-too-old"]), ("B200", 1, ["arch-too-new"])]
)
def test_a_target_brings_a_verdict(envresolve, tmp_path, gpu, code, found):
    file = torch_wheel("2.7.1", "12.6", IMAGES).save(tmp_path)
    assert causes(envresolve.json("inspect", file, "--gpu", gpu, "--driver", "580", code=code)) == found


def test_a_library_without_gpu_code_is_not_said_to_work(envresolve, tmp_path):
    (tmp_path / "plain.so").write_bytes(library())
    assert envresolve.json("inspect", "plain.so", "--gpu", "A100", code=3)["verdict"] == "unknown"


@pytest.mark.parametrize("extension", [".conda", ".tar.bz2"])
def test_a_conda_package_is_read(envresolve, tmp_path, extension):
    record = conda_record("pytorch", "2.5.1", "cuda126_py312h0_0", ["python >=3.12,<3.13.0a0", "__glibc >=2.28,<3"])
    file = conda_package(record, {"lib/é/libtorch_cuda.so": library(IMAGES)}, extension)
    report = envresolve.json("inspect", file.save(tmp_path))
    package = report["packages"][0]
    assert [package[key] for key in ("name", "variant", "glibc", "python_tags")] == [
        "pytorch",
        "cu126",
        "2.28",
        ["cp312-cp312"],
    ]
    assert (paths(report), package["baseline"]) == (["lib/é/libtorch_cuda.so"], IMAGES.split())


def test_a_windows_wheel_is_judged_for_windows(envresolve, tmp_path):
    file = wheel("demo", "1.0", {"demo/_C.pyd": dll(fatbin(IMAGES))}, tag="cp312-cp312-win_amd64").save(tmp_path)
    report = envresolve.json("inspect", file, "--gpu", "A100")
    assert (report["packages"][0]["platform"], report["verdict"]) == ("windows-x86_64", "native")


def test_an_unpacked_wheel_reads_as_the_wheel_does(envresolve, tmp_path):
    file = torch_wheel("2.7.1", "12.6", IMAGES, {"torch/lib/libc10.so.1": library()}).save(tmp_path)
    zipfile.ZipFile(file).extractall(tmp_path / "site")
    packed, unpacked = (envresolve.json("inspect", subject) for subject in (file, "site/"))
    assert packed["libraries"] == unpacked["libraries"]
    assert packed["packages"][0] == unpacked["packages"][0] | {"file": file.name}


def test_a_folder_of_links_shows_each_library_once(envresolve, tmp_path):
    folder = tmp_path / "view"
    folder.mkdir()
    (tmp_path / "stored").write_bytes(library("sm_80"))
    (folder / "libown.so.1").write_bytes(library("sm_90"))
    links = {"liba.so": "../stored", "liba.so.1": "../stored", "libown.so": "libown.so.1", "gone.so": "nowhere"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.so")
    assert paths(envresolve.json("inspect", folder)) == ["liba.so.1", "libown.so.1"]
    assert paths(envresolve.json("inspect", folder.as_uri())) == ["liba.so.1", "libown.so.1"]


def test_a_linker_script_is_passed_over_and_an_empty_library_draws_a_warning(envresolve, tmp_path):
    file = wheel("demo", "1.0", {"a.so": "INPUT(b.so)", "b.so": library("sm_80"), "c.so": ""}).save(tmp_path)
    assert paths(envresolve.json("inspect", file)) == ["b.so"]
    assert envresolve("inspect", file).stderr == "warning: c.so is passed over: it is empty\n"


def test_zip64_stored_members_backslashes_and_a_comment_change_nothing(envresolve, tmp_path, monkeypatch):
    plain = wheel("demo", "1.0", {"demo/a.so": library(IMAGES)}).save(tmp_path)
    expected = envresolve.json("inspect", plain)
    source = zipfile.ZipFile(io.BytesIO(plain.read_bytes()))
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    with zipfile.ZipFile(plain, "w") as archive:
        archive.comment = b"signed" * 100
        for name in source.namelist():
            with archive.open(name.replace("/", "\\"), "w", force_zip64=True) as member:
                member.write(source.read(name))
    assert b"PK\6\6" in plain.read_bytes()
    assert envresolve.json("inspect", plain) == expected


def changed(content, at, new):
    return content[:at] + new + content[at + len(new) :]


def good_wheel():
    return wheel("demo", "1.0", {"demo/a.so": library(IMAGES)}).content


def good_conda(extension):
    return conda_package(conda_record("demo", "1.0", "0"), {"a.so": library(IMAGES)}, extension).content


def with_broken_module():
    content = library(IMAGES, IMAGES)
    return changed(content, content.rindex(fatbin(IMAGES)), b"junk")


def with_shortened_directory():
    content = good_wheel()
    size = content.rindex(b"PK\1\2") - content.index(b"PK\1\2")
    return changed(content, len(content) - 10, struct.pack("<I", size))


FAULTS = [
    (DEMO, lambda: b"", "the file is empty"),
    (DEMO, lambda: good_wheel()[:-30], "the zip directory is missing"),
    (DEMO, lambda: changed(good_wheel(), 300, b"\xff" * 8), "demo/a.so: "),
    (DEMO, lambda: changed(good_wheel(), good_wheel().index(b"PK\1\2") + 16, b"1234"), "a.so: corrupt: its checksum"),
    (DEMO, with_shortened_directory, "it holds 3 of its 4 members"),
    (DEMO, lambda: b"\n<!DOCTYPE html><h1>403</h1>", "but a web page"),
    (DEMO, lambda: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    (DEMO, lambda: zipped({"notes.txt": "hello"}), "no wheel or conda package"),
    (DEMO, lambda: zipped({"a.so": "x"}, zipfile.ZIP_LZMA), "compression method 14"),
    (DEMO, lambda: zipped({"a.dist-info/METADATA": "Version: 1"}), "name is missing"),
    (DEMO, lambda: zipped({f"{n}.dist-info/METADATA": f"Name: {n}" for n in "ab"}), "more than one package"),
    (DEMO, lambda: wheel("demo", "1.0", {"demo/a.so": library(IMAGES)[:5000]}).content, "demo/a.so: truncated"),
    (DEMO, lambda: wheel("demo", "1.0", {"demo/a.so": with_broken_module()}).content, "a.so: the GPU code is"),
    ("demo-1.0.tar.gz", lambda: tarred({"demo-1.0/setup.py": ""}, "w:gz"), "no wheel or conda package"),
    ("demo.tar.bz2", lambda: good_conda(".tar.bz2")[:-200], "truncated or corrupt"),
    ("demo.tar.bz2", lambda: tarred({"info/index.json": "{"}, "w:bz2"), "info/index.json: not valid JSON"),
    ("demo.conda", lambda: changed(good_conda(".conda"), 400, bytes(64)), "pkg-demo-1.0-0.tar.zst: "),
    ("a.so", lambda: library(IMAGES)[:-1], "truncated or corrupt: the section table"),
    ("a.so", lambda: library(IMAGES)[:20], "truncated or corrupt: the ELF header"),
    ("a.so", with_broken_module, "bytes that start no module"),
    ("a.so", lambda: changed(library(IMAGES), 4, b"\1"), "32-bit"),
    ("a.so", lambda: bytes(4096), "starts with zeros"),
    ("a.a", lambda: b"!<arch>\n", "static library"),
    ("a.dll", lambda: dll(fatbin(IMAGES))[:1100], "truncated or corrupt"),
    ("a.dll", lambda: b"MZ" + bytes(200), "PE signature"),
    ("a.fatbin", lambda: fatbin(IMAGES)[:-1], "a module is cut short"),
    ("a.fatbin", lambda: fatbin(IMAGES) + fatbin(IMAGES)[:12], "cut short"),
    ("a.fatbin", lambda: changed(fatbin(IMAGES), 24, b"\xff" * 8), "does not fit its module"),
    ("a.cubin", lambda: nvcc("-cubin", "-arch=sm_61")[:-10], "the cubin is cut short"),
    ("a.ptx", lambda: b"hello", "not a wheel, conda package"),
]


@pytest.mark.parametrize(("name", "make", "fault"), FAULTS, ids=[fault for *_, fault in FAULTS])
def test_a_bad_file_is_refused_with_its_name_and_its_fault(envresolve, tmp_path, name, make, fault):
    (tmp_path / name).write_bytes(make())
    done = envresolve("inspect", name, "--gpu", "A100", code=2)
    assert done.stderr.startswith(f"envresolve: {name}: ")
    assert fault in done.stderr
    assert done.stdout == ""


def test_a_missing_file_and_a_pipe_are_refused(envresolve, tmp_path):
    os.mkfifo(tmp_path / "pipe.whl")
    assert "pipe.whl: not a regular file" in envresolve("inspect", "pipe.whl", code=2).stderr
    assert "gone.whl: cannot open: No such file" in envresolve.json("inspect", "gone.whl", code=2)["error"]
