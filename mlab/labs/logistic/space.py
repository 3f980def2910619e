"""Well-conditioned coordinates for a linear score.

Years and prices are centred, scaled and made uncorrelated, so that rounding does not
hurt. The problem stays the same: every weight maps back to the user's own units.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Points

_SAMPLE = 200  # points that choose the coordinates; any sensible choice will do
_NARROWEST = 1e-100  # a narrower column counts as constant: its weight would overflow


@dataclass(frozen=True, eq=False)
class Space(Frozen):
    """Weights have one row per score, with the bias last."""

    features: np.ndarray  # (d + 1, n): the points, with a row of ones last
    centre: np.ndarray  # (d,) in the data's units
    unit: np.ndarray  # (d,): the model's unit of length, in the data's units
    basis: np.ndarray  # (d, d): its columns are the model's w for each feature
    lens: np.ndarray  # (d + 1, d + 1): featuresᵀ @ lens is the model's padded data
    spanned: np.ndarray  # (d + 1,): false for a feature that is 0 at every point

    @classmethod
    def of(cls, data: Points, standardize: bool) -> Self:
        scaling, d = data.scaling(standardize), data.inputs
        features = np.ones((d + 1, len(data)))
        z = features[:d]
        z[:] = data.x.T
        centre = _middle(z)
        z -= centre[:, None]
        z /= scaling.scale[:, None]
        spread = np.array([_rescale(column) for column in z])
        basis = np.diag(1 / spread)
        if d == 2:
            _decorrelate(z, basis, np.abs(centre / scaling.scale / spread).max())
        lens = np.eye(d + 1)
        lens[:d, :d], lens[d, :d] = np.linalg.inv(basis), scaling.forward(centre)
        spanned = np.array([feature.any() for feature in features])
        return cls(features, centre, scaling.scale, basis, lens, spanned)

    def w(self, weights: np.ndarray) -> np.ndarray:
        """In the model's units, where the penalty and the gradient are measured."""
        return weights[:, :-1] @ self.basis.T

    def slopes(self, weights: np.ndarray) -> np.ndarray:
        """w in the data's own units."""
        return self.w(weights) / self.unit

    def scores(self, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
        """(rows, m) at any points x."""
        return self.slopes(weights) @ (x - self.centre).T + weights[:, -1:]

    def adopt(self, weights: np.ndarray, old: "Space") -> np.ndarray:
        """The weights that give the same scores here as `weights` gave there."""
        w = old.slopes(weights) * self.unit
        bias = old.scores(weights, self.centre[None])
        return np.hstack([w @ self.lens[:-1, :-1].T, bias])

    def plain_gradient(self, gradient: np.ndarray) -> np.ndarray:
        """With respect to the model's own w and b."""
        return gradient @ self.lens

    def move(self, change: np.ndarray) -> np.ndarray:
        """A change of the model's own w and b, as a change of weights."""
        return change @ self.lens.T


def _middle(values: np.ndarray) -> np.ndarray:
    """A median along the last axis, so that one far point does not squash the rest."""
    some = np.sort(values[..., :: 1 + values.shape[-1] // _SAMPLE])
    return (some[..., some.shape[-1] // 2] + some[..., (some.shape[-1] - 1) // 2]) / 2


def _rescale(column: np.ndarray) -> float:
    """Divide by its typical size, and return that. A constant column becomes 0."""
    sizes = np.abs(column)
    if (largest := sizes.max()) <= _NARROWEST:
        column[:] = 0
        return 1.0
    typical = float(_middle(sizes))
    spread = typical if typical > 1e-14 * largest else float(largest)
    column /= spread
    return spread


def _decorrelate(z: np.ndarray, basis: np.ndarray, offset: float) -> None:
    """Take from the narrower column the part that the wider one explains."""
    wide, narrow = np.argsort(basis.diagonal())
    if not (z[wide].any() and z[narrow].any()):
        return
    lengths = 1 + z[wide] ** 2 + z[narrow] ** 2
    votes = z[wide] / lengths  # a far point counts no more than a near one
    share = (votes @ z[narrow]) / (votes @ z[wide])
    z[narrow] -= share * z[wide]
    basis[:, narrow] -= share * basis[:, wide]
    left = min(float(np.abs(z[narrow]).max()), 1.0)
    if left > min(1e-14 * (offset + lengths.max() ** 0.5), 1e-6):
        z[narrow] /= left
        basis[:, narrow] /= left
    else:  # only rounding is left, so the points are collinear: prefer the shortest w
        z[narrow] = 0
        idle = basis[:, narrow] / np.hypot(*basis[:, narrow])
        basis[:, wide] -= idle * (idle @ basis[:, wide])
