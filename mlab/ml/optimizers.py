"""First-order update rules, in torch.optim's form.

Each works coordinate by coordinate, so the same lines serve
a float, a numpy array and a tensor. Nothing is changed in place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

NAMES = {
    "sgd": "SGD",
    "momentum": "Momentum",
    "nesterov": "Nesterov",
    "adagrad": "AdaGrad",
    "rmsprop": "RMSProp",
    "adam": "Adam",
}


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
