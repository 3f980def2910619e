"""Attacks on a gain that the caller works out, with no autograd."""

from collections import deque
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from mlab.ml.attacks.base import Model, Plan, Rows
from mlab.ml.attacks.bounded import Pgd

Hill = Callable[[Tensor], tuple[Tensor, Tensor]]  # (n, d) → the gain, and its slope


class _Climber(Pgd):
    hill: Hill

    def arrive(self, model: Model, x: Tensor, rows: Rows, counts: bool = True) -> None:
        self.x, (gain, self.slope) = x, self.hill(x)
        self.best = torch.where((gain > self.best_merit)[:, None], x, self.best)
        self.best_merit = torch.maximum(gain, self.best_merit)


def climb(
    hill: Hill, x0: Tensor, reach: Tensor, plan: Plan, rng: np.random.Generator
) -> Tensor:
    """The highest places that L∞ PGD visits. `reach` is ε, for each input column."""
    epsilon = reach.expand_as(x0)
    stride = (2.5 / plan.steps * reach).expand_as(x0)  # enough to cross the box
    attack = _Climber(x0, x0[:, 0], epsilon, stride, plan, rng)
    attack.hill = hill
    for attack.done in range(plan.steps):
        deque(attack.step(torch.clone, slice(None)), maxlen=0)  # it asks no model
    return attack.best


def random_search(
    gain: Callable[[Tensor], Tensor],
    low: Tensor,
    high: Tensor,
    plan: Plan,
    rng: np.random.Generator,
) -> Tensor:
    """Try places in each box and keep the best. It needs no gradient.

    In an image, each try sends one square of the best so far to a wall.
    """
    best = (low + high) / 2
    record = gain(best)
    for _ in range(plan.queries):
        if side := plan.side:
            patch, (row, column) = (
                np.zeros((side, side), bool),
                rng.integers(side, size=2),
            )
            patch[max(row - 3, 0) : row + 3, max(column - 3, 0) : column + 3] = True
            wall = high if rng.random() < 0.5 else low
            tried = torch.where(
                torch.from_numpy(patch).to(low.device).ravel(), wall, best
            )
        else:  # half of the draws land on a wall, where the worst places tend to be
            shares = low.new_tensor(rng.uniform(-0.5, 1.5, tuple(low.shape)))
            tried = (low + shares * (high - low)).clamp(low, high)
        found = gain(tried)
        best = torch.where((found > record)[:, None], tried, best)
        record = torch.maximum(found, record)
    return best
