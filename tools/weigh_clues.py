"""Fits data/explain/clue_weights.tsv to the labelled reports in tests/explain. Run it as ./dev train.

The model is a logistic regression on each report's clues. src/explain/clue_weights.cpp applies it.
"""

import json
import math
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

ROOT = Path(__file__).resolve().parent.parent
REPORTS = ROOT / "tests/explain"

# These were chosen by cross-validation on the public reports.
LEAST_REPORTS_WITH_CLUE = 3
INVERSE_PENALTY = 40
FACT_SCALE = 0.2
INVENTED_REPORT_WEIGHT = 0.5
FURTHER_CAUSE_WEIGHT = 0.3
LEAST_WORD_WEIGHT = 0.4


@dataclass
class Report:
    text: str
    causes: list[str]  # The label, and then the others that are accepted.
    weight: float


@dataclass
class Clues:
    words: list[str]
    facts: list[str]


def labelled_reports() -> list[Report]:
    reports = []
    for line in (REPORTS / "public_reports.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        reports.append(Report(case["report"], case["causes"], 1))
    for name in ("staged_reports.txt", "varied_reports.txt", "invented_reports.txt"):
        for block in (REPORTS / name).read_text("utf-8").split("\n=== ")[1:]:
            heading, text = block.split("\n", 1)
            reports.append(Report(text, heading.split()[1:], INVENTED_REPORT_WEIGHT))
    return reports


def clues_of(reports: list[Report], printer: str) -> list[Clues]:
    texts = "".join(json.dumps(report.text) + "\n" for report in reports)
    printed = subprocess.run([printer], input=texts.encode(), stdout=subprocess.PIPE, check=True).stdout
    return [Clues(answer["words"], answer["facts"]) for answer in map(json.loads, printed.splitlines())]


def scales_of(all_clues: list[Clues]) -> dict[str, float]:
    """For each clue that is kept, a factor for its value. The penalty then holds back a common word more."""
    counts = Counter(word for clues in all_clues for word in clues.words)
    scales = {fact: FACT_SCALE for clues in all_clues for fact in clues.facts}
    for word, count in counts.items():
        if count >= LEAST_REPORTS_WITH_CLUE:
            rarity = 1 + math.log(len(all_clues) / count)
            scales[word] = (rarity / 4) ** 1.5
    return scales


def values_of(clues: Clues, scales: dict[str, float]) -> dict[str, float]:
    words = [word for word in clues.words if word in scales]
    return {word: scales[word] / math.sqrt(len(words)) for word in words} | {fact: scales[fact] for fact in clues.facts}


def cell_of(clue: str, weight: float) -> str:
    is_slight = not clue.startswith("[") and abs(weight) < LEAST_WORD_WEIGHT
    return "" if is_slight else str(round(100 * weight))


def main(printer: str) -> None:
    reports = labelled_reports()
    all_clues = clues_of(reports, printer)
    scales = scales_of(all_clues)
    samples, causes, weights = [], [], []
    for report, clues in zip(reports, all_clues, strict=True):
        for cause in report.causes:
            samples.append(values_of(clues, scales))
            causes.append(cause)
            weights.append(report.weight * (1 if cause == report.causes[0] else FURTHER_CAUSE_WEIGHT))
    vectorizer = DictVectorizer()
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=1000)
    model.fit(vectorizer.fit_transform(samples), causes, weights)

    lines = ["# Written by ./dev train. In hundredths, what a clue adds to a cause's score."]
    lines.append("\t".join(["clue", *model.classes_]))
    for clue, column in sorted(vectorizer.vocabulary_.items()):
        cells = [cell_of(clue, weight * scales[clue]) for weight in model.coef_[:, column]]
        lines.append("\t".join([clue, *cells]).rstrip("\t"))
    (ROOT / "data/explain/clue_weights.tsv").write_text("\n".join(lines) + "\n", "utf-8")
    print(f"{len(scales)} clues, from {len(reports)} reports")


if __name__ == "__main__":
    main(sys.argv[1])
