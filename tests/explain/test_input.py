"""The forms in which a report arrives, and the flags that add to it."""

import gzip
import json
import random
import resource
import textwrap

import pytest

from support.binaries import library
from support.environments import Environment
from support.program import driver

NO_IMAGE = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"
REPORT = f"""\
  File "/home/someone/miniconda3/envs/project/lib/python3.10/site-packages/torch/nn/functional.py", line 1, in relu
{NO_IMAGE}PyTorch version: 2.5.1+cu121
GPU models and configuration: GPU 0: NVIDIA GeForce RTX 5090
Nvidia driver version: 570.86.10
"""
STEP = "2025-01-01 10:00:00 INFO step 3090 loss 2.080 lr 0.0001 torch cuda:0 error rate 0.1\n"


def each_line(form):
    return "".join(form.format(line) + "\n" for line in REPORT.splitlines())


FORMS = {
    "crlf": REPORT.replace("\n", "\r\n"),
    "cr": REPORT.replace("\n", "\r"),
    "bom": "\ufeff" + REPORT,
    "utf-16": REPORT.encode("utf-16"),
    "utf-16-be": REPORT.encode("utf-16-be"),
    "utf-32": REPORT.encode("utf-32"),
    "appended-utf-16": b"first run\n" + REPORT.encode("utf-16-le"),
    "windows-1252": ("“Échec”\n" + REPORT).encode("cp1252"),
    "upper-case": REPORT.upper(),
    "no-break-spaces": REPORT.replace(" ", "\u00a0"),
    "colours": REPORT.replace(": ", "\x1b[0m: \x1b[1;31m"),
    "markdown": each_line("> `{}`").replace("version:", "**version:**"),
    "ranks": each_line("[rank12]: {}"),
    "vllm-workers": each_line("(VllmWorker rank=0 pid=31) ERROR 03-02 09:11:45 [executor.py:51] {}"),
    "slurm-labels": each_line(" 3: {}"),
    "time-stamps": each_line("2025-03-04T05:06:07.123456Z {}"),
    "json-lines": "".join(json.dumps({"log": line}) + "\n" for line in REPORT.splitlines(True)),
    "zero-bytes": "\0" * 5000 + REPORT,
    "word-wrapped": "\n".join(textwrap.fill(line, 50, break_long_words=False) for line in REPORT.splitlines()),
    "cut-at-a-column": "\n".join(line[i : i + 52] for line in REPORT.splitlines() for i in range(0, len(line), 52)),
    "one-line": REPORT.replace("\n", " "),
}


def explained(envresolve, content, *flags, code=1, **options):
    (envresolve.folder / "log").write_bytes(content if isinstance(content, bytes) else content.encode())
    return envresolve.json("explain", "log", *flags, code=code, **options)


def gist(report):
    return report["cause"], report["confidence"], report["target"], report["gpus"], report["facts"], report["command"]


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_report_does_not_change_the_answer(envresolve, form):
    plain = explained(envresolve, REPORT)
    assert (plain["cause"], plain["confidence"]) == ("arch-too-new", "certain")
    assert gist(explained(envresolve, FORMS[form])) == gist(plain)


@pytest.mark.parametrize("where", ["start", "middle", "end"])
@pytest.mark.parametrize("form", ["lines", "endless-line", "utf-16"])
def test_the_error_is_found_anywhere_in_a_long_log(envresolve, where, form):
    parts = [STEP * 30_000] * 2
    parts.insert(["start", "middle", "end"].index(where), REPORT)
    log = "".join(parts)
    content = log.replace("\n", " ") if form == "endless-line" else log.encode("utf-16") if form == "utf-16" else log
    assert gist(explained(envresolve, content)) == gist(explained(envresolve, REPORT))


@pytest.mark.parametrize("boundary", [1 << 18, 1 << 19, 3 << 18, 5 << 18])
def test_a_message_may_straddle_two_blocks(envresolve, boundary):
    for shift in (3, 12, 13):
        log = "\n".rjust(boundary - shift) + "CUDA driver is a stub library\n" + "." * 2_000_000
        assert explained(envresolve, log)["cause"] == "library-shadowed"


def test_repeated_warnings_do_not_crowd_out_the_error(envresolve):
    noise = "".join(f"undefined symbol: plugin_{i:x}\n{STEP}" for i in range(20_000))
    log = noise + "ImportError: libtorch_cuda.so: undefined symbol: ncclMemFree\n" + noise
    report = envresolve.json("explain", input=log, code=None)
    assert report["cause"] == "library-shadowed"
    assert report["findings"][0]["evidence"][0].endswith("ncclMemFree")


def test_a_log_far_larger_than_the_memory_limit_is_read(envresolve):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    report = envresolve.json("explain", "-", input=STEP * 1_500_000 + REPORT, code=1, preexec_fn=limit)
    assert report["cause"] == "arch-too-new"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"\xef\xbb\xbf \r\n\n", "it is empty"),
        (bytes(4096), "binary data"),
        (random.Random(1).randbytes(100_000), "binary data"),
        (gzip.compress(REPORT.encode(), mtime=0), "binary data"),
    ],
    ids=["empty", "blank", "zeros", "random", "gzip"],
)
def test_input_that_is_no_text_is_refused(envresolve, content, message):
    error = explained(envresolve, content, code=2)["error"]
    assert error.startswith("log: ")
    assert message in error


@pytest.mark.parametrize("row", ["A40; 8.6; 535.54.03", "535.54.03\tA40", '"A40","535.54.03"'])
def test_a_query_of_nvidia_smi_is_read_in_any_layout(envresolve, row):
    report = explained(envresolve, f"name, driver_version\n{row}\n", code=3)
    assert (report["gpus"][0]["capability"], report["target"]["driver"]) == ("8.6", "535.54.03")


def test_a_file_that_cannot_be_read_is_named(envresolve):
    assert "absent.out: cannot open it: No such file" in envresolve("explain", "absent.out", code=2).stderr
    assert "Is a directory" in envresolve("explain", "home", code=2).stderr


def test_quoted_lines_carry_no_control_characters_or_passwords(envresolve):
    text = envresolve("explain", input="\x1b]0;x\x07\x9b https://me:secret@host.invalid/ CUDA out of memory").stdout
    assert "host.invalid" in text
    assert not any(part in text for part in ("\x1b", "\x07", "\x9b", "secret"))


def test_this_machine_counts_only_with_here(envresolve):
    machine = driver("Tesla V100-SXM2-16GB|7.0")
    report = NO_IMAGE + "torch 2.7.0+cu128"
    elsewhere = explained(envresolve, report, code=3, env=machine)
    assert (elsewhere["cause"], elsewhere["gpus"]) == ("unknown", [])
    assert not {"driver", "python", "glibc"} & elsewhere["target"].keys()
    here = explained(envresolve, report, "--here", env=machine)
    assert (here["cause"], here["confidence"], here["target"]["driver"]) == ("arch-too-old", "certain", "580.178.04")


def test_here_a_library_that_only_waits_for_its_ptx_is_not_blamed(envresolve, tmp_path):
    environment = Environment(tmp_path / "env").add_torch(requires=["cuda-toolkit"])
    environment.add("cuda-toolkit", "12.6.3", requires=["nvidia-cufile"])
    environment.add("nvidia-cufile", "1.15.1", {"nvidia/lib/libcufile.so.0": library("sm_75 sm_80 compute_80")})
    machine = driver() | {"VIRTUAL_ENV": str(environment.prefix)}
    report = explained(envresolve, NO_IMAGE, "--here", code=3, env=machine)
    assert (report["cause"], report["findings"][0]["message"][:11]) == ("unknown", "torch 2.8.0")


def test_here_finds_what_hides_the_gpu(envresolve):
    machine = driver() | {"CUDA_VISIBLE_DEVICES": "3"}
    report = explained(envresolve, "RuntimeError: No CUDA GPUs are available", "--here", env=machine)
    assert report["findings"][0]["message"].startswith("CUDA_VISIBLE_DEVICES hides")


def test_flags_outrank_the_report(envresolve):
    target = explained(envresolve, REPORT, "--driver", "580", "--python", "3.11")["target"]
    assert (target["driver"], target["python"]) == ("580", "3.11")
    report = explained(envresolve, REPORT, "--gpu", "K80")
    assert (report["gpus"][0]["capability"], report["target"]["driver"]) == ("3.7", "570.86.10")
    assert "--here" in envresolve("explain", "--here", "--gpu", "T4", input=REPORT, code=2).stderr


def test_a_gpu_without_a_build_decides_nothing(envresolve):
    report = explained(envresolve, NO_IMAGE, "--gpu", "RTX 4090", code=3)
    assert (report["confidence"], report["verdict"]) == ("undecided", "unknown")
    assert "command" not in report


def test_an_extension_for_another_release_is_blamed_only_if_something_failed(envresolve):
    listing = "vllm==0.10.2\ntorch==2.4.0\n"
    assert explained(envresolve, listing, code=3)["cause"] == "unknown"
    assert explained(envresolve, listing + "RuntimeError: the engine died\n")["cause"] == "package-mismatch"


@pytest.mark.parametrize("shift", range(0, 70, 10))
def test_a_routine_line_is_no_evidence_where_a_long_log_is_cut(envresolve, shift):
    line = "NCCL INFO NET/Plugin: libnet.so: cannot open shared object file\n"
    report = envresolve.json("explain", input=line * 30_000 + "x" * shift, code=3)
    assert report["cause"] == "unknown"
