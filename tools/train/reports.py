"""The labelled reports in tests/explain, with the clues that the program reads in them."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests/explain"

# These were chosen by cross-validation on the public reports.
INVENTED_REPORT_WEIGHT = 0.5
FURTHER_CAUSE_WEIGHT = 0.3


@dataclass
class Labelled:
    text: str
    causes: list[str]  # The label, and then the others that are accepted.
    weight: float


@dataclass
class Report:
    causes: dict[str, float]  # How much the report counts for each.
    words: list[str]
    stems: list[str]
    terms: list[str]
    facts: list[str]


def blocks_in(name: str) -> Iterator[tuple[list[str], str]]:
    for block in (FOLDER / name).read_text("utf-8").split("\n=== ")[1:]:
        heading, text = block.split("\n", 1)
        yield heading.split()[1:], text


def labelled_texts() -> Iterator[Labelled]:
    for line in (FOLDER / "public_reports.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        yield Labelled(case["report"], case["causes"], 1)
    for name in ("staged_reports.txt", "varied_reports.txt", "invented_reports.txt"):
        for causes, text in blocks_in(name):
            yield Labelled(text, causes, INVENTED_REPORT_WEIGHT)
    for causes, text in blocks_in("telling_phrases.txt"):
        for phrase in text.splitlines():
            yield Labelled(phrase, causes, INVENTED_REPORT_WEIGHT)


def cause_weights(labelled: Labelled) -> dict[str, float]:
    first, *others = labelled.causes
    return dict.fromkeys(others, labelled.weight * FURTHER_CAUSE_WEIGHT) | {first: labelled.weight}


def read_reports(labelled: list[Labelled], printer: str) -> list[Report]:
    """`printer` is the program that is built from print_clues.cpp."""
    texts = "".join(json.dumps(one.text) + "\n" for one in labelled)
    printed = subprocess.run([printer], input=texts.encode(), stdout=subprocess.PIPE, check=True).stdout
    all_clues = map(json.loads, printed.splitlines())
    return [Report(cause_weights(one), **clues) for one, clues in zip(labelled, all_clues, strict=True)]
