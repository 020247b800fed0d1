"""The labelled reports as tensors, in batches."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from reports import Report

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MOST_WORDS = 160


@dataclass
class Batch:
    words: torch.Tensor  # For each report, places in Corpus.words. It is filled up with 0, the empty word.
    facts: torch.Tensor  # For each report, 1 or 0 for each of Corpus.facts.
    causes: torch.Tensor  # For each report, how much it counts for each of Corpus.causes.


class Corpus:
    def __init__(self, reports: list[Report]) -> None:
        self.reports = reports
        self.stems = {word: stem for report in reports for word, stem in zip(report.words, report.stems, strict=True)}
        self.words = ["", *sorted(self.stems)]
        self.facts = sorted({fact for report in reports for fact in report.facts})
        self.causes = sorted({cause for report in reports for cause in report.causes})

        places = {word: place for place, word in enumerate(self.words)}
        words = [torch.tensor([places[word] for word in report.words[:MOST_WORDS]] or [0]) for report in reports]
        facts = [[float(fact in report.facts) for fact in self.facts] for report in reports]
        causes = [[report.causes.get(cause, 0.0) for cause in self.causes] for report in reports]
        self.lengths = [len(row) for row in words]
        self.whole = Batch(
            words=torch.nn.utils.rnn.pad_sequence(words, batch_first=True).to(DEVICE),
            facts=torch.tensor(facts, device=DEVICE),
            causes=torch.tensor(causes, device=DEVICE),
        )

    def batches(self, size: int, count: int) -> Iterator[Batch]:
        """Goes through the reports again and again. Those of a batch are of about one length."""
        waiting: list[list[int]] = []
        for _ in range(count):
            if not waiting:
                order = sorted(range(len(self.reports)), key=lambda row: self.lengths[row] + random.uniform(0, 15))
                waiting = [order[start : start + size] for start in range(0, len(order), size)]
                random.shuffle(waiting)
            rows = waiting.pop()
            length = max(self.lengths[row] for row in rows)
            yield Batch(self.whole.words[rows, :length], self.whole.facts[rows], self.whole.causes[rows])
