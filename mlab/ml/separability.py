"""Whether a hyperplane separates labelled points, with a certificate either way.

With zᵢ = yᵢxᵢ, the linear feasibility problem "zᵢ·u ≥ 1 for all i" has a solution
unless a convex combination of the zᵢ is zero (Gordan). One non-negative least-squares
solve finds whichever exists (Lawson and Hanson's least-distance programming).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from mlab.core.frozen import Frozen


@dataclass(frozen=True, eq=False)
class Separation(Frozen):
    normal: np.ndarray | None  # a separator, with the bias last if there is one
    weights: np.ndarray  # if none: Σ weightsᵢ yᵢ xᵢ = 0, with weights ≥ 0 summing to 1


def shortest_separator(z: np.ndarray) -> Separation:
    """The shortest u with zᵢ·u ≥ 1 for every row, if rounding lets us find one."""
    size = np.abs(z).max() or 1.0
    system = np.vstack([z.T / size, np.ones(len(z))])
    target = np.zeros(len(system))
    target[-1] = 1
    weights, _ = nnls(system, target, maxiter=3 * len(z) + 1_000)
    tight = z[weights > 0]
    u = np.linalg.lstsq(tight, np.ones(len(tight)), rcond=1e-15)[0]
    rounding = 4 * np.finfo(float).eps * (np.abs(z) @ np.abs(u))
    separates = (z @ u > np.maximum(rounding, 0.5)).all()
    return Separation(u if separates else None, weights / weights.sum())


def separate(x: np.ndarray, y: np.ndarray, bias: bool = True) -> Separation:
    """Decide separability in whitened coordinates, so that units cannot sway it."""
    centre = x.mean(axis=0) if bias else np.zeros(x.shape[1])
    spread = np.abs(x - centre).max(axis=0)
    spread[spread == 0] = 1
    scaled = (x - centre) / spread
    if bias:
        scaled = np.column_stack([scaled, np.ones(len(x))])
    _, sizes, axes = np.linalg.svd(scaled, full_matrices=False)
    real = sizes > 1e-13 * sizes[0]  # the other directions hold only rounding
    if not real.any():
        return Separation(None, np.full(len(x), 1 / len(x)))
    whiten = axes[real].T / sizes[real]
    found = shortest_separator(y[:, None] * (scaled @ whiten))
    if found.normal is None:
        return found
    u = whiten @ found.normal
    w = u[: x.shape[1]] / spread
    return Separation(np.append(w, u[-1] - w @ centre) if bias else w, found.weights)
