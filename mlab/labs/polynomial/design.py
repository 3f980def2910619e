"""The design matrix in three bases, and how well each is conditioned."""

import math

import numpy as np

from mlab.labs.polynomial.basis import chebyshev, newton

TRUSTED = 1e15  # float64 cannot measure a condition number beyond this


def monomials(variables: int, degree: int) -> int:
    """How many have at most this degree."""
    return math.comb(variables + degree, degree)


@np.errstate(over="ignore", invalid="ignore")
def design_matrix(x: np.ndarray, degree: int, basis: str) -> np.ndarray:
    """(n, degree + 1). The orthogonal basis has at most one column per distinct x."""
    if basis == "powers":
        return np.vander(x, degree + 1, increasing=True)
    if basis == "chebyshev":
        return chebyshev(x[None], degree)[1][0].T
    Q, _ = np.linalg.qr(newton(x[None], degree)[1][0].T)
    return Q * np.copysign(math.sqrt(len(x)), Q[x.argmax()])


def conditions(x: np.ndarray, degrees: list[int], basis: str) -> np.ndarray:
    """σ_max / σ_min at each degree: ∞ if the matrix is singular to rounding."""
    A = design_matrix(x, max(degrees), basis)
    usable = min(len(np.unique(x)), int((np.abs(A).max(axis=0) < 1e100).sum()))
    # R's corners have the singular values of A's first columns.
    R = np.asarray(np.linalg.qr(A[:, :usable], mode="r"))
    found = np.array(
        [np.linalg.cond(R[: k + 1, : k + 1]) if k < usable else np.inf for k in degrees]
    )
    return np.where(found < TRUSTED, found, np.inf)


def solve_in_powers(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray | None:
    """What a library's solver makes of the raw powers. None if they overflow."""
    A = design_matrix(x, degree, "powers")
    return np.linalg.lstsq(A, y)[0] if np.abs(A).max() < 1e150 else None
