"""Losses, entry by entry, each with its slope. Logarithms are natural."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax

Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Loss:
    title: str
    value: Function
    slope: Function  # at a kink, the subgradient nearest to 0


def _zero_one(z: np.ndarray) -> np.ndarray:
    return np.where(z <= 0, 1.0, 0.0)  # a score of 0 is a mistake for either label


# Of the margin z = y f(x), with y = ±1.
ZERO_ONE = Loss("0-1", _zero_one, lambda z: 0.0 * z)
HINGE = Loss("Hinge", lambda z: np.maximum(0, 1 - z), lambda z: -1.0 * (z < 1))
LOGISTIC = Loss("Logistic", lambda z: np.logaddexp(0, -z), lambda z: -expit(-z))
PERCEPTRON = Loss("Perceptron", lambda z: np.maximum(0, -z), lambda z: -1.0 * (z < 0))
SQUARED = Loss("Squared", lambda z: (1 - z) ** 2, lambda z: 2 * (z - 1))
EXPONENTIAL = Loss("Exponential", lambda z: np.exp(-z), lambda z: -np.exp(-z))
# In base 2 the logistic loss is 1 at z = 0, and so lies above the 0-1 loss.
LOGISTIC_BASE_2 = Loss(
    "Logistic, base 2",
    lambda z: LOGISTIC.value(z) / np.log(2),
    lambda z: LOGISTIC.slope(z) / np.log(2),
)


def kinked(left: float, right: float) -> Loss:
    """Through (0, 1) with a slope on each side, and never below 0."""
    at_zero = sorted([left, 0.0, right])[1]

    def value(z: np.ndarray) -> np.ndarray:
        return np.maximum(0, 1 + np.where(z < 0, left, right) * z)

    def slope(z: np.ndarray) -> np.ndarray:
        side = np.where(z < 0, left, np.where(z > 0, right, at_zero))
        return side * (1 + side * z > 0)

    return Loss("Your slopes", value, slope)


# Of the residual r = f(x) − y.
QUADRATIC = Loss("Quadratic", lambda r: r * r, lambda r: 2 * r)
ABSOLUTE = Loss("Absolute", np.abs, np.sign)


def cross_entropy(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(n,) from logits (n, K) and classes 0 to K − 1."""
    return -np.take_along_axis(log_softmax(logits, axis=1), y[:, None], axis=1)[:, 0]
