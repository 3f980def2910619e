"""k-means and EM. Each takes turns: share out the points, then refit the clusters."""

from collections.abc import Iterator

import numpy as np

from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending, LastPhase, Phase
from mlab.core.points import Points
from mlab.core.words import count, num
from mlab.labs.clustering.escape import escape
from mlab.labs.clustering.mixture import expect, maximise
from mlab.labs.clustering.params import Params
from mlab.labs.clustering.state import State, places
from mlab.ml.kmeans import assign, means, sum_of_squares

TOLERANCE = 1e-8  # EM stops once the log-likelihood per point gains less
FINEST = 1e-60


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    yield from em(s, s.cloud.x, p) if p.soft else k_means(s, s.cloud.x)


def k_means(s: State, x: np.ndarray) -> Iterator[Phase]:
    """Neither half can raise Σ ‖xᵢ − μ(xᵢ)‖²."""
    before = s.assignment
    s.assignment, squares = assign(x, s.centres)  # argminⱼ ‖xᵢ − μⱼ‖²
    switched = np.flatnonzero(s.assignment != (-1 if before is None else before))
    s.history = np.append(s.history, squares)
    yield Phase("assign", switched=switched)

    s.settled = not len(switched)
    if not s.settled:
        s.centres = means(x, s.assignment, s.centres)  # μⱼ ← the mean of its points
        squares = sum_of_squares(x, s.assignment, s.centres)
    s.history = np.append(s.history, squares)
    s.trail = np.vstack([s.trail, [s.centres]])
    yield LastPhase("move")


def em(s: State, x: np.ndarray, p: Params) -> Iterator[Phase]:
    """An iteration cannot lower Σᵢ ln Σⱼ πⱼ N(xᵢ | μⱼ, Σⱼ)."""
    assert s.bells is not None
    # rᵢⱼ ∝ πⱼ N(xᵢ | μⱼ, Σⱼ)
    s.shares, likelihood = expect(x, s.centres, s.bells)
    gain = likelihood - s.history[-1] if len(s.history) else np.inf
    s.history = np.append(s.history, likelihood)
    yield Phase("expect")

    # πⱼ, μⱼ, Σⱼ ← the weight, mean and covariance of its shares
    s.centres, s.bells = maximise(x, s.shares, s.centres, s.bells, p)
    s.trail = np.vstack([s.trail, [s.centres]])
    s.settled = bool(gain < TOLERANCE * len(x))
    yield LastPhase("maximise")


def distinct(x: np.ndarray, enough: int) -> int:
    """How many points differ, counting no further than `enough`."""
    if len(set(map(tuple, x[: 4 * enough].tolist()))) >= enough:
        return enough
    return min(enough, len(np.unique(x @ (1, 1j)[: x.shape[1]])))


def needs(data: Points, p: Params) -> Ending | None:
    found = distinct(data.x, p.k)
    if not found:
        return Ending("needs-data", "Add some points to cluster.")
    if found < p.k:
        message = (
            f"{p.k} clusters need {p.k} distinct points, and the data has only "
            f"{count(found, 'distinct point')}. Add points, or lower k."
        )
        fewer = Offer(f"Use k = {found}", Set({"k": found}))
        return Ending("needs-data", message, (fewer,))
    if any(0 < np.ptp(column) < FINEST for column in data.x.T):
        message = f"A column spans less than {num(FINEST)}: too little to square."
        return Ending("needs-data", f"{message} Give it in smaller units.")
    return None


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if not s.settled:
        return None
    redraw = Set({"centres": None, "attempt": (p.attempt + 1) % 10**9})
    again = Offer("Another start", redraw)
    if s.assignment is not None and (way := escape(s.cloud.x, s.assignment, s.centres)):
        jump = Set({"centres": places(s.cloud, way.centres).tolist()})
        offers = Offer(f"Move centre {way.spare}", jump), again
        return Ending("converged", way.story(s.history[-1]), offers, "Local optimum.")
    return Ending("converged", offers=(again,) * (p.k > 1 and p.start != "greedy"))
