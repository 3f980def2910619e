"""At one input, the label is +1 with chance η. Which score is best?"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mlab.labs.losses.shapes import Shape
from mlab.ml.losses import Loss

Values = np.ndarray | float

# A slight kink misleads only close to ½, so the posteriors crowd there.
_AWAY = np.union1d(np.arange(1, 101) / 200, [*10.0 ** np.arange(-7, -2), 0.499])
POSTERIORS = np.concatenate([0.5 - _AWAY[::-1], [0.5], 0.5 + _AWAY])


def risk(loss: Loss, eta: Values, a: np.ndarray) -> np.ndarray:
    """The expected loss of the score a."""
    return eta * loss.value(a) + (1 - eta) * loss.value(-a)


def risk_slope(loss: Loss, eta: Values, a: np.ndarray) -> np.ndarray:
    return eta * loss.slope(a) - (1 - eta) * loss.slope(-a)


@dataclass(frozen=True)
class Best:
    """For each η, every score from `low` to `high` has the least risk."""

    low: np.ndarray
    high: np.ndarray
    risk: np.ndarray

    @property
    def score(self) -> np.ndarray:
        """The one nearest to 0."""
        return np.clip(0.0, self.low, self.high)


def minimise(shape: Shape, eta: np.ndarray) -> Best:
    loss, reach = shape.loss, shape.reach
    if shape.convex:  # the slope only rises, so it leads to the bottom
        ends = _valley(loss, eta, -reach + 0 * eta, reach + 0 * eta)
    else:
        ends = _search(shape, eta)
    least = risk(loss, eta, ends).min(axis=0)
    # Still falling at the edge: no finite score is best.
    endless = np.abs(ends) > 0.999 * reach
    low, high = np.where(endless, np.copysign(np.inf, ends), ends)
    return Best(low, high, least)


def _valley(
    loss: Loss, eta: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """(2, m): where the risk stops falling, and where it starts to rise."""
    at = np.arcsinh([low, low])  # in these units, large scores are found as fast
    end = np.arcsinh(high)
    stride = end - at
    level = np.array([[0.0], [np.nextafter(0, 1)]])  # the second crosses flat ground
    for _ in range(62):
        stride *= 0.51  # not quite halves, so as never to land on a kink at 0
        ahead = np.minimum(at + stride, end)
        falling = risk_slope(loss, eta, np.sinh(ahead)) < level
        np.copyto(at, ahead, where=falling)
    return np.sinh(at).clip(low, high).round(12) + 0.0


def _search(shape: Shape, eta: np.ndarray) -> np.ndarray:
    """Without convexity: try every score on a grid, then refine the best."""
    loss, grid, rows = shape.loss, shape.grid, np.arange(len(eta))
    risks = risk(loss, eta[:, None], grid)  # (m, scores)
    least = risks.min(axis=1)
    rounding = 1e-13 * (least + loss.value(np.zeros(1)))
    worse = risks > (least + rounding)[:, None]
    # Of separate stretches that tie, take the last.
    last = len(grid) - 1 - worse[:, ::-1].argmin(axis=1)
    index = np.arange(len(grid))
    first = 1 + np.where(worse & (index < last[:, None]), index, -1).max(axis=1)
    before, after = np.maximum(first - 1, 0), np.minimum(last + 1, len(grid) - 1)
    refined = _valley(loss, eta, grid[before], grid[after])
    ends = np.where(
        risk(loss, eta, refined) <= least + rounding, refined, grid[[first, last]]
    )
    ends[0, first == 0], ends[1, last == len(grid) - 1] = -shape.reach, shape.reach
    # A floor that is met within rounding, and kept to the edge, is an asymptote.
    gentle = risks[rows, [before, after]] < least + 1_000 * rounding
    ends[:, gentle[0] & (grid[first] > 1) & (last == after)] = shape.reach
    ends[:, gentle[1] & (grid[last] < -1) & (first == before)] = -shape.reach
    return ends


@lru_cache(32)
def curve(shape: Shape) -> Best:
    """At each of POSTERIORS."""
    return minimise(shape, POSTERIORS)


@lru_cache(32)
def best_at(shape: Shape, eta: float) -> Best:
    return minimise(shape, np.array([eta]))


def agrees_with_bayes(best: Best, eta: Values) -> np.ndarray:
    """Whether every best score has the sign of 2η − 1. At ½ either label is right."""
    return np.where(eta > 0.5, best.low > 0, best.high < 0) | (eta == 0.5)


def calibrated(shape: Shape) -> bool:
    return bool(agrees_with_bayes(curve(shape), POSTERIORS).all())
