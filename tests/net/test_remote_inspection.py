"""`inspect URL` and `inspect NAME==VERSION` against an index on the loopback interface."""

import base64
import io
import json
import random
import zipfile

import pytest

from support.binaries import fatbin, library
from support.index import Index
from support.packages import File, conda_package, conda_record, torch_wheel, wheel
from support.program import causes

IMAGES = "sm_80 sm_90"
SECRET = "s3cret-word"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()


def noise(size):
    return random.Random(size).randbytes(size)


def demo(version="1.0", images=IMAGES, **options):
    return wheel("demo", version, {"demo/é.so": library(images, rodata=noise(100_000))}, **options)


def with_credentials(url, password=SECRET):
    return url.replace("://", f"://ann:{password}@")


def file_chosen(envresolve, index, *arguments):
    return envresolve.json("inspect", *arguments, "--index-url", index.url)["packages"][0]["file"]


def test_ranges_fetch_no_member_that_cannot_matter(envresolve, index):
    idle = {"torch/data.bin": noise(400_000), "torch/lib/libtorch_cpu.so": library(rodata=noise(500_000))}
    # The search for the zip's directory takes the last 64 KiB, and telling the file's kind takes the first bytes.
    file = torch_wheel("2.7.1", "12.6", IMAGES, idle | {"torch/last.txt": noise(70_000)})
    path = index.add(file)
    assert envresolve.json("inspect", index.root + path)["packages"][0]["baseline"] == IMAGES.split()
    assert "Not fetched: 1 of the libraries" in envresolve("inspect", index.root + path).stdout
    for member in map(zipfile.ZipFile(io.BytesIO(file.content)).getinfo, idle):
        first, last = member.header_offset, member.header_offset + member.compress_size
        assert not [(start, end) for start, end in index.sent[path] if start < last and end > first]


def test_a_library_that_is_not_fetched_still_shows_its_executable_stack(envresolve, index, tmp_path):
    cpu = library(rodata=noise(500_000), options=["-Wl,-z,execstack"])
    file = torch_wheel("2.7.1", "12.6", IMAGES, {"torch/lib/libtorch_cpu.so": cpu})
    path = index.add(file)
    for subject in (file.save(tmp_path), index.root + path):
        assert causes(envresolve.json("inspect", subject, "--gpu", "A100", "--glibc", "2.41", code=1)) == [
            "abi-mismatch"
        ]
    assert index.bytes_sent(path) < 250_000


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("kind", ["wheel", ".conda", ".tar.bz2", "library"])
def test_an_address_reads_as_the_file_does(envresolve, index, tmp_path, kind, ranges):
    if kind.startswith("."):
        file = conda_package(conda_record("demo", "1.0", "0"), {"a.so": library(IMAGES)}, kind)
    else:
        file = demo() if kind == "wheel" else File("a+b.so", library(IMAGES))
    index.ranges = ranges
    path = index.add(file)
    assert envresolve.json("inspect", index.root + path) == envresolve.json("inspect", file.save(tmp_path))
    assert ranges or index.sent[path] == [(0, len(file.content))]


def test_quick_fetches_a_little_and_says_that_it_is_a_sample(envresolve, index):
    file = wheel("demo", "1.0", {"a.so": library(fatbin("sm_80", noise(64_000)) * 200)})
    path = index.add(file)
    report = envresolve.json("inspect", index.root + path, "--quick", "--gpu", "A100")
    assert index.bytes_sent(path) < len(file.content) / 10
    assert report["sample"] is report["libraries"][0]["sample"] is True
    assert any("rests on a sample" in finding["message"] for finding in report["findings"])
    assert "a sample of the first 12 modules" in envresolve("inspect", index.root + path, "--quick").stdout
    whole = envresolve.json("inspect", index.root + path)
    assert (whole["sample"], whole["libraries"][0]["modules"]) == (False, 200)


def test_a_result_is_cached_by_the_hash_that_the_index_gives(envresolve, index):
    path = index.add(demo())
    arguments = ("inspect", "demo==1.0", "--index-url", index.url)
    first = envresolve.json(*arguments)
    index.sent.clear()
    assert envresolve.json(*arguments) == first
    assert index.sent[path] == []
    index.projects.clear()
    index.add(demo(images="sm_75"))
    assert envresolve.json(*arguments)["packages"][0]["baseline"] == ["sm_75"]


def test_without_a_hash_the_zip_directory_serves_as_one(envresolve, index):
    path = index.add(demo())
    first = envresolve.json("inspect", index.root + path)
    index.sent.clear()
    assert envresolve.json("inspect", index.root + path) == first
    assert index.bytes_sent(path) < 70_000
    index.add(demo(images="sm_75"))
    assert envresolve.json("inspect", index.root + path)["packages"][0]["baseline"] == ["sm_75"]


def test_a_damaged_cache_entry_is_not_believed(envresolve, index):
    url = index.root + index.add(demo())
    first = envresolve.json("inspect", url)
    (entry,) = (envresolve.home / ".cache/envresolve/inspections").iterdir()
    entry.write_text(entry.read_text().replace("sm_90", "sm_70"))
    assert envresolve.json("inspect", url) == first


@pytest.mark.parametrize("as_json", [False, True])
def test_a_name_finds_the_wheel_that_pip_would(envresolve, index, as_json):
    index.as_json = as_json
    files = {version: demo(version) for version in ("1.9", "1.10+cu126", "2.0", "3.0", "4.0rc1")}
    for version, file in files.items():
        index.add(file, yanked=version == "3.0", requires_python=">=3.12" if version == "2.0" else "")
    windows = demo("1.0", tag="cp312-cp312-win_amd64")
    index.add(windows)
    assert file_chosen(envresolve, index, "Demo", "--python", "3.12") == files["2.0"].name
    assert file_chosen(envresolve, index, "demo", "--python", "3.11") == files["1.10+cu126"].name
    assert file_chosen(envresolve, index, "demo==3.0") == files["3.0"].name
    assert file_chosen(envresolve, index, "demo>=4.0rc1") == files["4.0rc1"].name
    assert file_chosen(envresolve, index, "demo", "--platform", "windows-x86_64") == windows.name
    for absent in ("demo==7", "other"):
        assert "the index has no wheel of it" in envresolve("inspect", absent, "--index-url", index.url, code=2).stderr


@pytest.mark.parametrize(
    ("page", "folder"),
    [
        ("<A class=x HREF='../../files/NAME'>", "/files/"),
        ('<!-- <a href="demo-9-py3-none-any.whl"> --><a\nhref = ./NAME>', "/simple/demo/"),
        ('<base href="/files/"><a href="NAME?a=1&amp;b=2#md5=0">', "/files/"),
        ('<a href=" /my files/NAME ">', "/my files/"),
        ('<a href="/cache/https://files/NAME">', "/cache/https://files/"),
        ('<a href="file:///demo-9-py3-none-any.whl"><a href="&#x2F;NAME#sha256=0%0Ax">', "/"),
    ],
)
def test_links_are_read_as_a_browser_reads_them(envresolve, index, page, folder):
    file = demo()
    index.content |= {"/simple/demo/": page.replace("NAME", file.name).encode(), folder + file.name: file.content}
    package = envresolve.json("inspect", "demo", "--index-url", index.url)["packages"][0]
    assert (package["file"], package.get("sha256")) == (file.name, None)


@pytest.mark.parametrize(
    ("page", "code", "message"),
    [
        ('{"files": [', 2, "not valid JSON"),
        ('{"message": "sign in"}', 2, "no project's page"),
        (json.dumps({"meta": {"api-version": "2.0"}, "files": []}), 3, "version 2.0 of the simple API"),
    ],
)
def test_a_page_that_cannot_be_read_is_not_taken_for_an_empty_one(envresolve, index, page, code, message):
    index.content["/simple/demo/"] = page.encode()
    assert message in envresolve("inspect", "demo", "--index-url", index.url, code=code).stderr


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("faults", [[503, (429, {"Retry-After": "0"})], ["cut", None, "cut", None, "cut"]])
def test_passing_faults_are_ridden_out(envresolve, index, faults, ranges):
    index.ranges = ranges
    path = index.add(demo())
    index.faults[path] = list(faults)
    assert envresolve.json("inspect", index.root + path)["packages"][0]["baseline"] == IMAGES.split()


def test_a_server_that_shortens_ranges_is_asked_for_the_rest(envresolve, index):
    handler = index.server.RequestHandlerClass
    send = handler.send_content

    def shortened(self, *arguments):
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        self.headers.replace_header("Range", f"bytes={first}-{min(last, first + 9999)}")
        send(self, *arguments)

    handler.send_content = shortened
    done = envresolve("inspect", index.root + index.add(demo()))
    assert "1 x sm_80 sm_90" in done.stdout
    assert "trying again" not in done.stderr


def test_a_final_fault_is_told_and_is_no_verdict(envresolve, index):
    path = index.add(demo())
    assert "gone.whl: the server answered 404" in envresolve("inspect", index.root + "/gone.whl", code=2).stderr
    index.faults[path] = [(503, {"Retry-After": "3600"})]
    assert envresolve.json("inspect", index.root + path, "--gpu", "A100", code=3)["verdict"] == "unknown"
    index.faults[path] = [None, "garble"]
    assert "truncated or corrupt" in envresolve("inspect", index.root + path, code=2).stderr
    index.requests.clear()
    assert "--offline" in envresolve("inspect", index.root + path, "--offline", code=3).stderr
    assert index.requests == []


def test_credentials_are_used_but_never_shown_or_stored(envresolve, index):
    index.authorization = BASIC
    path = index.add(demo())
    index.faults["/simple/demo/"] = [503]
    calls = [
        (0, "demo", "--index-url", with_credentials(index.url)),
        (0, with_credentials(index.root + path) + f"?token={SECRET}"),
        (2, with_credentials(index.root + f"/t/{SECRET}/gone.whl")),
        (3, with_credentials(index.root + path, SECRET + "-wrong")),
    ]
    for code, *arguments in calls:
        done = envresolve("inspect", *arguments, "--verbose", "--json", code=code)
        assert SECRET not in done.stdout + done.stderr
    assert not [file for file in envresolve.home.rglob("*") if file.is_file() and SECRET in file.read_text()]


@pytest.mark.parametrize("character", "/?#")
def test_a_password_with_an_unescaped_character_is_not_shown(envresolve, index, character):
    url = with_credentials(index.root + "/a.whl", f"{SECRET}{character}{SECRET}")
    assert SECRET not in envresolve("inspect", url, "--offline", code=3).stderr


def test_credentials_come_from_netrc(envresolve, index):
    index.authorization = BASIC
    url = index.root + index.add(demo())
    assert "it may want credentials" in envresolve("inspect", url, code=3).stderr
    (envresolve.home / ".netrc").write_text(f"machine 127.0.0.1 login ann password {SECRET}\n")
    assert envresolve.json("inspect", url)["packages"][0]["name"] == "demo"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
@pytest.mark.parametrize("route", ["page redirect", "file redirect", "link"])
def test_credentials_do_not_pass_to_another_server(envresolve, index, route, host):
    index.authorization = BASIC
    with Index() as other:
        path = index.add(demo())
        other.add(demo())
        root = other.root.replace("127.0.0.1", host)
        if route == "link":
            index.projects["/simple/demo/"][0]["url"] = root + path
        else:
            moved = path if route == "file redirect" else "/simple/demo/"
            index.faults[moved] = [(302, {"Location": root + moved})] * 50
        assert envresolve.json("inspect", "demo", "--index-url", with_credentials(index.url))["libraries"]
    assert other.bytes_sent(path) > 100_000
    assert not [request for request in other.requests if "Authorization" in request.headers]


def test_a_redirect_cannot_lead_to_a_local_file(envresolve, index, tmp_path):
    index.faults["/a.whl"] = [(302, {"Location": demo().save(tmp_path).as_uri()})]
    assert '"file"' in envresolve("inspect", index.root + "/a.whl", code=3).stderr
