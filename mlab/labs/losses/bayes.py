"""Two Gaussian classes, for which every true risk can be computed."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr

from mlab.labs.losses.params import Params

LABELS = np.array([[-1.0], [1.0]])


def bell(u: np.ndarray) -> np.ndarray:
    return np.exp(-u * u / 2) / math.sqrt(2 * math.pi)


@dataclass(frozen=True)
class World:
    """Each array is (2, 1): class −1, then class +1."""

    priors: np.ndarray
    means: np.ndarray
    spreads: np.ndarray

    def joint(self, x: np.ndarray) -> np.ndarray:
        """(2, n): P(y) p(x | y)."""
        return self.priors * bell((x - self.means) / self.spreads) / self.spreads

    @property
    def odds(self) -> tuple[float, float, float]:
        """log η/(1 − η) = a x² + b x + c."""
        m, s = self.means, self.spreads
        terms = -1 / (2 * s**2), m / s**2, -(m**2) / (2 * s**2) - np.log(s)
        a, b, c = (float((LABELS * term).sum()) for term in terms)
        return a, b, c + float(logit(self.priors[1, 0]))

    def log_odds(self, x: np.ndarray) -> np.ndarray:
        """The Bayes rule is its sign, which is that of 2η − 1."""
        a, b, c = self.odds
        return a * x**2 + b * x + c

    def posterior(self, x: np.ndarray) -> np.ndarray:
        return expit(self.log_odds(x))

    @property
    def thresholds(self) -> np.ndarray:
        """Where η crosses ½: nowhere, once or twice."""
        a, b, c = self.odds
        if math.isinf(c) or b * b <= 4 * a * c:
            return np.empty(0)
        q = -(b + math.sqrt(b * b - 4 * a * c)) / 2  # b ≥ 0, so nothing cancels
        return np.sort([c / q, q / a] if a else [c / q]) + 0.0

    @property
    def bayes_error(self) -> float:
        """Between thresholds, the rule loses the lighter class."""
        edges = np.array([-np.inf, *self.thresholds, np.inf])
        masses = self.priors * np.diff(ndtr((edges - self.means) / self.spreads))
        return float(masses.min(axis=0).sum())

    def error(self, t: np.ndarray) -> np.ndarray:
        """Of the rule sign(x − t)."""
        return (self.priors * ndtr(LABELS * (t - self.means) / self.spreads)).sum(0)

    def hinge_risk(self, t: np.ndarray, steepness: float) -> np.ndarray:
        """Of the score f = steepness (x − t). In each class, 1 − y f is Gaussian."""
        mean = 1 - LABELS * steepness * (self.means - t)
        spread = steepness * self.spreads
        positive_part = mean * ndtr(mean / spread) + spread * bell(mean / spread)
        return (self.priors * positive_part).sum(axis=0)

    def excesses(self, t: np.ndarray, steepness: float) -> np.ndarray:
        """(2, n): the 0-1 and hinge risks, less the least that any score has."""
        least = self.bayes_error  # the hinge's is twice this, at f = ±1
        excess = self.error(t) - least, self.hinge_risk(t, steepness) - 2 * least
        return np.maximum(excess, 0)


def world(p: Params) -> World:
    priors, spreads = [[1 - p.prior], [p.prior]], [[1.0], [p.spread]]
    return World(np.array(priors), LABELS * p.gap / 2, np.array(spreads))
