"""The pieces of k-means, for points x of shape (n, d)."""

import numpy as np


def squared_distances(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(k, n). From differences: expanding the square would cancel far from 0."""
    squares = np.zeros((len(centres), len(x)))
    for column, places in zip(x.T, centres.T, strict=True):
        squares += np.square(column - places[:, None])
    return squares


def assign(x: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    """Each point's nearest centre, the earlier of equals, and the sum of squares."""
    squares = squared_distances(x, centres)
    return squares.argmin(axis=0), float(squares.min(axis=0).sum())


def means(x: np.ndarray, assignment: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The mean of each cluster. The centre of an empty one stays where it is."""
    counts = np.bincount(assignment, minlength=len(centres))
    offsets = (x - centres[assignment]).T
    pulls = [np.bincount(assignment, column, len(centres)) for column in offsets]
    return centres + np.column_stack(pulls) / np.maximum(counts, 1)[:, None]


def plus_plus(x: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each centre is a point, drawn in proportion to its squared distance from those
    before it. x must hold k distinct points."""
    rows = [int(rng.integers(len(x)))]
    nearest = squared_distances(x, x[rows])[0]
    while len(rows) < k:
        rows.append(int(rng.choice(len(x), p=nearest / nearest.sum())))
        nearest = np.minimum(nearest, squared_distances(x, x[rows[-1:]])[0])
    return x[rows]
