"""Bases that stay well conditioned where the powers of x do not.

Everything takes several sets of points at once: x has shape (sets, n).
"""

from dataclasses import dataclass

import numpy as np

_TALL = 500  # rows
_SAFE_CONDITION = 3e4  # of AᵀA: eleven digits survive


@dataclass(frozen=True, eq=False)
class Basis:
    """p₀ = 1, and pⱼ₊₁(x) = pⱼ(x) (x − knotⱼ) / sizeⱼ, less pⱼ₋₁(x) in Chebyshev's."""

    knots: np.ndarray  # (degree, sets, 1)
    sizes: np.ndarray
    chebyshev: bool

    @property
    def degree(self) -> int:
        return len(self.knots)

    def at(self, x: np.ndarray) -> np.ndarray:
        """(sets, degree + 1, n). One row of x serves every set."""
        p = np.empty((self.degree + 1, self.knots.shape[1], x.shape[1]))
        p[0] = 1
        np.subtract(x, self.knots, out=p[1:])
        p[1:] /= self.sizes
        for j in range(1, self.degree):
            p[j + 1] *= p[j]
            if self.chebyshev:
                p[j + 1] -= p[j - 1]
        return p.swapaxes(0, 1)

    def in_powers(self, weights: np.ndarray) -> list[float]:
        """The first set's Σ wⱼ pⱼ(x) as c₀ + c₁ x + ..., by Clenshaw's recurrence."""
        knots, sizes = self.knots[:, 0, 0].tolist(), self.sizes[:, 0, 0].tolist()
        *lower, top = weights.tolist()
        c: list[float] = [top]
        older: list[float] = []
        for w, knot, size in zip(lower[::-1], knots[::-1], sizes[::-1], strict=True):
            terms = zip([0.0, *c], [*c, 0.0], [*older, 0.0, 0.0], strict=False)
            newer = [(raised - knot * own) / size - old for raised, own, old in terms]
            newer[0] += w
            c, older = newer, c if self.chebyshev else [0.0] * len(c)
        return c


def newton(x: np.ndarray, degree: int) -> tuple[Basis, np.ndarray]:
    """Each polynomial has one more root: the point where the last was largest.

    Their values at x, also returned, are products of differences between the points,
    so no offset or cluster costs digits. They end when every distinct x is a root.
    """
    sets = np.arange(len(x))
    p = np.empty((degree + 1, *x.shape))
    p[0] = 1
    knots, sizes = np.empty((2, degree, len(x), 1))
    largest = x.argmax(axis=1)
    for j in range(degree):
        knots[j, :, 0] = x[sets, largest]
        product = p[j] * (x - knots[j])
        largest = np.abs(product).argmax(axis=1)
        sizes[j, :, 0] = size = product[sets, largest]
        if np.count_nonzero(size) < len(x):
            degree = j
            break
        np.divide(product, sizes[j], out=p[j + 1])
    return Basis(knots[:degree], sizes[:degree], False), p[: degree + 1].swapaxes(0, 1)


def chebyshev(x: np.ndarray, degree: int) -> tuple[Basis, np.ndarray]:
    """T₀, T₁, ... with the range of x mapped to [−1, 1], and their values at x."""
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    half = np.where(high - low > 1e-300, (high - low) / 2, 1.0)
    sizes = np.tile(half, (degree, 1, 1))
    sizes[1:] /= 2  # T₁ = t, and Tⱼ₊₁ = 2 t Tⱼ − Tⱼ₋₁
    basis = Basis(np.tile((low + high) / 2, (degree, 1, 1)), sizes, True)
    return basis, basis.at(x)


def factor(A: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R and Qᵀy, where A = Q R. A is (sets, rows, k), and y is (sets, rows, 1)."""
    _, rows, k = A.shape
    if rows > _TALL:
        # RᵀR = AᵀA is much quicker, but it squares the condition number.
        gram = A.mT @ A
        sizes = np.linalg.eigvalsh(gram)
        if (sizes[:, -1] < _SAFE_CONDITION * sizes[:, 0]).all():
            lower = np.linalg.cholesky(gram)
            return lower.mT, np.linalg.solve(lower, A.mT @ y)
    both = np.concatenate([A.mT, y.mT], axis=1).mT
    triangle = np.asarray(np.linalg.qr(both, mode="r"))
    return triangle[:, :k, :k], triangle[:, :k, k:]
