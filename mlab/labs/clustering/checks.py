"""The theorems of k-means and EM, recomputed apart from the algorithm's own sums."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from mlab.core.checks import Check, Theorem
from mlab.core.words import count, num
from mlab.labs.clustering.answers import own_likelihood, posterior
from mlab.labs.clustering.mixture import Bells
from mlab.labs.clustering.state import Now, State

DESCENT = Theorem("The sum of squares never rises")
NEAREST = Theorem("Each point is with its nearest centre")
MEANS = Theorem("Each centre is the mean of its points")
SPLIT = Theorem("Total spread = within + between")
ASCENT = Theorem("The log-likelihood never falls")
BOUND = Theorem("The shares bound it from below")
MOMENTS = Theorem("Mean and covariance match the data's")

_CLOSE = 1e-9
_EPSILON = float(np.finfo(float).eps)


def checks(m: Now) -> list[Check]:
    s = m.state
    if s.bells:
        return _of_mixture(m, s.bells)
    if s.assignment is None:
        theorems = DESCENT, NEAREST, MEANS, SPLIT
        return [theorem.pending("No point is assigned yet") for theorem in theorems]
    return _of_k_means(s, s.assignment)


def _of_k_means(s: State, assignment: np.ndarray) -> list[Check]:
    x, just_moved = s.cloud.x, len(s.history) % 2 == 0
    squares = cdist(s.centres, x, "sqeuclidean")
    own = squares[assignment, np.arange(len(x))]
    # A centre can be no finer than the spacing of floats.
    grain = len(x) * (8 * _EPSILON * np.abs(x).max()) ** 2

    values = np.append(s.history, own.sum())
    falls = (np.diff(values) <= _CLOSE * values[:-1] + grain).all()
    phases = count(len(s.history), "phase")
    descent = DESCENT.test(
        falls, f"{num(values[0], 4)} to {num(values[-1], 4)} in {phases}"
    )

    astray = int((own > squares.min(axis=0) * (1 + _CLOSE) + grain).sum())
    if astray and just_moved and not s.settled:
        nearest = NEAREST.pending(f"The move left {count(astray, 'point')} to switch")
    else:
        nearest = NEAREST.test(not astray, f"{len(x) - astray:,} of {len(x):,}")
    if not just_moved:
        later = (t.pending("The centres move next") for t in (MEANS, SPLIT))
        return [descent, nearest, *later]

    held, sizes = np.unique(assignment, return_counts=True)
    middles = np.array([x[assignment == j].mean(axis=0) for j in held])
    gaps = np.abs(middles - s.centres[held])
    centred = (gaps <= _CLOSE * np.abs(x).max(axis=0)).all()
    total, within = len(x) * x.var(axis=0).sum(), own.sum()
    between = sizes @ np.square(s.centres[held] - x.mean(axis=0)).sum(axis=1)
    return [
        descent,
        nearest,
        MEANS.test(centred, f"The largest gap is {num(gaps.max(), 2)}"),
        SPLIT.test(
            abs(total - within - between) <= _CLOSE * total + grain,
            f"{num(total, 4)} = {num(within, 4)} + {num(between, 4)}",
        ),
    ]


def _log_joint(s: State, bells: Bells) -> np.ndarray:
    """(k, n): ln πN(x), from the inverse and determinant of each root of Σ."""
    roots, x = bells.roots / bells.unit[:, None], s.cloud.columns
    offsets = (x - s.centres[:, :, None]) / bells.unit[:, None]
    squares = np.square(np.linalg.inv(roots) @ offsets).sum(axis=1)
    volumes = np.linalg.slogdet(roots)[1] + np.log(bells.unit).sum()
    heights = xlogy(1, bells.weights) - volumes - len(x) * np.log(2 * np.pi) / 2
    return heights[:, None] - squares / 2


def _of_mixture(m: Now, bells: Bells) -> list[Check]:
    s, n = m.state, len(m.data)
    if s.shares is None:
        theorems = ASCENT, BOUND, MOMENTS
        return [theorem.pending("No point is shared out yet") for theorem in theorems]
    logs, just_fitted = _log_joint(s, bells), len(s.history) < len(s.trail)

    values = np.append(s.history, np.logaddexp.reduce(logs, axis=0).sum())
    rises = (np.diff(values) >= -1e-7 * (n + np.abs(values[:-1]))).all()
    first, last = (num(v, 5) for v in own_likelihood(s, values[[0, -1]]))
    steps = count(len(s.trail) - 1, "step")

    # Jensen: Σ r ln(πN / r) ≤ L for any shares r, with equality for the posterior.
    usable = np.where(np.isfinite(logs), logs, 0)
    bound = (s.shares * usable - xlogy(s.shares, s.shares)).sum()
    likelihood = m.once(posterior)[1]
    slack, gap = 1e-7 * (n + abs(likelihood)), likelihood - bound
    low, high = (num(own_likelihood(s, v), 5) for v in (bound, likelihood))
    return [
        ASCENT.test(rises, f"{first} to {last} in {steps}"),
        BOUND.test(gap >= -slack, f"{low} ≤ {high}")
        if just_fitted
        else BOUND.test(abs(gap) <= slack, f"{low} = {high}: expect closes the gap"),
        _moments(m, bells) if just_fitted else MOMENTS.pending("Maximise comes next"),
    ]


def _moments(m: Now, bells: Bells) -> Check:
    if bells.floored.any():
        return MOMENTS.not_applicable("The floor has widened a Gaussian")
    if m.params.covariance != "full" and m.data.inputs == 2:
        return MOMENTS.not_applicable("Needs Gaussians of any shape")
    live = bells.weights > 1e-9 / len(m.data)
    x, centres = m.state.cloud.x / bells.unit, m.state.centres[live] / bells.unit
    weights, own = bells.weights[live], bells.covariances[live]
    mean = weights @ centres
    within = np.tensordot(weights, own, 1) / np.outer(bells.unit, bells.unit)
    between = (centres - mean).T * weights @ (centres - mean)
    gap = max(
        np.abs(mean - x.mean(axis=0)).max(),
        np.abs(within + between - np.cov(x.T, ddof=0)).max(),
    )
    return MOMENTS.test(gap <= 1e-6, f"The largest gap is {num(gap, 2)}")
