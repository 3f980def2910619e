"""Four games. `a` is D's raw output; where D is a probability, D = sigmoid(a)."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, sigmoid
from torch.nn.functional import softplus

Curve = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Game:
    """The slope, along a, of each term that a player descends."""

    d_real: Curve
    d_fake: Curve
    g_fake: Curve
    g_loss: Curve
    belief: Curve | None  # D as the chance of "real"; a critic has none
    penalty: float = 0.0  # on a slope of D that is not 1


def _ones(a: Tensor) -> Tensor:
    return torch.ones_like(a)


GAMES = {
    # D ascends V = E log D(x) + E log(1 − D(G(z))), and G descends it.
    "minimax": Game(
        lambda a: -sigmoid(-a),
        sigmoid,
        lambda a: -sigmoid(a),
        lambda a: -softplus(a),
        sigmoid,
    ),
    # G descends −log D instead, which is steep where D is sure.
    "non-saturating": Game(
        lambda a: -sigmoid(-a),
        sigmoid,
        lambda a: -sigmoid(-a),
        lambda a: softplus(-a),
        sigmoid,
    ),
    # D aims at 1 and 0, and G wants a 1.
    "least-squares": Game(
        lambda a: a - 1,
        lambda a: a,
        lambda a: a - 1,
        lambda a: (a - 1) ** 2 / 2,
        lambda a: a.clamp(0, 1),
    ),
    # A critic widens E a(real) − E a(fake), with its slope held near 1.
    "wasserstein": Game(
        lambda a: -_ones(a), _ones, lambda a: -_ones(a), torch.neg, None, 1.0
    ),
}
