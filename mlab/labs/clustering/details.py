"""The side plots, formulas and numbers per point."""

import numpy as np

from mlab.core.charts import padded
from mlab.core.figure import (
    Bars,
    Details,
    Formula,
    Layer,
    Plot,
    Segments,
    trace_curve,
)
from mlab.core.words import num
from mlab.labs.clustering.answers import (
    nearest,
    own_likelihood,
    posterior,
    squares_on_screen,
)
from mlab.labs.clustering.elbow import elbow_plot
from mlab.labs.clustering.state import Now

_SQUARES = r"J = {\textstyle\sum_i} \, \|x_i - \mu_{c(i)}\|^2"
_LIKELIHOOD = (
    r"L = {\textstyle\sum_i} \ln {\textstyle\sum_j} \, \pi_j \, N(x_i; \mu_j, \Sigma_j)"
)
_MOST_TERMS = 5


def details(m: Now) -> Details:
    return _of_mixture(m) if m.params.soft else _of_k_means(m)


def _captions(m: Now, clusters: np.ndarray) -> np.ndarray:
    return np.array([f"Cluster {j}" for j in range(m.params.k)], object)[clusters]


def _of_k_means(m: Now) -> Details:
    s, p = m.state, m.params
    held = m.once(nearest) if s.assignment is None else s.assignment
    squares = np.square(s.cloud.x - s.centres[held]).sum(axis=1)
    terms = " + ".join(map(num, np.bincount(held, squares, p.k)))
    total = f"= {terms} " * (1 < p.k <= _MOST_TERMS) + f"= {num(squares.sum(), 4)}"
    sizes = _bars("Points", "by cluster", np.bincount(held, minlength=p.k))
    elbow = () if p.large_elbow else (elbow_plot(m),)
    return Details(
        (_descent(m), *elbow, sizes),
        (Formula(_SQUARES, total),),
        None if s.assignment is None else _captions(m, held),
        (("distance to its centre", np.sqrt(squares)),),
    )


def _of_mixture(m: Now) -> Details:
    s, p = m.state, m.params
    assert s.bells is not None
    shares = m.once(posterior)[0] if s.shares is None else s.shares
    total = m.results["log_likelihood"]
    filled = f"= {num(total, 5)}, or {num(total / len(m.data))} per point"
    return Details(
        (_ascent(m), _bars("Weights π", "by cluster", s.bells.weights)),
        (Formula(_LIKELIHOOD, filled),),
        None if s.shares is None else _captions(m, shares.argmax(axis=0)),
        tuple(
            (f"share of {j}", np.where(shares[j] >= 0.005, shares[j], np.nan))
            for j in range(p.k)
        ),
    )


def _first_iteration(m: Now) -> int:
    """Of the history, which begins at the last edit."""
    return m.iteration - (len(m.state.trail) - 1)


def _descent(m: Now) -> Plot:
    """The first assign has nothing to fall from. Each later phase is half a step."""
    values = m.state.history if len(m.state.history) else [squares_on_screen(m)]
    first = _first_iteration(m)
    path = np.column_stack([first + (1 + np.arange(len(values))) / 2, values])
    halves = np.stack([path[:-1], path[1:]], axis=1)
    layers: list[Layer] = [
        Segments(halves[1::2], colour="primal", width=2, label="assign"),
        Segments(halves[::2], colour="dual", width=2, label="move"),
        trace_curve(*path.T, colour="ink")[1],
    ]
    limits = (first, max(path[-1, 0], first + 4)), (0, 1.08 * max(values) or 1)
    return Plot("Sum of squares", "by step", tuple(layers), *limits, whole_x=True)


def _ascent(m: Now) -> Plot:
    s, first = m.state, _first_iteration(m)
    past = s.history[: len(s.trail) - 1]
    values = own_likelihood(s, np.append(past, m.once(posterior)[1]))
    layers = trace_curve(first + np.arange(len(values)), values, colour="primal")
    limits = (first, max(m.iteration, first + 4)), padded(values)
    ticks = {float(value): num(value, 4) for value in values[[0, -1]]}
    return Plot(
        "Log-likelihood", "by step", tuple(layers), *limits, None, ticks, whole_x=True
    )


def _bars(title: str, subtitle: str, heights: np.ndarray) -> Plot:
    clusters = np.arange(len(heights))
    limits = (-0.6, len(heights) - 0.4), (0, 1.1 * heights.max())
    names = {float(j): str(j) for j in clusters}
    return Plot(title, subtitle, (Bars(heights, clusters),), *limits, names, share=0.8)
