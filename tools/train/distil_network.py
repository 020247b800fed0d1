"""Fits data/explain/word_network.tsv. Run it as ./dev train network, on a machine with a GPU.

There are too few labelled reports for the network to learn from. So it learns to answer as several teachers do on
average, on millions of variations of them.
"""

import random
import sys
from dataclasses import replace

import torch
from corpus import DEVICE, Batch, Corpus
from network import Network
from reports import ROOT, labelled_texts, read_reports
from teacher import Teacher, rise_and_fall, trained_teacher
from torch import Tensor, nn

TEACHER_COUNT = 2
STEPS = 5000
BATCH_SIZE = 512
RATE = 6e-3
WEIGHT_DECAY = 0.03
TEMPERATURE = 2

SPLICE_CHANCE = 0.6
MOST_REPLACED_SHARE = 0.3
NEIGHBOUR_COUNT = 12


def chances(*shape: int) -> Tensor:
    return torch.rand(shape, device=DEVICE)


def spliced(words: Tensor) -> Tensor:
    """Some reports get a stretch of another's words."""
    count, length = words.shape
    others = words[torch.randperm(count, device=DEVICE)].roll(random.randrange(length), dims=1)
    place = torch.arange(length, device=DEVICE) / length
    start = chances(count, 1)
    is_in_stretch = (place > start) & (place < start + 0.8 * chances(count, 1))
    return torch.where(is_in_stretch & (chances(count, 1) < SPLICE_CHANCE) & (words > 0) & (others > 0), others, words)


def partly_replaced(words: Tensor, others: Tensor) -> Tensor:
    share = MOST_REPLACED_SHARE * chances(len(words), 1)
    return torch.where((chances(*words.shape) < share) & (words > 0), others, words)


class Variations:
    def __init__(self, corpus: Corpus, teacher: Teacher) -> None:
        self.used_words = corpus.whole.words[corpus.whole.words > 0]
        vectors = teacher.word_vectors()
        self.neighbours = torch.cat([(part @ vectors.T).topk(NEIGHBOUR_COUNT).indices for part in vectors.split(2000)])

    def of(self, batch: Batch) -> Batch:
        words = spliced(spliced(batch.words))
        words = partly_replaced(words, self.neighbours[words, torch.randint_like(words, NEIGHBOUR_COUNT)])
        words = partly_replaced(words, self.used_words[torch.randint_like(words, len(self.used_words))])
        return replace(batch, words=words)


def distil(network: Network, teachers: list[Teacher], corpus: Corpus) -> None:
    variations = Variations(corpus, teachers[0])
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = rise_and_fall(optimizer, STEPS)
    for batch in map(variations.of, corpus.batches(BATCH_SIZE, STEPS)):
        # One teacher a step costs less than all, and comes to their average in the end.
        wanted = (random.choice(teachers)(batch) / TEMPERATURE).softmax(dim=1)
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(batch) / TEMPERATURE, wanted).backward()
        optimizer.step()
        schedule.step()


def fitted_table(corpus: Corpus) -> str:
    random.seed(0)
    torch.manual_seed(0)
    teachers = [trained_teacher(corpus) for _ in range(TEACHER_COUNT)]
    network = Network(corpus)
    distil(network.to(DEVICE), teachers, corpus)
    return network.table()


if __name__ == "__main__":
    table = fitted_table(Corpus(read_reports(list(labelled_texts()), printer=sys.argv[1])))
    (ROOT / "data/explain/word_network.tsv").write_text(table, "utf-8")
