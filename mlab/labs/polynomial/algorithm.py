"""Least squares for a polynomial: of every degree, and to many sets, in one go."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlab.labs.polynomial.basis import Basis, chebyshev, factor, newton


class Learner(NamedTuple):
    degree: int
    ridge: float = 0.0
    penalize_bias: bool = True


@dataclass(frozen=True, eq=False)
class Fit:
    """f(x) = shift + Σ wⱼ pⱼ(x), for each set and each degree up to the learner's."""

    basis: Basis
    shift: np.ndarray  # (sets, 1)
    weights: np.ndarray  # (sets, degrees, basis.degree + 1)
    residuals: np.ndarray  # (sets, n), at the highest degree

    @np.errstate(over="ignore", invalid="ignore")
    def every_degree(self, x: np.ndarray) -> np.ndarray:
        """(sets, degrees, n): the predictions at x."""
        p = np.nan_to_num(self.basis.at(x), copy=False)  # 0 × ∞
        return self.shift[:, None] + self.weights @ p

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, x: np.ndarray) -> np.ndarray:
        """(n,): those of the first set, at the highest degree."""
        p = self.basis.at(x[None])[0]
        return self.shift[0] + self.weights[0, -1] @ p


def fit(x: np.ndarray, y: np.ndarray, learner: Learner) -> Fit:
    """Minimise ‖A w − y‖² / n + λ ‖w‖². x and y are (sets, n)."""
    degree, ridge, penalize_bias = learner
    sets, n = x.shape
    # Without a penalty, every basis gives the same polynomial.
    basis, columns = (chebyshev if ridge else newton)(x, degree)
    k = basis.degree + 1  # fewer, if there are few distinct x
    # An offset in y costs digits. A free constant takes it back.
    shift = y[:, :1] * (not (ridge and penalize_bias))
    y = y - shift

    A, b = columns.mT, y[..., None]  # (sets, n, k), (sets, n, 1)
    if ridge:  # k invented observations, each saying √(nλ) wⱼ = 0
        invented = np.tile(np.sqrt(n * ridge) * np.eye(k), (sets, 1, 1))
        invented[:, 0] *= penalize_bias
        A = np.concatenate([A, invented], axis=1)
        b = np.concatenate([b, np.zeros((sets, k, 1))], axis=1)

    # A = Q R. Column j of Q is a polynomial of degree j, orthogonal
    # on the data to those before it. So each further degree adds
    # one term of Qᵀy, and leaves the others as they are.
    R, Qty = factor(A, b)
    used = np.arange(k)[:, None] <= np.arange(degree + 1)
    w = np.linalg.solve(R, Qty * used).mT  # R w = Qᵀy, by degree
    return Fit(basis, shift, w, y - (w[:, -1:] @ columns)[:, 0])


@np.errstate(over="ignore", invalid="ignore")
def squared(errors: np.ndarray) -> np.ndarray:
    """Whatever has overflowed on the way counts as infinite."""
    squares = errors**2
    squares[np.isnan(squares)] = np.inf
    return squares
