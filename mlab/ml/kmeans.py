"""The pieces of k-means, for points x of shape (n, d)."""

import numpy as np

_CACHED = 16_384  # numbers at a time that stay in the cache


def squared_distances(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(k, n). From differences: expanding the square would cancel far from 0."""
    squares = np.zeros((len(centres), len(x)))
    block = max(1, _CACHED // max(len(x), 1))
    for first in range(0, len(centres), block):
        rows = slice(first, first + block)
        for column, places in zip(x.T, centres[rows].T, strict=True):
            gaps = column - places[:, None]
            squares[rows] += np.square(gaps, out=gaps)
    return squares


def least(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The argmin and min along axis 0. numpy's argmin crawls along a short axis."""
    lowest = costs.min(axis=0)
    if lowest.size < 1_000:
        return costs.argmin(axis=0), lowest
    index = np.zeros(lowest.shape, np.min_scalar_type(len(costs)))
    later = np.ones(lowest.shape, bool)
    for cost in costs[:-1]:
        later &= cost > lowest
        index += later.view(np.uint8)
    return index.astype(int), lowest


def assign(x: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    """Each point's nearest centre, the earlier of equals, and the sum of squares."""
    nearest, squares = least(squared_distances(x, centres))
    return nearest, float(squares.sum())


def means(x: np.ndarray, assignment: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The mean of each cluster. The centre of an empty one stays where it is."""
    counts = np.maximum(np.bincount(assignment, minlength=len(centres)), 1)
    moved = centres.astype(float)
    for column, places in zip(x.T, moved.T, strict=True):
        places[assignment] = column  # measuring from a member keeps the precision
        pulls = np.bincount(assignment, column - places[assignment], len(centres))
        places += pulls / counts
    return moved


def sum_of_squares(x: np.ndarray, assignment: np.ndarray, centres: np.ndarray) -> float:
    gaps = x.T - centres.T.take(assignment, axis=1)
    return float(np.square(gaps, out=gaps).sum())


def plus_plus(x: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each centre is a point, drawn in proportion to its squared distance from those
    before it. x must hold k distinct points."""
    return extended(x, x[:0], k, rng)


def extended(
    x: np.ndarray,
    centres: np.ndarray,
    k: int,
    rng: np.random.Generator,
    draws: int = 1,
    power: float = 1,
) -> np.ndarray:
    """`centres`, with points added until there are k. A point's chance goes with its
    squared distance to this `power`, and the best of `draws` is kept."""
    if not len(centres):
        centres = x[[rng.integers(len(x))]]
    while len(centres) < k:
        nearest = squared_distances(x, centres).min(axis=0)
        chance = np.where(nearest > 0, nearest**power, 0) + (not nearest.any())
        drawn = x[rng.choice(len(x), draws, p=chance / chance.sum())]
        left = np.minimum(nearest, squared_distances(x, drawn)).sum(axis=1)
        centres = np.vstack([centres, drawn[left.argmin()]])
    return centres
