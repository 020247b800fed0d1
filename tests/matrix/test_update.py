import json
import shutil

import pytest

from support.binaries import library
from support.packages import torch_wheel, wheel
from support.program import ROOT, SAMPLES, chosen

V100 = ("--gpu", "V100", "--driver", "580", "--python", "3.12", "--offline")


def kernels(version, images="sm_70 sm_80", **options):
    return wheel("kernels", version, {"kernels/_C.so": library(images)}, **options)


@pytest.fixture
def layer(envresolve):
    return envresolve.home / ".local/share/envresolve/matrix"


@pytest.mark.parametrize("as_json", [False, True])
def test_yanked_files_and_requires_python_are_heeded(envresolve, index, as_json):
    index.as_json = as_json
    index.add(kernels("1.0"))
    index.add(kernels("2.0"), requires_python=">=3.13")
    index.add(kernels("3.0"), yanked=True)
    index.add(kernels("4.0rc1"))
    envresolve("matrix", "update", "kernels", "--index-url", index.url)
    assert chosen(envresolve.json("suggest", "kernels", *V100)) == {"kernels": "1.0"}


def test_one_wheel_is_read_for_all_pythons_and_never_again(envresolve, index):
    paths = [index.add(kernels("1.0", tag=f"cp{n}-cp{n}-manylinux_2_17_x86_64")) for n in (311, 312)]
    report = envresolve.json("matrix", "update", "kernels", "--index-url", index.url)
    assert report["packages"][0]["python_tags"] == ["cp311-cp311", "cp312-cp312"]
    assert [bool(index.sent[path]) for path in paths] == [True, False]
    shutil.rmtree(envresolve.home / ".cache")
    index.requests.clear()
    assert envresolve.json("matrix", "update", "kernels", "--index-url", index.url)["packages"] == []
    assert [request.path for request in index.requests] == ["/simple/kernels/"]


def test_a_failed_update_keeps_what_it_got_and_the_next_finishes(envresolve, index):
    index.add(kernels("1.0"))
    index.faults[index.add(kernels("2.0"))] = [403]
    assert chosen(envresolve.json("matrix", "update", "kernels", "--index-url", index.url, code=3)) == {
        "kernels": "1.0"
    }
    assert chosen(envresolve.json("matrix", "update", "kernels", "--index-url", index.url)) == {"kernels": "2.0"}


def test_a_folder_of_links_is_an_index_too(envresolve):
    kernels("1.0").save(envresolve.folder / "wheels")
    envresolve("matrix", "update", "kernels", "--find-links", "wheels")
    assert f"--find-links file://{envresolve.folder}/wheels" in envresolve.json("suggest", "kernels", *V100)["command"]


def test_an_added_file_replaces_the_declared_row_and_the_difference_is_told(envresolve):
    file = torch_wheel("2.14.1+cu126", "12.6", "sm_80 sm_90").save(envresolve.folder)
    assert "the code was declared as sm_50" in envresolve("matrix", "add", file).stderr
    assert chosen(envresolve.json("suggest", "torch", *V100)) == {"torch": "2.14.0 cu126"}


def test_an_export_serves_as_a_site_layer(envresolve, layer):
    envresolve("matrix", "add", kernels("1.0").save(envresolve.folder))
    envresolve("matrix", "export", "site/matrix")
    shutil.rmtree(layer)
    assert chosen(envresolve.json("suggest", "kernels", *V100)) == {"kernels": "1.0"}


def test_the_stored_sample_of_version_1_opens_and_says_that_it_is_old(envresolve, layer):
    shutil.copytree(SAMPLES / "matrix-v1", layer)
    report = envresolve.json("suggest", "kernels", *V100)
    assert chosen(report) == {"kernels": "1.0 cu126"}
    assert "is old: it dates from 2025-01-01" in report["findings"][0]["message"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('{"format":"envresolve-matrix","version":2}\n', "written by a newer envresolve"),
        ('{"format":"envresolve-matrix","version":1}\n{"name":', "kernels.jsonl, line 2: not valid JSON"),
    ],
)
def test_a_layer_that_cannot_be_read_is_named_and_left_alone(envresolve, layer, text, fault):
    layer.mkdir(parents=True)
    (layer / "kernels.jsonl").write_text(text)
    assert fault in envresolve("matrix", "add", kernels("1.0").save(envresolve.folder), code=2).stderr
    assert (layer / "kernels.jsonl").read_text() == text


def test_the_built_in_rows_are_as_the_program_writes_them(envresolve):
    envresolve("matrix", "export", "out")
    for file in (ROOT / "data/matrix").glob("*.jsonl"):
        rows = [
            sorted(map(json.loads, path.read_text().splitlines()[1:]), key=str)
            for path in (file, envresolve.folder / "out" / file.name)
        ]
        assert len(rows[0]) == len(rows[1]), file.name
        assert all(row.get("source") or row.get("sha256") for row in rows[1]), file.name
