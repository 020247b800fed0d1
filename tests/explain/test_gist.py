"""Complaints of a made-up program, in words that no signature has."""

import pytest

COMPLAINTS = [
    ("hardware-fault", "The monitor of our farm keeps counting ECC page errors on card 3."),
    ("platform-mismatch", "On my MacBook it stops:\nember: backend cuda does not exist here"),
    ("arch-too-new", "RTX 4090\nember: fatal: wrong architecture in kernel pack"),
    ("arch-too-old", "GTX 960\nember: fatal: wrong architecture in kernel pack"),
    ("arch-too-old", "ember: this solver takes at least sm_80"),
    ("ptx-too-new", "ember: rejected module, PTX of unknown version"),
    ("driver-broken", "ember: could not talk to the kernel module"),
    ("driver-too-old", "ember: get a newer display driver, and start again"),
    ("not-compatibility", "ember: texture pool allocation failed"),
    ("abi-mismatch", "ember: unresolved external symbol solve_v2"),
    ("library-missing", "ember: plug-in host could not locate solver64.dll"),
    ("python-mismatch", "ember: unsupported Python version"),
    ("package-mismatch", "ember: scene kit 4.2 is outdated for this plug-in"),
    ("gpu-not-visible", "In docker:\nember: found no usable GPU"),
    ("cpu-only-build", "ember, installed with pip: found no usable GPU"),
    ("jit-failure", "ember: failed to compile the blur kernel"),
    ("not-compatibility", "ember: the energy became NaN in step 12"),
    ("driver-too-new", "ember crashes since I updated my graphics driver."),
    ("not-compatibility", "ValueError: the recipe has no second stage"),
]


@pytest.mark.parametrize(("cause", "text"), COMPLAINTS)
def test_unknown_words_lead_to_a_cause_and_never_to_a_verdict(envresolve, cause, text):
    report = envresolve.json("explain", input=text, code=3)
    assert (report["cause"], report["confidence"], report["signature"]) == (cause, "undecided", "gist")
    assert "command" not in report


@pytest.mark.parametrize("text", [text for _, text in COMPLAINTS])
def test_a_known_error_outweighs_them(envresolve, text):
    report = envresolve.json("explain", input=f"{text}\nRuntimeError: CUDA out of memory", code=0)
    assert [finding["cause"] for finding in report["findings"]] == ["not-compatibility"]
