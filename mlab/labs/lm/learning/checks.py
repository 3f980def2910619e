"""Theorems on the network in training."""

from itertools import product

import numpy as np
import torch

from mlab.core.checks import Check, Theorem
from mlab.core.words import num
from mlab.labs.lm.glance import surprises
from mlab.labs.lm.learning.exam import Now, marks_at, page_at
from mlab.labs.lm.learning.objective import outcome
from mlab.labs.lm.learning.task import Examples
from mlab.labs.lm.learning.toys import FIRST, stationary, transitions
from mlab.labs.lm.theorems import counted, exact, shortened, summed, uniform
from mlab.ml.transformer.training import shifted, token_losses

FLOOR = Theorem("The expected loss is at least the entropy")
_LETTERS = 4  # every text of this length is tried


def checks(m: Now) -> list[Check]:
    page = m.once(page_at)
    found = [summed(page.model, shortened(page.model, page.question))]
    if m.params.mode == "markov":
        found.insert(0, floor(m))
    return [*found, even_guess(m), counted(page.model.net)]


def even_guess(m: Now) -> Check:
    """With every weight at 0, all the scores are equal."""
    task, row = m.state.task, np.full((2, 2), FIRST)
    examples = Examples(*shifted(row))
    blank = torch.zeros(len(m.state.weights), dtype=torch.float64)
    return uniform(outcome(task, blank, examples).loss.item(), len(task.letters))


def floor(m: Now) -> Check:
    """The expectation is exact: each possible text is weighted by its chance."""
    task, chain = m.state.task, transitions(m.params.predictability)
    texts = np.array(list(product(range(len(chain)), repeat=_LETTERS)))
    chances = stationary(chain)[texts[:, 0]] * chain[shifted(texts)].prod(axis=1)
    with torch.no_grad():
        losses = token_losses(exact(m.once(page_at).model.net), shifted(FIRST + texts))
    expected, least = (
        float(chances @ losses.mean(dim=1).numpy()),
        task.levels["entropy"],
    )
    scores = m.once(marks_at).scores
    sampled = surprises(scores.reshape(-1, scores.shape[-1]), task.exam.targets.ravel())
    rows = sampled.reshape(len(scores), -1).mean(axis=1)
    band = 2 * rows.std(ddof=1) / np.sqrt(len(rows))
    detail = (
        f"{num(expected, 4)} over all texts of {_LETTERS} letters, against "
        f"{num(least, 4)}. The held-out sample gives "
        f"{num(sampled.mean())} ± {num(band, 2)}"
    )
    if m.params.cheats:
        return FLOOR.not_applicable(f"It needs the causal mask: {detail}.")
    return FLOOR.test(expected >= least - 1e-9, detail)
