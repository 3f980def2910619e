"""Choosing a degree from the data alone."""

from functools import lru_cache

import numpy as np

from mlab.core.points import Points
from mlab.labs.polynomial.algorithm import Learner, fit, squared


def deal(n: int, folds: int, seed: int) -> np.ndarray:
    """The fold of each point."""
    return np.random.default_rng(seed).permutation(n) % folds


@lru_cache(2)  # moving the degree's slider asks the same question again
@np.errstate(over="ignore")
def cross_validate(
    data: Points, learner: Learner, folds: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """(folds, degrees): each fold's error when left out. Also the folds' sizes."""
    x, y = data.x.T, data.y[None]  # (1, n)
    fold, errors = deal(len(data), folds, seed), []
    for number in range(min(folds, len(data))):
        out = fold == number
        f = fit(x[:, ~out], y[:, ~out], learner)
        errors.append(squared(f.every_degree(x[:, out]) - y[:, out])[0].mean(axis=1))
    return np.array(errors), np.bincount(fold)


def best_degree(errors: np.ndarray, rounding: float = 0.0) -> int:
    """The lowest of those that tie for the least error."""
    return int(np.argmax(errors <= errors.min() * (1 + 1e-9) + rounding))
