"""A mixture of k Gaussians, for points x of shape (n, d)."""

from dataclasses import dataclass

import numpy as np

from mlab.labs.clustering.params import Params

NOTHING = 1e-9  # a Gaussian with less than this many points has nothing to learn from


@dataclass
class Bells:
    """All of a mixture but its centres. Widths are in each column's own `unit`, so
    that columns of very different sizes cost no precision."""

    weights: np.ndarray  # (k,) π
    axes: np.ndarray  # (k, d, d): Σ's eigenvectors, in columns
    widths: np.ndarray  # (k, d): the standard deviation along each
    unit: np.ndarray  # (d,)
    floored: np.ndarray  # (k,): whether the floor holds it up

    @property
    def roots(self) -> np.ndarray:
        """(k, d, d): each R has Σ = R Rᵀ."""
        return self.unit[:, None] * self.axes * self.widths[:, None]

    @property
    def covariances(self) -> np.ndarray:
        return self.roots @ self.roots.swapaxes(1, 2)

    @property
    def whitening(self) -> np.ndarray:
        """(k, d, d): R⁻¹."""
        return self.axes.swapaxes(1, 2) / self.widths[:, :, None] / self.unit

    @property
    def log_peaks(self) -> np.ndarray:
        """(k,): ln(πⱼ N(μⱼ | μⱼ, Σⱼ))."""
        volumes = np.log(np.sqrt(2 * np.pi) * self.widths * self.unit).sum(axis=1)
        with np.errstate(divide="ignore"):  # an emptied Gaussian has weight 0
            return np.log(self.weights) - volumes


def expect(
    x: np.ndarray, centres: np.ndarray, bells: Bells
) -> tuple[np.ndarray, float]:
    """(k, n): each Gaussian's share of each point. And the log-likelihood."""
    u = bells.whitening @ (x.T - centres[:, :, None])  # (k, d, n)  R⁻¹(x − μ)
    logs = bells.log_peaks[:, None] - np.einsum("kdn,kdn->kn", u, u) / 2  # ln πN(x)
    top = logs.max(axis=0)  # taken out, or a far point would underflow
    joint = np.exp(logs - top)
    density = joint.sum(axis=0)
    return joint / density, float((top + np.log(density)).sum())


def maximise(
    x: np.ndarray, shares: np.ndarray, centres: np.ndarray, bells: Bells, p: Params
) -> tuple[np.ndarray, Bells]:
    """Each Gaussian takes the mean and covariance of its shares of the points."""
    counts = shares.sum(axis=1)  # (k,)  Nⱼ = Σᵢ rᵢⱼ
    alive = counts > NOTHING
    portions = shares / np.maximum(counts, NOTHING)[:, None]  # rᵢⱼ / Nⱼ
    centres = np.where(alive[:, None], portions @ x, centres)  # μⱼ = Σᵢ rᵢⱼ xᵢ / Nⱼ
    offsets = x.T - centres[:, :, None]  # (k, d, n)
    covariances = (portions[:, None] * offsets) @ offsets.swapaxes(1, 2)
    if not alive.all():
        covariances[~alive] = bells.covariances[~alive]
    return centres, allowed(counts / len(x), covariances, bells.unit, p)


def allowed(
    weights: np.ndarray, covariances: np.ndarray, unit: np.ndarray, p: Params
) -> Bells:
    """The likeliest Gaussians that have the chosen shape and respect the floor.

    Raising only the widths that fall short is the exact maximum under the floor.
    Adding a ridge to all of them is not, and can lower the likelihood.
    """
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    axes = np.tile(np.eye(len(unit)), (len(weights), 1, 1))
    least = np.full(len(unit), p.floor)
    if p.covariance == "full":
        variances, axes = np.linalg.eigh(covariances / np.outer(unit, unit))
    elif p.covariance == "diagonal":
        variances = variances / unit**2
    else:
        variances = variances.mean(axis=1, keepdims=True) / unit**2
        least *= unit.max() / unit
    widths = np.sqrt(variances.clip(0))
    floored = (widths < least).any(axis=1)
    return Bells(weights, axes, np.maximum(widths, least), unit, floored)
