"""The k-NN side plots, formula and numbers per point."""

import numpy as np

from mlab.core.figure import Bars, Curves, Details, Formula, Layer, Level, Plot, Rings
from mlab.core.words import num
from mlab.labs.knn.algorithm import CURVE_REACH, Now, poll, query

_VOTE = r"\hat{y} = \text{the commonest of the } k \text{ labels}"
_MEAN = r"\hat{y} = \tfrac{1}{k} \, {\textstyle\sum_{i \, \text{near}}} \; y_i"
_DISTANCE = {
    "l1": r"d = |\Delta x_1| + |\Delta x_2|",
    "l2": r"d = \sqrt{\Delta x_1^2 + \Delta x_2^2}",
    "linf": r"d = \max(|\Delta x_1|, |\Delta x_2|)",
}


def details(m: Now) -> Details:
    s, rows = m.state, poll(m.state, m.params)
    gaps = s.near.x - s.scaling.forward(query(m.data, m.params))
    distance = np.linalg.norm(gaps, s.near.p, axis=1)
    captions = np.full(len(m.data), "", dtype=object)
    captions[rows] = [f"Neighbour {place:,}" for place in range(1, s.k + 1)]
    return Details(
        (_error_curve(m), _targets(m, rows) if m.data.regression else _votes(m, rows)),
        _formulas(m, rows, np.abs(gaps[rows[-1]]), distance[rows[-1]]),
        captions,
        (("distance to the query", distance),),
    )


def _formulas(
    m: Now, rows: np.ndarray, gaps: np.ndarray, radius: float
) -> tuple[Formula, ...]:
    data, said = m.data, m.data.y[rows]
    answer = m.state.answer(rows)
    if data.regression:
        mean = f"= {num(said.sum(), 4)} / {len(said):,} = {num(float(answer), 4)}"
        return (Formula(_MEAN, mean),)
    votes = int((said == answer).sum())
    winner = Formula(
        _VOTE, f"= {data.class_name(int(answer))}, with {votes:,} of {len(said):,}"
    )
    if data.inputs == 1:
        return (winner,)
    a, b = map(num, gaps)
    filled = {"l1": f"{a} + {b}", "l2": f"√({a}² + {b}²)", "linf": f"max({a}, {b})"}
    metric = m.params.metric
    reach = f"= {filled[metric]} = {num(radius)} to the k-th"
    return winner, Formula(_DISTANCE[metric], reach)


def _error_curve(m: Now) -> Plot:
    s, n = m.state, len(m.data)
    ks = list(range(1, min(CURVE_REACH, n) + 1))
    errors = s.errors(ks)
    if s.k > ks[-1]:  # reach the chosen k in a few strides
        further = np.unique(np.linspace(ks[-1], s.k, 6).round().astype(int))[
            1:
        ].tolist()
        ks, errors = ks + further, np.hstack([errors, s.errors(further)])
    scale = 1 if m.data.regression else 100
    layers: list[Layer] = [Level(s.k, 0, colour="muted", dashed=True)]
    for row, now, name, colour in zip(
        scale * errors,
        scale * s.error,
        ("training", "left out"),
        ("dual", "primal"),
        strict=True,
    ):
        layers += [
            Curves((np.column_stack([ks, row]),), colour=colour, width=2, label=name),
            Rings(np.array([[s.k, now]]), 7, colour=colour, fill=1),
        ]
    title = "Squared error" if m.data.regression else "Error in %"
    ylim = (0, 1.15 * scale * np.nanmax(errors) or 1)
    return Plot(title, "by k", tuple(layers), (0.5, ks[-1] + 0.5), ylim, whole_x=True)


def _votes(m: Now, rows: np.ndarray) -> Plot:
    data, present = m.data, np.array(m.data.present)
    votes = np.bincount(data.y[rows], minlength=len(data.classes))[present]
    names = {float(i): str(data.classes[c]) for i, c in enumerate(present)}
    ticks = {float(n): f"{n:,}" for n in (0, *votes)}
    xlim, ylim = (-0.8, len(present) - 0.2), (0, 1.05 * len(rows))
    return Plot(
        "The vote", "at the query", (Bars(votes, present),), xlim, ylim, names, ticks
    )


def _targets(m: Now, rows: np.ndarray) -> Plot:
    said = m.data.y[rows]
    layers = (
        Bars(said, np.zeros(len(said), int)),
        Level(said.mean(), colour="primal", width=2, label="mean"),
    )
    low, high = min(m.data.y.min(), 0), max(m.data.y.max(), 0)
    xlim, ylim = (-0.6, max(len(said), 5) - 0.4), (low, high if high > low else 1)
    return Plot("The neighbours' values", "nearest first", layers, xlim, ylim, {})
