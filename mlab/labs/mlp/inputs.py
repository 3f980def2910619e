"""What the network is given: the split, the fixed scalings and the features."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Points, Scaling
from mlab.labs.mlp.params import Params, offered
from mlab.ml.dense import Values

FAR = 1e3  # standard deviations, past which an input counts as no further out
_DRIFT = 3  # a scaling is kept until the data has moved or grown by this much
_GOLDEN = (5**0.5 - 1) / 2

# Of the standardised columns a and b. `xp` is numpy or torch.
_FORMULAS = {
    "x1": lambda a, b, xp: a,
    "x2": lambda a, b, xp: b,
    "x1^2": lambda a, b, xp: a * a,
    "x2^2": lambda a, b, xp: b * b,
    "x1x2": lambda a, b, xp: a * b,
    "sin_x1": lambda a, b, xp: xp.sin(3 * a),
    "sin_x2": lambda a, b, xp: xp.sin(3 * b),
}


def chosen(data: Points, p: Params) -> list[str]:
    return [name for name in offered(data) if name in p.features]


def features(z: Values, names: list[str], xp: Any = np) -> Values:
    z = z.clip(-FAR, FAR)
    return xp.stack([_FORMULAS[name](z[:, 0], z[:, -1], xp) for name in names], 1)


@dataclass(frozen=True, eq=False)
class Split(Frozen):
    data: Points
    train: np.ndarray  # rows
    test: np.ndarray

    @classmethod
    def of(cls, data: Points, share: float, offset: float) -> "Split":
        """A point's ticket follows from its id, so an edit does not reshuffle them.

        Multiples of the golden ratio spread evenly over any run of rows,
        so each class of a sorted table gives its share.
        """
        tickets = (offset + _GOLDEN * data.ids) % 1
        for index in data.present:  # every class keeps a point to learn from
            rows = np.flatnonzero(data.y == index)
            tickets[rows[tickets[rows].argmax()]] = 2
        size = min(round(share * len(data)), len(data) - max(len(data.present), 1))
        order = np.argsort(tickets, kind="stable")
        return cls(data, np.sort(order[size:]), np.sort(order[:size]))


def standardising(data: Points, columns: np.ndarray, last: Scaling | None) -> Scaling:
    """The last scaling while it suits the columns, so that edits keep the map."""
    new = replace(data, x=columns).scaling(True)
    if last is None:
        return new
    growth, moved = new.scale / last.scale, np.abs(last.forward(new.shift))
    suits = (np.maximum(growth, 1 / growth) < _DRIFT) & (moved < _DRIFT)
    return last if suits.all() else new
