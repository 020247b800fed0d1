"""The same files give the same answer in every form of image, and layers follow the OCI specification."""

import gzip
import json
import os
import struct
import time

import pytest
import zstandard

from support.binaries import library, nvcc_library
from support.environments import linked_to, named_library
from support.images import (
    FOLDER,
    FORMS,
    LAYERED_FORMS,
    SITE,
    Image,
    Link,
    index_of,
    installed,
    layer,
    python,
    told,
    torch,
    unpack,
)
from support.packages import wheel
from support.program import causes, chosen

A100 = ("--gpu", "A100", "--driver", "580")
H100 = ("--gpu", "H100", "--driver", "580")


def varied_packages(folder):
    """Each has a fault that only a different part of its files tells."""
    gone = ("libgone.so.1", named_library("libgone.so.1"))
    opener = '#include <dlfcn.h>\nvoid* f() { return dlopen("libcudart.so.12", RTLD_NOW); }'
    return installed(
        wheel(
            "real",
            "1.0",
            {"real/_C.so": nvcc_library("sm_75 compute_75", "-Xcompiler=-static-libstdc++,-static-libgcc")},
        ),
        wheel("linked", "1.0", {"linked/_C.so": library("sm_80 sm_90", options=linked_to(folder, gone=gone))}),
        wheel("opener", "1.0", {"opener/_C.so": library("sm_80 sm_90", source=opener, options=["-ldl"])}),
        wheel("packed", "1.0", {"packed/_C.so": library(rodata=b"\0" * 8), "packed/big.bin": os.urandom(300_000)}),
        wheel("cut", "1.0", {"cut/_C.so": library("sm_90")[:5000]}),
    )


@pytest.mark.parametrize("form", [pytest.param(form, marks=pytest.mark.sanitize) for form in FORMS])
def test_every_form_agrees_with_the_environment_itself(envresolve, tmp_path, form):
    files = python() | torch() | varied_packages(tmp_path / "libraries")
    unpack(layer(files), tmp_path / "plain")
    outside = envresolve.json("check", tmp_path / "plain/opt/env", *H100, code=1)
    expected = json.loads(json.dumps(told(outside)).replace(str(tmp_path / "plain"), ""))
    assert {"arch-too-new", "library-missing"} <= set(causes(outside))

    image = Image(files).save(tmp_path, form)
    for _ in ("read", "from the cache"):
        report = envresolve.json("check", image, *H100, code=1)
        assert list(told(report)) == expected
        assert (report["image"], report["environment"]) == (str(image), "/opt/env")


@pytest.mark.parametrize("packing", ["tar", "gzip", "zstd"])
@pytest.mark.parametrize("form", LAYERED_FORMS)
def test_a_later_layer_replaces_a_package(envresolve, tmp_path, form, packing):
    newer = {f"{SITE}/.wh.torch-2.7.1+cu126.dist-info": ""} | torch("sm_90", "2.8.0+cu126")
    image = Image(python() | torch(), newer, packing=packing).save(tmp_path, form)
    assert chosen(envresolve.json("check", image, *H100)) == {"torch": "2.8.0 cu126"}


@pytest.mark.parametrize(
    "hiding",
    [
        {f"{SITE}/.wh.torch": "", f"{SITE}/.wh.torch-2.7.1+cu126.dist-info": ""},
        {f"{SITE}/.wh..wh..opq": ""},
        {"opt/env/.wh.lib": "", SITE: FOLDER},
        {SITE: "now a file"},
        {SITE: Link("/nowhere")},
    ],
)
def test_what_a_later_layer_hides_is_gone(envresolve, tmp_path, hiding):
    image = Image(python() | torch(), hiding).save(tmp_path)
    assert envresolve.json("check", image, *A100, code=3)["packages"] == []


def test_an_opaque_whiteout_spares_its_own_layer_wherever_it_stands(envresolve, tmp_path):
    image = Image(python() | torch(), torch("sm_90", "2.8.0+cu126") | {f"{SITE}/.wh..wh..opq": ""}).save(tmp_path)
    assert chosen(envresolve.json("check", image, *H100)) == {"torch": "2.8.0 cu126"}


def test_a_folder_that_replaces_a_link_leaves_the_links_target_alone(envresolve, tmp_path):
    lower = python() | torch() | {"other": Link(f"/{SITE}")}
    envresolve("check", Image(lower, {"other": FOLDER, "other/.wh..wh..opq": ""}).save(tmp_path), *A100)


def test_hard_links_and_members_behind_links_are_placed(envresolve, tmp_path):
    files = torch(site="alias")
    main = "alias/torch/lib/libtorch_cuda.so"
    lower = python() | {SITE: FOLDER, "alias": Link(f"../../{SITE}"), "cache/blob": files[main]}
    image = Image(lower, files | {main: Link("./cache/blob", is_hard=True)}, {"cache/.wh.blob": ""}).save(tmp_path)
    assert causes(envresolve.json("check", image, *H100, code=1)) == ["arch-too-new"]


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_a_layer_may_be_compressed_in_several_parts(envresolve, tmp_path, pack):
    image = Image(python() | torch())
    image.layers = [b"".join(pack(image.tars[0][at : at + 3000]) for at in range(0, len(image.tars[0]), 3000))]
    assert chosen(envresolve.json("check", image.save(tmp_path), *A100)) == {"torch": "2.7.1 cu126"}


def test_section_names_are_found_far_before_the_section_table(envresolve, tmp_path):
    """lld puts the static symbols' names between them."""
    whole = library("sm_90", rodata=bytes(200_000))
    [table] = struct.unpack_from("<Q", whole, 40)
    filler = bytes(60 << 20)
    moved = whole[:40] + struct.pack("<Q", table + len(filler)) + whole[48:table] + filler + whole[table:]
    image = Image(python() | installed(wheel("far", "1.0", {"far/_C.so": moved})), packing="zstd")
    assert list(chosen(envresolve.json("check", image.save(tmp_path), *H100))) == ["far"]


def test_one_of_several_images_is_named_by_its_tag(envresolve, tmp_path):
    old, new = (Image(python() | torch(code)).docker_files(f"app:{code}") for code in ("sm_80", "sm_90"))
    both = json.dumps(json.loads(old["manifest.json"]) + json.loads(new["manifest.json"]))
    (tmp_path / "both.tar").write_bytes(layer(old | new | {"manifest.json": both}))
    assert "app:sm_80, app:sm_90" in envresolve("check", "both.tar", *H100, code=2).stderr
    envresolve("check", "docker-archive:both.tar:app:sm_90", *H100)
    envresolve("check", "docker-archive:both.tar:sm_80", *H100, code=1)
    assert "no image 'other'" in envresolve("check", "docker-archive:both.tar:other", *H100, code=2).stderr


def test_of_an_index_the_targets_processor_is_taken(envresolve, tmp_path):
    arm, intel = Image(python(), architecture="arm64"), Image(python() | torch())
    unpack(layer(arm.oci_files() | intel.oci_files() | {"index.json": index_of(arm, intel)}), tmp_path / "layout")
    assert chosen(envresolve.json("check", "oci:layout", *A100)) == {"torch": "2.7.1 cu126"}
    assert envresolve.json("check", "layout", "--gpu", "GH200", code=3)["packages"] == []


def test_a_changed_root_is_read_again(envresolve, tmp_path):
    root = Image(python() | torch()).save(tmp_path, "root")
    time.sleep(0.05)
    envresolve("check", root, *H100, code=1)
    assert "has not changed" in envresolve("check", root, *H100, "--verbose", code=1).stderr
    unpack(layer(torch("sm_90")), root)
    envresolve("check", root, *H100)


@pytest.mark.parametrize("form", ["oci-archive", "docker-archive.gzip"])
def test_a_damaged_or_unwritable_cache_changes_nothing(envresolve, tmp_path, form):
    image = Image(python() | torch()).save(tmp_path, form)
    first = envresolve.json("check", image, *H100, code=1)
    kept = list((envresolve.home / ".cache/envresolve/layers").iterdir())
    assert kept
    for file in kept:
        file.write_bytes(file.read_bytes()[:-50] + bytes(50))
    assert envresolve.json("check", image, *H100, code=1) == first
    assert envresolve.json("check", image, *H100, code=1, env={"XDG_CACHE_HOME": "/proc/none"}) == first


@pytest.mark.parametrize("form", ["docker-archive.gzip", "oci-layout", "squashfs.gzip", "root"])
def test_inspect_shows_an_images_gpu_code(envresolve, tmp_path, form):
    report = envresolve.json("inspect", Image(python() | torch()).save(tmp_path, form), *H100, code=1)
    [found] = report["libraries"]
    assert (found["path"], found["sass"]) == (f"/{SITE}/torch/lib/libtorch_cuda.so", {"sm_70": 2, "sm_80": 2})


def test_inspect_takes_an_unpacked_package_for_a_folder(envresolve, tmp_path):
    unpack(layer({"usr/lib/libplain.so": library()}), tmp_path / "deb")
    assert [found["path"] for found in envresolve.json("inspect", "deb")["libraries"]] == ["usr/lib/libplain.so"]


def test_what_needs_a_running_environment_is_refused(envresolve, tmp_path):
    image = Image(python() | torch()).save(tmp_path)
    assert "verify --image" in envresolve("check", image, "--smoke", code=2).stderr
    assert "prints the lines" in envresolve("fix", image, code=2).stderr
