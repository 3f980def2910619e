"""Second tasks for a pre-trained model. Their labels are computed by rules."""

import re
from functools import lru_cache

import numpy as np

from mlab.labs.lm.learning.pretraining import corpus_of
from mlab.labs.lm.learning.task import EXAM_SEED, Examples, Task
from mlab.labs.lm.params import Params
from mlab.ml.language.models import bundled_model
from mlab.ml.transformer.training import UNSCORED, passages, shifted

LENGTH = 32  # of a passage
STRETCH = 20  # of a twin
SHORTEST = 20 * LENGTH  # text, so that its last tenth holds some passages
Starts = tuple[np.ndarray, np.ndarray]  # of the passages labelled no, and yes


@lru_cache(2)
def sorted_passages(text: str, keywords: str) -> tuple[Starts, Starts]:
    """Of the part to learn from, and of the held-out part, each counted by itself."""
    words = "|".join(map(re.escape, re.findall(r"[^\s,]+", keywords))) or "(?!)"
    has = np.zeros(len(text), bool)
    for found in re.finditer(rf"(?<!\w)(?:{words})(?!\w)", text, re.IGNORECASE):
        has[max(found.end() - LENGTH, 0) : found.start() + 1] = True
    learnt, held_out = (part[:-LENGTH] for part in np.split(has, [len(has) * 9 // 10]))
    return (
        (np.flatnonzero(~learnt), np.flatnonzero(learnt)),
        (np.flatnonzero(~held_out), np.flatnonzero(held_out)),
    )


def classifying(text: str, p: Params) -> Task:
    """Does a passage have one of the keywords? Every second one does."""
    design, letters, _ = bundled_model(p.base)
    corpus = corpus_of(text, letters)
    learnt, held_out = sorted_passages(text, p.keywords)

    def examples(
        ids: np.ndarray, starts: Starts, count: int, rng: np.random.Generator
    ) -> Examples:
        labels = (np.arange(count) + rng.integers(2)) % 2 == 1
        no, yes = (rng.choice(places, count) for places in starts)
        rows = ids[np.where(labels, yes, no)[:, None] + np.arange(LENGTH + 1)]
        return Examples(*shifted(rows.astype(np.int64)), labels)

    exam = examples(corpus.held_out, held_out, 64, np.random.default_rng(EXAM_SEED))
    bigram = corpus.bigram_losses(exam.inputs, exam.targets)
    return Task(
        letters,
        design,
        lambda count, rng: examples(corpus.learnt, learnt, count, rng),
        exam,
        levels={"bigram": float(bigram.mean())},
        base=p.base,
    )


def matching(text: str, p: Params) -> Task:
    """Twins are two stretches that share about half of their letters."""
    design, letters, _ = bundled_model(p.encoder)
    corpus = corpus_of(text, letters)

    def twins(ids: np.ndarray, count: int, rng: np.random.Generator) -> Examples:
        rows = passages(ids, count, STRETCH * 3 // 2, rng)
        inputs = np.vstack([rows[:, :STRETCH], rows[:, -STRETCH:]])
        return Examples(inputs, np.full_like(inputs, UNSCORED))

    return Task(
        letters,
        design,
        lambda count, rng: twins(corpus.learnt, count, rng),
        twins(corpus.held_out, 32, np.random.default_rng(EXAM_SEED)),
        "twin",
        {"guess": float(np.log(32))},
        base=p.encoder,
    )
