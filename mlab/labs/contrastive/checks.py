"""What is true of the contrastive loss, on the embeddings that are on screen."""

import math

import numpy as np
import torch
from scipy.spatial.distance import cdist

from mlab.core.checks import Check, Theorem
from mlab.core.words import num
from mlab.labs.contrastive.algorithm import Now
from mlab.labs.contrastive.loss import SHORTEST
from mlab.labs.contrastive.measures import Contest, contest
from mlab.ml.losses import cross_entropy

ENTROPY = Theorem("The loss is a cross-entropy")
FLOOR = Theorem("The loss is above its floor")
COLLAPSE = Theorem("Total collapse gives ln N")
TWIN = Theorem("A twin of the positive costs ln 2")
GRADIENT = Theorem("The gradient agrees with autograd")
_SLACK = 1e-9


def checks(m: Now) -> list[Check]:
    c = contest(m)
    if np.linalg.norm(c.v, axis=1).min() < SHORTEST:
        theorems = ENTROPY, FLOOR, COLLAPSE, TWIN, GRADIENT
        return [t.not_applicable("A zero vector has no cosine") for t in theorems]
    return [
        _entropy(c),
        _floor(c),
        _collapse(c),
        _twin(c),
        _gradient(c, m.params.negatives),
    ]


def _listed(c: Contest) -> tuple[np.ndarray, np.ndarray]:
    """For each anchor: the rows that are its candidates, and which is the positive."""
    anchors, columns = np.arange(c.anchors), np.arange(c.candidates)
    positives = (anchors + max(1, c.anchors // 2)) % len(c.v)
    return columns + (columns >= anchors[:, None]), positives - (positives > anchors)


def _entropy(c: Contest) -> Check:
    rows, label = _listed(c)
    cosines = 1 - cdist(c.v[: c.anchors], c.v, "cosine")
    expected = cross_entropy(np.take_along_axis(cosines, rows, 1) / c.tau, label)
    return ENTROPY.test(
        np.abs(c.losses - expected).max() <= _SLACK,
        f"{num(c.loss, 4)} and {num(expected.mean(), 4)}, with the positive as label",
    )


def _floor(c: Contest) -> Check:
    least = c.losses.min()
    who = "The best anchor has " * (c.anchors > 1)
    return FLOOR.test(least >= c.floor - _SLACK, f"{who}{num(least)} ≥ {num(c.floor)}")


def _collapse(c: Contest) -> Check:
    least = c.cosines.min()
    if not c.collapsed:
        return COLLAPSE.not_applicable(f"No collapse: a cosine is {num(least)}")
    # No two scores differ by more than (1 − least)/τ, and so neither can these.
    expected = math.log(c.candidates)
    return COLLAPSE.test(
        abs(c.loss - expected) <= (1 - least) / c.tau + _SLACK,
        f"{num(c.loss, 5)}, and ln {c.candidates} = {num(expected, 5)}",
    )


def _twin(c: Contest) -> Check:
    if not (np.abs(c.u[c.order[1:]] - c.u[c.positive]).max(axis=1) < 1e-13).any():
        return TWIN.not_applicable("No negative points where the positive does")
    found = c.losses[c.anchor]
    return TWIN.test(found >= math.log(2) - _SLACK, f"{num(found, 4)} ≥ 0.6931")


def _gradient(c: Contest, negatives: bool) -> Check:
    rows, label = (torch.tensor(a) for a in _listed(c))
    functional = torch.nn.functional
    with torch.enable_grad():
        v = torch.tensor(c.v, requires_grad=True)
        u = functional.normalize(v)
        z = (u[: c.anchors] @ u.T).gather(1, rows) / c.tau
        value = (functional.cross_entropy if negatives else functional.nll_loss)(
            z, label
        )
        (expected,) = torch.autograd.grad(value, v)
    size = 1 / (c.tau * np.linalg.norm(c.v, axis=1).min())  # of the largest possible
    gap = np.abs(c.gradient(negatives) - expected.numpy()).max()
    return GRADIENT.test(gap <= _SLACK * size, f"They differ by {num(gap, 1)} at most")
