"""Fits data/explain/clue_weights.tsv to the labelled reports. Run it as ./dev train.

The model is a logistic regression on each report's terms and facts. src/explain/clue_weights.cpp applies it.
"""

import math
import sys
from collections import Counter

from reports import ROOT, Report, labelled_texts, read_reports
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

# These were chosen by cross-validation on the public reports.
LEAST_REPORTS_WITH_TERM = 3
INVERSE_PENALTY = 40
FACT_SCALE = 0.2
LEAST_TERM_WEIGHT = 0.4


def scales_of(reports: list[Report]) -> dict[str, float]:
    """For each clue that is kept, a factor for its value. The penalty then holds back a common term more."""
    counts = Counter(term for report in reports for term in report.terms)
    scales = {fact: FACT_SCALE for report in reports for fact in report.facts}
    for term, count in counts.items():
        if count >= LEAST_REPORTS_WITH_TERM:
            rarity = 1 + math.log(len(reports) / count)
            scales[term] = (rarity / 4) ** 1.5
    return scales


def values_of(report: Report, scales: dict[str, float]) -> dict[str, float]:
    terms = [term for term in report.terms if term in scales]
    values = {term: scales[term] / math.sqrt(len(terms)) for term in terms}
    return values | {fact: scales[fact] for fact in report.facts}


def cell_of(clue: str, weight: float) -> str:
    is_slight = not clue.startswith("[") and abs(weight) < LEAST_TERM_WEIGHT
    return "" if is_slight else str(round(100 * weight))


def fitted_table(reports: list[Report]) -> str:
    scales = scales_of(reports)
    samples, causes, weights = [], [], []
    for report in reports:
        for cause, weight in report.causes.items():
            samples.append(values_of(report, scales))
            causes.append(cause)
            weights.append(weight)
    vectorizer = DictVectorizer()
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=1000)
    model.fit(vectorizer.fit_transform(samples), causes, weights)

    lines = ["# Written by ./dev train. In hundredths, what a clue adds to a cause's score."]
    lines.append("\t".join(["clue", *model.classes_]))
    for clue, column in sorted(vectorizer.vocabulary_.items()):
        cells = [cell_of(clue, weight * scales[clue]) for weight in model.coef_[:, column]]
        lines.append("\t".join([clue, *cells]).rstrip("\t"))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    table = fitted_table(read_reports(list(labelled_texts()), printer=sys.argv[1]))
    (ROOT / "data/explain/clue_weights.tsv").write_text(table, "utf-8")
