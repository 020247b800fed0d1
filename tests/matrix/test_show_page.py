"""The page of `matrix show --html`, in the real Chromium."""

import json
import os
import random
import shutil
import subprocess

import pytest

from support.program import Program

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")


class Browser:
    """Speaks the DevTools protocol, which Chromium reads on descriptor 3 and writes on 4."""

    def __init__(self, process):
        self.process, self.unread, self.events, self.session = process, b"", [], {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": parameters} | self.session).encode() + b"\0"
        )
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page):
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def choose(self, **filters):
        for name, text in filters.items():
            self.value(f"""{{
                const list = document.getElementById({name!r});
                [...list.options].find(option => option.text.includes({text!r})).selected = true;
                list.dispatchEvent(new Event("change", {{bubbles: true}}));
            }}""")

    def click(self, release):
        self.value(f"document.querySelector('button[title^=\"{release} on\"]').click()")


def started_browser(folder):
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", f"--user-data-dir={folder}"]
    options += ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["sh", "-c", 'exec timeout 300 chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *options]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    # Chromium ends when its pipe is closed.
    with started_browser(tmp_path_factory.mktemp("chromium")) as process:
        yield Browser(process)


@pytest.fixture(scope="module")
def torch_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    Program(folder)("matrix", "show", "torch>=1.12", "--html", "torch.html")
    return folder / "torch.html"


@pytest.fixture
def page(browser, torch_page):
    browser.open(torch_page)
    yield browser
    assert browser.seen("Runtime.exceptionThrown") == []
    assert [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")] == [torch_page.as_uri()]


@pytest.mark.parametrize(
    "filters", [{}, {"driver": "470"}, {"driver": "535", "python": "3.9"}, {"driver": "580"}], ids=str
)
def test_the_filters_give_the_grid_that_the_flags_give(page, envresolve, filters):
    page.choose(**filters)
    flags = [word for name, value in filters.items() for word in (f"--{name}", value)]
    columns = envresolve.json("matrix", "show", "torch>=1.12", *flags)["columns"]
    shown = page.texts("thead small:first-of-type")
    grid = {capability: page.texts(f"td:nth-child({place})") for place, capability in enumerate(shown, 2)}
    for column in columns:
        marks = [cell["mark"] for cell in column["cells"]]
        assert marks == grid.get(column["capability"], ["-"] * len(marks))


def test_choosing_a_gpu_answers_with_its_last_release_and_the_command(page, envresolve):
    page.choose(gpu="V100", python="3.12")
    answer = envresolve.json("suggest", "--gpu", "V100", "--python", "3.12")
    assert page.texts("#answer")[0].endswith(f" is {answer['packages'][0]['version']}.")
    assert page.texts("#command") == [answer["command"]]
    assert "sm_70" in page.texts("#evidence li")[0]
    assert len(page.texts("thead th")) == 2


def test_cells_give_the_verdict_and_command_that_suggest_gives(page, envresolve):
    pick = random.Random(1).choice
    releases, verdicts = page.texts("tbody th"), set()
    for _ in range(30):
        gpu, python, release = pick(["P100", "V100", "A100", "H100"]), pick(["3.9", "3.10", "3.12"]), pick(releases)
        driver = pick(["525", "535", "550", "560", "570", "580"])
        page.choose(gpu=gpu, driver=driver, python=python)
        page.click(release)
        target = ["--gpu", gpu, "--driver", driver, "--python", python]
        answer = envresolve.json("suggest", f"torch=={release}", *target, "--offline", code=None)
        assert page.texts("#verdict b") == [answer["verdict"]]
        assert page.texts("#command") == ([answer["command"]] if "command" in answer else [])
        verdicts.add(answer["verdict"])
    assert {"native", "fails"} <= verdicts


def test_a_cell_that_fails_says_why(page):
    page.choose(gpu="RTX 5090")
    page.click("2.6.0")
    assert "sm_120" in page.texts("#message")[0] and page.texts("#evidence li")


def test_users_text_stays_text(browser, envresolve, tmp_path):
    name = "</script><img src=x onerror=alert(1)><!--"
    profile = {"format": "envresolve-host", "version": 1, "gpus": [{"name": name, "capability": "7.0"}]}
    (tmp_path / "node.json").write_text(json.dumps(profile))
    envresolve("matrix", "show", "torch==2.7.1", "--host", "node.json", "--html", "page.html")
    browser.open(tmp_path / "page.html")
    assert name in browser.texts("aside h2")[0] and browser.texts("img") == []
