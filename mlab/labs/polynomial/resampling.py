"""Bias and variance: fit many training sets drawn round one known curve m."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from mlab.core.points import Points
from mlab.data.generators import CURVE_REACH, CURVES
from mlab.labs.polynomial.algorithm import Learner, fit, squared

SIZES = (16, 32, 64, 128, 256, 512, 1024)  # of the training set, to compare
TEST_POINTS = 50  # fresh ones for each fit
_BATCH = 200_000  # matrix entries at a time, which stay in the processor's cache


class Truth(NamedTuple):
    """y = m(x) + Gaussian noise, with x uniform."""

    name: str
    noise: float  # its standard deviation

    def m(self, x: np.ndarray) -> np.ndarray:
        return CURVES[self.name](x)

    def draw_x(self, rng: np.random.Generator, *shape: int) -> np.ndarray:
        return rng.uniform(-CURVE_REACH, CURVE_REACH, shape)

    def draw_y(self, rng: np.random.Generator, x: np.ndarray) -> np.ndarray:
        return self.m(x) + self.noise * rng.standard_normal(x.shape)


def truth_of(data: Points) -> Truth | None:
    source = data.source
    if data.edited or source is None or source.name not in CURVES:
        return None
    return Truth(source.name, source.noise or 0.0)


@cache
def quadrature(degree: int) -> tuple[np.ndarray, np.ndarray]:
    """Places and weights for a mean over x, exact for the square of a polynomial."""
    places, weights = np.polynomial.legendre.leggauss(max(96, degree + 1))
    return CURVE_REACH * places, weights / 2


@np.errstate(over="ignore", invalid="ignore")
def decompose(fits: np.ndarray, m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bias² and variance at each x. The first axis of `fits` runs over the sets."""
    mean = fits.mean(axis=0)  # f̄(x)
    bias_squared = squared(mean - m)  # against m, and not the noisy y
    variance = squared(fits - mean).mean(axis=0)  # over sets, not sets − 1
    return bias_squared, variance


class Plan(NamedTuple):
    truth: Truth
    learner: Learner
    sets: int
    fixed_x: bool
    seed: int


@dataclass(frozen=True, eq=False)
class Study:
    x: np.ndarray  # (places,)
    fits: np.ndarray  # (sets, degrees, places)
    parts: np.ndarray  # (3, degrees): noise, variance and bias², averaged over x
    test_errors: np.ndarray  # (sets, degrees, TEST_POINTS), squared


@np.errstate(over="ignore")
def resample(plan: Plan, n: int, own_x: np.ndarray | None = None) -> Study:
    """Fit `plan.sets` sets of n points. No fit is dropped, however wild."""
    truth, learner = plan.truth, plan.learner
    for_x, for_y, for_test = np.random.default_rng(plan.seed).spawn(3)
    if own_x is None:
        own_x = truth.draw_x(for_x.spawn(1)[0], n)
    places, weights = quadrature(learner.degree)
    test_x = truth.draw_x(for_test, plan.sets, TEST_POINTS)
    test_y = truth.draw_y(for_test, test_x)
    fits = np.empty((plan.sets, learner.degree + 1, len(places)))
    test_errors = np.empty((plan.sets, learner.degree + 1, TEST_POINTS))

    batch = max(1, _BATCH // ((n + len(places)) * (learner.degree + 1)))
    for first in range(0, plan.sets, batch):
        rows, sets = slice(first, first + batch), min(batch, plan.sets - first)
        x = np.tile(own_x, (sets, 1)) if plan.fixed_x else truth.draw_x(for_x, sets, n)
        f = fit(x, truth.draw_y(for_y, x), learner)
        fits[rows] = f.every_degree(places[None])
        test_errors[rows] = squared(f.every_degree(test_x[rows]) - test_y[rows, None])

    bias_squared, variance = decompose(fits, truth.m(places))
    noise = np.full(learner.degree + 1, truth.noise**2)
    parts = np.array([noise, variance @ weights, bias_squared @ weights])
    return Study(places, fits, parts, test_errors)


# Each holds every degree, so moving the degree's slider finds its fits here.


@lru_cache(1)
def study_of(plan: Plan, data: Points) -> Study:
    return resample(plan, len(data), data.x[:, 0])


@lru_cache(1)
def parts_by_size(plan: Plan) -> np.ndarray:
    """(3, degrees, sizes)"""
    return np.stack([resample(plan, n).parts for n in SIZES], axis=-1)
