"""The small network that ships. src/explain/word_network.cpp computes the same from its table.

A word's vector is the sum of its own row and its stem's. Each filter responds to every window of three words, and
to the report's facts. A cause's score is a weighted sum of each filter's strongest response.
"""

from collections import Counter

import torch
from corpus import DEVICE, Batch, Corpus
from torch import Tensor, nn

WORD_SIZE = 32
WINDOW_SIZE = 3
FILTER_COUNT = 384
WORD_UNIT = 0.05
FILTER_UNIT = 0.001
LEAST_REPORTS_WITH_FORM = 2


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        self.corpus = corpus
        counts = Counter(form for report in corpus.reports for form in {*report.words, *report.stems})
        self.forms = sorted(form for form, count in counts.items() if count >= LEAST_REPORTS_WITH_FORM)
        # Row 0 stays empty.
        rows = {form: row for row, form in enumerate(self.forms, start=1)}
        rows_of_word = [[0, 0]]
        for word in corpus.words[1:]:
            stem = corpus.stems[word]
            rows_of_word.append([rows.get(stem, 0), 0 if word == stem else rows.get(word, 0)])
        self.rows_of_word = torch.tensor(rows_of_word, device=DEVICE)

        self.vectors = nn.Embedding(1 + len(self.forms), WORD_SIZE, padding_idx=0)
        self.vectors.weight.data *= 0.1
        self.window = nn.Linear(WINDOW_SIZE * WORD_SIZE, FILTER_COUNT, bias=False)
        self.facts = nn.Linear(len(corpus.facts), FILTER_COUNT, bias=False)
        self.causes = nn.Linear(FILTER_COUNT, len(corpus.causes), bias=False)

    def strongest_responses(self, batch: Batch) -> Tensor:
        vectors = self.vectors(self.rows_of_word[batch.words]).sum(dim=2)
        padded = nn.functional.pad(vectors, (0, 0, 1, 1))
        windows = torch.cat([padded[:, :-2], vectors, padded[:, 2:]], dim=2)
        responses = self.window(windows) + self.facts(batch.facts)[:, None]
        return (responses.relu() * (batch.words > 0)[..., None]).amax(dim=1)

    def forward(self, batch: Batch) -> Tensor:
        return self.causes(self.strongest_responses(batch))

    def table(self) -> str:
        window_names = [f"<window {place}>" for place in range(WINDOW_SIZE * WORD_SIZE)]
        cause_names = [f"<{cause}>" for cause in self.corpus.causes]
        rows = [
            *table_rows(self.forms, self.vectors.weight[1:] / WORD_UNIT),
            *table_rows(window_names, self.window.weight.T / FILTER_UNIT),
            *table_rows(self.corpus.facts, self.facts.weight.T / FILTER_UNIT),
            *table_rows(cause_names, self.causes.weight / FILTER_UNIT),
        ]
        heading = ["# Written by ./dev train network. tools/train/network.py describes it.", "row\tnumbers"]
        return "\n".join(heading + sorted(rows)) + "\n"


def table_rows(names: list[str], weights: Tensor) -> list[str]:
    rounded = weights.round().int().tolist()
    return [f"{name}\t{' '.join(map(str, numbers))}" for name, numbers in zip(names, rounded, strict=True)]
