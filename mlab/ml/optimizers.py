"""First-order update rules, in torch.optim's form, and a line search.

Each works coordinate by coordinate, so the same lines serve
a float, a numpy array and a tensor. Nothing is changed in place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

NAMES = {
    "sgd": "SGD",
    "momentum": "Momentum",
    "nesterov": "Nesterov",
    "adagrad": "AdaGrad",
    "rmsprop": "RMSProp",
    "adam": "Adam",
}
ARMIJO = 0.5  # a backtracking step must gain this share of t‖g‖²
HALVINGS = 60


@dataclass
class Memory:
    steps: int = 0
    velocity: Any = 0.0  # a decaying sum, or mean, of gradients
    squares: Any = 0.0  # the same of their squares


def sgd(g: Any, m: Memory, beta: Any) -> Any:
    return g


def momentum(g: Any, m: Memory, beta: Any) -> Any:
    m.velocity = beta * m.velocity + g
    return m.velocity


def nesterov(g: Any, m: Memory, beta: Any) -> Any:
    return g + beta * momentum(g, m, beta)  # one step ahead


def adagrad(g: Any, m: Memory, beta: Any) -> Any:
    m.squares = m.squares + g * g
    return g / (m.squares**0.5 + 1e-10)


def rmsprop(g: Any, m: Memory, beta: Any) -> Any:
    m.squares = 0.99 * m.squares + 0.01 * g * g
    return g / (m.squares**0.5 + 1e-8)


def adam(g: Any, m: Memory, beta: Any) -> Any:
    m.steps += 1
    m.velocity = beta * m.velocity + (1 - beta) * g
    m.squares = 0.999 * m.squares + 0.001 * g * g
    # Both means start at 0, so early on they are too small.
    mean = m.velocity / (1 - beta**m.steps)
    square = m.squares / (1 - 0.999**m.steps)
    return mean / (square**0.5 + 1e-8)


# From a gradient, the direction d of the update x ← x − rate·d.
RULES: dict[str, Callable[[Any, Memory, Any], Any]] = {
    rule.__name__: rule for rule in (sgd, momentum, nesterov, adagrad, rmsprop, adam)
}


def backtrack(after: Callable[[Any], Any], value: Any, squared: Any) -> tuple[Any, int]:
    """Halve t from 1 until after(t), which is f(x − t g), meets Armijo's inequality.

    `value` is f(x) and `squared` is ‖g‖², as floats or numpy arrays.
    Returns t, which is 0 where no step would do, and the number of trials.
    """
    promise, t = ARMIJO * squared, 1.0
    for trials in range(1, HALVINGS + 1):
        short = (1 - (after(t) <= value - t * promise)) * (promise < np.inf)
        if not (short.any() if isinstance(short, np.ndarray) else short):
            return t, trials
        t = t * (1 - short / 2)
    return t * (1 - short), HALVINGS
