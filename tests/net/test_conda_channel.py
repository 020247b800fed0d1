"""A channel's repodata, plain or compressed, as `matrix update` reads it."""

import pytest
import zstandard

from support.binaries import library
from support.packages import conda_package, conda_record

REPODATA = "/channel/linux-64/repodata.json"


@pytest.fixture
def update(envresolve, index):
    for name in ("demo-more", "demo"):
        record = conda_record(name, "1.0", "cuda126_0")
        channel = index.add_conda(record, conda_package(record, {"lib/a.so": library("sm_80")}))
    return lambda **options: envresolve(
        "matrix", "update", "demo", "--installer", "conda", "--index-url", channel, **options
    )


@pytest.mark.parametrize("compressed", [False, True])
def test_only_the_named_package_is_taken(envresolve, index, update, compressed):
    if compressed:
        index.content[REPODATA + ".zst"] = zstandard.compress(index.content.pop(REPODATA))
    update()
    (layer,) = envresolve.home.rglob("*.jsonl")
    assert layer.name == "demo.jsonl"
    assert "1 sm_80" in layer.read_text()
    assert not [request for request in index.requests if "demo-more" in request.path]


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("", b'{"packages": {', "not valid JSON"),
        ("", b'{"a": ' + b"[" * 1000, "nested too deeply"),
        (".zst", b"<html></html>", "zstd data is corrupt"),
        (".zst", zstandard.compress(b'{"packages": {}}')[:-3], "not valid JSON"),
    ],
)
def test_broken_repodata_is_named(index, update, suffix, content, message):
    index.content[REPODATA + suffix] = content
    done = update(code=None)
    assert done.returncode != 0
    assert "linux-64/repodata.json: " in done.stderr + done.stdout
    assert message in done.stderr + done.stdout
