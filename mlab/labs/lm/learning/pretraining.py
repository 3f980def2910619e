"""Learning from text alone. The last tenth is held out."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mlab.labs.lm.learning.task import (
    EXAM_SEED,
    EXAM_TOKENS,
    Examples,
    Task,
    design_for,
)
from mlab.labs.lm.params import Params
from mlab.ml.language.tokens import Letters
from mlab.ml.transformer.training import UNSCORED, masked, passages, shifted

PAGE = 160  # tokens at the exam's start that run on unbroken, for reading


@dataclass(frozen=True, eq=False)
class Corpus:
    letters: Letters
    learnt: np.ndarray
    held_out: np.ndarray  # the same array, if a tenth would not hold one target

    @cached_property
    def _counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        size, ids = len(self.letters), self.learnt.astype(np.int32)
        pairs, together = np.unique(ids[:-1] * size + ids[1:], return_counts=True)
        first, alone = (np.bincount(part, minlength=size) for part in (ids[:-1], ids))
        return pairs, together, first, (alone + 1) / (len(ids) + size)

    def bigram_losses(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """By counting pairs. One more count is shared out by the letters' frequency."""
        pairs, together, first, frequency = self._counts
        wanted = before * len(self.letters) + after
        at = pairs.searchsorted(wanted).clip(max=len(pairs) - 1)
        seen = together[at] * (pairs[at] == wanted)
        return -np.log((seen + frequency[after]) / (first[before] + 1))


@lru_cache(3)
def corpus_of(text: str, letters: Letters | None = None) -> Corpus:
    letters = letters or Letters.of(text)
    ids = letters.ids(text)
    if len(ids) < 20:
        return Corpus(letters, ids, ids)
    return Corpus(letters, *np.split(ids, [len(ids) * 9 // 10]))


def spread(ids: np.ndarray, length: int) -> np.ndarray:
    """(rows, length + 1), from all over `ids`. No target is in two of them."""
    length = min(length, len(ids) - 1)
    starts = np.arange(0, len(ids) - length, length)
    page, rest = np.split(starts, [-(-PAGE // length)])
    more = min(EXAM_TOKENS // length - len(page), len(rest))
    starts = np.append(page, rest[np.arange(more) * len(rest) // max(more, 1)])
    return ids[starts[:, None] + np.arange(length + 1)].astype(np.int64)


def pretraining(text: str, p: Params) -> Task:
    corpus = corpus_of(text)
    length = min(p.context, len(corpus.learnt) - 1)
    rows = spread(corpus.held_out, length)
    bigram = corpus.bigram_losses(*shifted(rows))

    def examples(
        rows: np.ndarray, ids: np.ndarray, rng: np.random.Generator
    ) -> Examples:
        if not p.masks:
            return Examples(*shifted(rows))
        rows, follows = rows[:, 1:], None
        if p.next_sentence:
            rows, follows = paired(rows, ids, rng)
        hidden = (rng.random(rows.shape) < p.mask_rate) & (rows != Letters.start)
        return Examples(*masked(rows, hidden, Letters.mask), follows)

    def draw(count: int, rng: np.random.Generator) -> Examples:
        return examples(
            passages(corpus.learnt, count, length + 1, rng), corpus.learnt, rng
        )

    exam = examples(rows, corpus.held_out, np.random.default_rng(EXAM_SEED))
    if exam.labels is None and (scored := exam.targets != UNSCORED).any():
        bigram = bigram[scored]  # on the very same targets
    return Task(
        corpus.letters,
        design_for(corpus.letters, length + 2 * (exam.labels is not None), p),
        draw,
        exam,
        "hidden" if p.masks else "next",
        {"bigram": float(bigram.mean())},
        corpus.held_out is not corpus.learnt,
    )


def paired(
    rows: np.ndarray, ids: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """<s> A <s> B. Half of the time, B comes from somewhere else."""
    (count, length), half = rows.shape, rows.shape[1] // 2
    follows = rng.permutation(count + 1)[:count] % 2 == 1
    elsewhere = passages(ids, count, length - half, rng)
    second = np.where(follows[:, None], rows[:, half:], elsewhere)
    start = np.full((count, 1), Letters.start)
    return np.hstack([start, rows[:, :half], start, second]), follows
