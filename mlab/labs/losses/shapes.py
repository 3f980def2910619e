"""The losses on offer, and what a test of each one's shape finds."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mlab.labs.losses import typed
from mlab.labs.losses.params import Params
from mlab.ml import losses
from mlab.ml.losses import Loss

_NAMED = {
    "zero-one": losses.ZERO_ONE,
    "hinge": losses.HINGE,
    "logistic": losses.LOGISTIC,
    "perceptron": losses.PERCEPTRON,
    "squared": losses.SQUARED,
    "exponential": losses.EXPONENTIAL,
}
_REACH = 600.0  # exp overflows not far beyond
_BESIDE = 1e-12  # how far from 0 a one-sided slope is read
SMOOTH = 1e-9  # slopes that differ by a smaller share are equal


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    loss: Loss
    reach: float  # it is examined from −reach to reach

    @cached_property
    def grid(self) -> np.ndarray:
        return typed.margins(self.reach)

    @cached_property
    def chord(self) -> np.ndarray | None:
        """Margins a < z < b with the loss above its chord at z, if any are found."""
        grid, values = self.grid, self.loss.value(self.grid)
        i = np.arange(len(grid))
        triples = [(i[: -2 * k], i[k:-k], i[2 * k :]) for k in (1, 4, 16, 48, 96)]
        rows = np.concatenate(triples, axis=1)
        (a, z, b), (at_a, at_z, at_b) = grid[rows], values[rows]
        above = at_z - (at_a * ((b - z) / (b - a)) + at_b * ((z - a) / (b - a)))
        far = np.maximum(-a, b)
        found = above > 1e-10 * (at_a + at_b) + 1e-12 * (1 + far)  # beyond rounding
        if not found.any():
            return None
        in_sight = found & (far <= max(3, far[found].min()))
        plainness = np.where(in_sight, above * np.minimum(b - a, 1), 0)
        return grid[rows[:, plainness.argmax()]]

    @property
    def convex(self) -> bool:
        return self.chord is None

    @cached_property
    def slopes(self) -> tuple[float, float]:
        """Just left of 0, and just right of it."""
        near, far = self.loss.slope(_BESIDE * np.array([[-1.0, 1.0], [-2.0, 2.0]]))
        fades = np.abs(near) < 0.9 * np.abs(far)  # on its way to 0
        left, right = np.nan_to_num(np.where(fades, 0.0, near)).tolist()
        return left + 0.0, right + 0.0

    @cached_property
    def jumps(self) -> bool:
        """Whether the loss itself is broken at 0."""
        near, far = (
            np.ptp(self.loss.value(np.array([-h, 0, h]))) for h in (_BESIDE, 1e-9)
        )
        return bool(near > 0.5 * far > 1e-12)

    @property
    def kink(self) -> float:
        """By what share the two slopes at 0 differ."""
        left, right = self.slopes
        return abs(left - right) / (max(abs(left), abs(right)) or 1)

    @property
    def falls_through_zero(self) -> bool:
        """The criterion for a convex loss: ℓ′(0) exists and is negative."""
        return self.kink <= SMOOTH and self.slopes[0] < 0

    @property
    def ceiling(self) -> Loss:
        """The loss as it is set against the 0-1 loss."""
        return losses.LOGISTIC_BASE_2 if self.name == "logistic" else self.loss

    @cached_property
    def bounds_errors(self) -> bool:
        floor = losses.ZERO_ONE.value(self.grid)
        return bool((self.ceiling.value(self.grid) >= floor - 1e-12).all())


@lru_cache(32)
def shape(name: str, *slopes: float) -> Shape:
    if name in _NAMED:
        return Shape(name, _NAMED[name], _REACH)
    if name == "slopes":
        floors = [4 / abs(slope) for slope in slopes if slope]
        return Shape(name, losses.kinked(*slopes), max([_REACH, *floors]))
    value, slope, reach = typed.read(name)
    loss = Loss("Your formula", lambda z: value(z)[0], lambda z: slope(z)[0])
    return Shape("typed", loss, reach)


def chosen(p: Params) -> Shape:
    # A slider can stop a rounding error away from 0.
    slopes = (round(p.left, 9), round(p.right, 9)) if p.loss == "slopes" else ()
    return shape(p.loss, *slopes)
