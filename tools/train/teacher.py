"""A pretrained language model, fine-tuned to tell a report's cause. It is too large to ship, and only teaches."""

import torch
from corpus import DEVICE, Batch, Corpus
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
MOST_PIECES_OF_WORD = 5
MOST_PIECES = 256

PASSES = 8
BATCH_SIZE = 128
PRETRAINED_RATE = 3e-4
OWN_RATE = 3e-3
HIDDEN_SHARE = 0.1


class Teacher(nn.Module):  # type: ignore[misc]
    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        all_pieces = self.tokenizer(corpus.words, add_special_tokens=False)["input_ids"]
        filled = [(pieces + [0] * MOST_PIECES_OF_WORD)[:MOST_PIECES_OF_WORD] for pieces in all_pieces]
        self.pieces_of_word = torch.tensor(filled, device=DEVICE)

        self.encoder = AutoModel.from_pretrained(PRETRAINED, dtype=torch.float32)
        size = self.encoder.config.hidden_size
        self.facts = nn.Linear(len(corpus.facts), size, bias=False)
        nn.init.normal_(self.facts.weight, std=0.01)
        self.causes = nn.Linear(size, len(corpus.causes))

    def pieces_of(self, words: Tensor) -> Tensor:
        """The language model's own tokens, after the one that opens a text."""
        opening = torch.full((len(words), 1), self.tokenizer.cls_token_id, device=DEVICE)
        pieces = torch.cat([opening, self.pieces_of_word[words].flatten(1)], dim=1)
        gaps_last = (pieces == 0).argsort(dim=1, stable=True)
        length = min(MOST_PIECES, int((pieces > 0).sum(dim=1).max()))
        return pieces.gather(1, gaps_last[:, :length])

    def forward(self, batch: Batch) -> Tensor:
        pieces = self.pieces_of(batch.words)
        is_there = pieces > 0
        if self.training:
            is_hidden = torch.rand(pieces.shape, device=DEVICE) < HIDDEN_SHARE
            pieces = pieces.masked_fill(is_hidden, self.tokenizer.mask_token_id)
        with torch.autocast(DEVICE, torch.bfloat16):
            vectors = self.encoder.get_input_embeddings()(pieces)
            vectors[:, 0] += self.facts(batch.facts)
            read = self.encoder(inputs_embeds=vectors, attention_mask=is_there).last_hidden_state
        mean = (read * is_there[..., None]).sum(dim=1) / is_there.sum(dim=1, keepdim=True)
        return self.causes(mean)

    def word_vectors(self) -> Tensor:
        """One of length 1 for each word of the corpus. Words of like meaning have like vectors."""
        vectors = self.encoder.get_input_embeddings()(self.pieces_of_word) * (self.pieces_of_word > 0)[..., None]
        return nn.functional.normalize(vectors.sum(dim=1), dim=1)


def rise_and_fall(optimizer: torch.optim.Optimizer, steps: int) -> torch.optim.lr_scheduler.LRScheduler:
    return torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(10 * (step + 1) / steps, 1 - step / steps))


def trained_teacher(corpus: Corpus) -> Teacher:
    teacher = Teacher(corpus)
    teacher.to(DEVICE).train()
    own = [*teacher.facts.parameters(), *teacher.causes.parameters()]
    groups = [{"params": teacher.encoder.parameters(), "lr": PRETRAINED_RATE}, {"params": own, "lr": OWN_RATE}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    steps = PASSES * len(corpus.reports) // BATCH_SIZE
    schedule = rise_and_fall(optimizer, steps)
    for batch in corpus.batches(BATCH_SIZE, steps):
        optimizer.zero_grad()
        nn.functional.cross_entropy(teacher(batch), batch.causes).backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 1)
        optimizer.step()
        schedule.step()
    teacher.eval().requires_grad_(False)
    return teacher
