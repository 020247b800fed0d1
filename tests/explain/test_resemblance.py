"""Reports that no rule knows, or knows only by a message."""

import pytest

# None of these is among the reports that the weights were fitted to.
UNKNOWN_WORDS = [
    ("arch-too-old", "The ember solver aborts on my old Tesla K80 and says that Kepler was dropped."),
    ("arch-too-new", "Swapped in an RTX 5080 and ember fails at its first kernel. Is Blackwell coming?"),
    ("cpu-only-build", "ember only prints device: cpu, and pip list shows ember 1.2+cpu instead of the cuda build"),
    ("library-shadowed", "ember only crashes when my LD_LIBRARY_PATH has the system's cuDNN before the one from pip"),
    ("hardware-fault", "One card of eight fails memtest at random, shows artifacts and runs very hot"),
    ("python-mismatch", "ember refuses to go into my Python 3.14 venv, there are only cp310 and cp311 wheels"),
    ("platform-mismatch", "I have an AMD card. Why does ember insist on CUDA?"),
    ("not-compatibility", "ember stops when the batch has 4096 images, but 512 are fine"),
]
HARMLESS_PROSE = (
    "Since yesterday the Colab trainer prints this. The runtime has a GPU, and the line appears with every GPU "
    "type that I can choose. Training does go through all the same. Is the fault mine or the script's?"
)


@pytest.mark.parametrize(("cause", "text"), UNKNOWN_WORDS)
def test_a_report_in_new_words_gets_a_guess_and_no_verdict(envresolve, cause, text):
    report = envresolve.json("explain", input=text, code=3)
    assert (report["cause"], report["confidence"], report["signature"]) == (cause, "undecided", "resemblance")
    quoted, remark = report["findings"][0]["evidence"]
    assert quoted == f"> {text}"
    assert remark.startswith("this is a guess")
    assert report["settle"]
    assert "command" not in report


@pytest.mark.parametrize(("cause", "text"), UNKNOWN_WORDS)
def test_the_guess_is_the_same_at_the_end_of_a_long_log(envresolve, cause, text):
    steps = "n1:7:7 [0] NCCL INFO Channel 00 via P2P\nstep 3090 loss 2.08\n" * 20_000
    assert envresolve.json("explain", input=steps + text, code=3)["cause"] == cause


@pytest.mark.parametrize("text", [text for _, text in UNKNOWN_WORDS])
def test_a_certain_answer_is_never_overruled(envresolve, text):
    report = envresolve.json("explain", input=f"{text}\nRuntimeError: CUDA out of memory", code=0)
    assert (report["cause"], report["confidence"]) == ("not-compatibility", "certain")


@pytest.mark.parametrize(
    "text",
    [
        "Tesla K80, Kepler, driver 470.82\nepoch 3 done",
        "pip gave me the cpu wheel of ember",
        "CMake version: Could not collect\nVulnerability Mds: Not affected\n[pip3] torchvision==0.26.0",
        "It fails.",
        "Why is the canteen closed on Fridays?",
        "My train was slow again, and nobody could tell me why it never stops at our station.",
    ],
)
def test_nothing_is_guessed_without_a_complaint_or_without_a_lead(envresolve, text):
    report = envresolve.json("explain", input=text, code=3)
    assert (report["cause"], report["signature"]) == ("unknown", "unrecognised")


def test_a_likely_cause_that_the_words_speak_against_is_only_a_candidate(envresolve):
    message = "An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed.\n"
    assert envresolve.json("explain", input=message, code=1)["cause"] == "cpu-only-build"
    report = envresolve.json("explain", input=message + HARMLESS_PROSE, code=3)
    assert [candidate["cause"] for candidate in report["candidates"]][:2] == ["not-compatibility", "cpu-only-build"]


def test_a_guess_that_overrules_a_message_keeps_its_advice(envresolve):
    message = "An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed.\n"
    report = envresolve.json("explain", input=message + HARMLESS_PROSE, code=3)
    assert report["signature"] == "resemblance"
    assert report["findings"][0]["evidence"][-1] == 'if it is cpu-only-build after all: %pip install -U "jax[cuda12]"'


def test_only_a_cause_that_the_message_can_have_is_guessed(envresolve):
    prose = "My container was built on the login node, and I cannot tell whether the job that runs it is given a GPU.\n"
    assert envresolve.json("explain", input=prose, code=3)["cause"] == "gpu-not-visible"
    report = envresolve.json("explain", input=prose + "ResolvePackageNotFound:\n  - cudnn=7.6", code=3)
    assert {candidate["cause"] for candidate in report["candidates"]} >= {"platform-mismatch", "not-compatibility"}
    assert report["cause"] != "gpu-not-visible"


def test_an_unknown_error_is_found_in_the_middle_of_a_long_log(envresolve):
    steps = "step 3090 loss 2.08 error rate 0.1\n" * 40_000
    cause, text = UNKNOWN_WORDS[1]
    assert envresolve.json("explain", input=f"{steps}{text}\n{steps}", code=3)["cause"] == cause
    assert envresolve.json("explain", input=steps + steps, code=3)["cause"] == "unknown"


def test_a_likely_cause_that_the_words_do_not_bear_out_is_undecided(envresolve):
    message = "In my container: no CUDA-capable device is detected\n"
    assert envresolve.json("explain", input=message, code=1)["confidence"] == "likely"
    prose = "The old Tesla K80 is Kepler, of compute capability 3.7, and the build only supports sm_50 and newer."
    report = envresolve.json("explain", input=message + prose, code=3)
    assert (report["cause"], report["signature"]) == ("gpu-not-visible", "no-device")
    assert [candidate["cause"] for candidate in report["candidates"]][:2] == ["gpu-not-visible", "arch-too-old"]
    assert report["settle"]
