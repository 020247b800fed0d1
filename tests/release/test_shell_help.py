"""The completions in the real shells, and the manual in the real man."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

LINES = [
    ("sugg", "suggest"),
    ("matrix sho", "matrix show"),
    ("fleet --kube", "fleet --kubernetes"),
    ("suggest torch --platform linux-a", "suggest torch --platform linux-aarch64"),
    ("matrix show --installer=pix", "matrix show --installer=pixi"),
    ("suggest --host some", "suggest --host some-fleet.json"),
    ("inspect some", "inspect some-fleet.json"),
    ("check --smoke=dri", "check --smoke=driver"),
    ("suggest --driver some", "suggest --driver some"),
    ("completions zs", "completions zsh"),
]
SHELLS = {
    "bash": (["--norc"], "source ./script"),
    "zsh": (["-f"], "autoload compinit; compinit -u -D; source ./script"),
    "fish": (["--no-config", "--private"], "source ./script"),
}


def read_until(terminal, pattern):
    text = ""
    while not (found := re.search(pattern, text)):
        assert select.select([terminal], [], [], 30)[0], text
        text += os.read(terminal, 1 << 16).decode(errors="replace")
    return found


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_values(envresolve, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "script").write_text(envresolve("completions", shell).stdout)
    (tmp_path / "some-fleet.json").touch()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/envresolve").write_text('#!/bin/sh\necho "ran<$*>"\n')
    (tmp_path / "bin/envresolve").chmod(0o755)
    env = envresolve.env | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "TERM": "dumb"}
    options, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "--ctty", shell, *options, "-i"], cwd=tmp_path, env=env, **streams) as child:
        try:
            for typed, completed in [(None, "ready"), *LINES]:
                os.write(ours, (f"envresolve {typed}\t\n" if typed else f"{setup}; envresolve ready\n").encode())
                assert read_until(ours, "ran<(.*)>")[1] == completed
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)


def test_an_unknown_shell_is_refused(envresolve):
    assert "bash, zsh or fish, not 'tcsh'" in envresolve("completions", "tcsh", code=2).stderr


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_the_manual_renders_cleanly_with_every_option_and_example_of_the_help(envresolve):
    wide = os.environ | {"MANWIDTH": "400", "LC_ALL": "C.UTF-8"}
    page = envresolve("manual").stdout
    shown = subprocess.run(["man", "--warnings", "-l", "-"], input=page, capture_output=True, text=True, env=wide)
    assert (shown.returncode, shown.stderr) == (0, "")
    sections = dict(re.findall(r"^   envresolve ([a-z ]+)\n((?:\n| {4}.*\n)+)", shown.stdout, re.MULTILINE))
    listed = re.findall(r"^  ([a-z]+)  ", envresolve("--help").stdout, re.MULTILINE)
    assert {name.split()[0] for name in sections} == set(listed)
    for name, section in sections.items():
        options, examples = envresolve(*name.split(), "--help").stdout.split("Examples:")
        own = set(re.findall(r"--[a-z-]+", options)) - {"--help", "--json", "--quiet", "--verbose"}
        assert own <= set(re.findall(r"--[a-z-]+", section))
        assert set(examples.split()) <= set(section.split())
