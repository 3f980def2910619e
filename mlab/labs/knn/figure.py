"""The k-NN canvas, and the sentence under it."""

from collections.abc import Callable

import numpy as np

from mlab.core.figure import (
    Area,
    Curves,
    Dots,
    Handle,
    Layer,
    Level,
    Picture,
    Regions,
    Rings,
    Segments,
)
from mlab.core.lab import home_of_points
from mlab.core.points import Points
from mlab.core.view import Home, View
from mlab.core.words import count, num, percent
from mlab.labs.knn.algorithm import Now, field, poll, predict, query
from mlab.labs.knn.params import Params
from mlab.ml.geometry import Voronoi, ball

_MOST_LINKS = 200  # more would only make a blot


def home(data: Points, p: Params) -> Home:
    if data.inputs == 2:  # without the stretch, whose effect is the thing to see
        return home_of_points(data, p)
    beyond = (0.15 * np.ptp(data.x), 0) if len(data) else (0, 0)
    return Home(np.concatenate([data.plane - beyond, data.plane + beyond]), None)


def picture(m: Now, view: View) -> Picture:
    data, rows = m.data, poll(m.state, m.params)
    if data.regression:
        under, place = _staircase(m, view, rows)
    else:
        place = np.append(query(data, m.params), 0)[:2]
        under = [Regions.of(field(m, view), view), *_cells(m, view), *_ball(m, rows)]
    near = data.plane[rows[:_MOST_LINKS]]
    links = np.stack([np.broadcast_to(place, near.shape), near], axis=1)
    layers = (
        *under,
        Segments(links, width=1.1, opacity=0.7),
        Rings(data.plane[rows], 18, width=1.3, label="Neighbour"),
        Dots.of(data),
        Handle(place, "query", "query"),
    )
    return Picture(layers, data.plane, _readout(m))


def _readout(m: Now) -> tuple[tuple[str, str], ...]:
    form: Callable[[float], str]
    if m.data.regression:
        form, names = num, {"mse": "mean squared error"}
    else:
        form, names = percent, {"accuracy": "correct"}
    names["leave_one_out"] = "when left out"
    known = {name: m.results[key] for key, name in names.items()}
    return tuple(
        (form(value), name) for name, value in known.items() if value is not None
    )


def _cells(m: Now, view: View) -> list[Layer]:
    s = m.state
    if not (m.params.voronoi and m.params.metric == "l2" and m.data.inputs == 2):
        return []
    reach = np.abs(s.scaling.forward(view.corners) - s.near.x.mean(axis=0)).max()
    walls = s.scaling.back(Voronoi(s.near.x, reach).edges())
    return [Segments(walls, colour="muted", opacity=0.6, label="Voronoi cells")]


def _ball(m: Now, rows: np.ndarray) -> list[Layer]:
    """Everything as near as the k-th neighbour, in the metric's own shape."""
    s = m.state
    if m.data.inputs == 1:
        return []
    centre = s.scaling.forward(query(m.data, m.params))
    radius = np.linalg.norm(s.near.x[rows[-1]] - centre, s.near.p)
    outline = s.scaling.back(centre + radius * ball(s.near.p))
    return [Area(outline, width=1.3, fill=0.05, label="As near as the k-th")]


def _staircase(m: Now, view: View, rows: np.ndarray) -> tuple[list[Layer], np.ndarray]:
    """The regression curve, which jumps wherever the set of neighbours changes."""
    x, k = np.sort(m.data.x[:, 0]), m.state.k
    jumps = (x[k:] + x[:-k]) / 2
    inside = jumps[(view.xlim[0] < jumps) & (jumps < view.xlim[1])]
    edges = np.unique([*view.xlim, *inside]) if len(inside) < view.width else view.xs
    heights = predict(m, (edges[1:] + edges[:-1])[:, None] / 2)
    stairs = np.column_stack([edges.repeat(2)[1:-1], heights.repeat(2)])
    place = np.append(query(m.data, m.params), m.state.answer(rows))
    ends = [Level(end, 0, colour="muted", dashed=True) for end in (x[0], x[-1])]
    curve = Curves((stairs,), colour="primal", width=2.2, label="Prediction")
    return [*ends, curve], place


def narrate(m: Now) -> str:
    s, data = m.state, m.data
    rows = poll(s, m.params)
    cut = ""
    if s.k < m.params.k:
        cut = f"k = {m.params.k:,} exceeds the {count(s.k, 'point')}, so all are used. "
    who = "The query's " + ("nearest point" if s.k == 1 else f"{s.k:,} nearest points")
    if data.regression:
        verb = "has the value" if s.k == 1 else "average"
        return f"{cut}{who} {verb} {num(float(s.answer(rows)))}."
    votes = np.bincount(data.y[rows])
    winner = data.class_name(int(s.answer(rows)))
    if s.k == 1:
        return f"{cut}{who} belongs to {winner}."
    tally = " to ".join(f"{n:,}" for n in sorted(votes[votes > 0], reverse=True))
    if (votes == votes.max()).sum() > 1:
        return f"{cut}{who} tie, {tally}. A tie goes to the earlier class, {winner}."
    if votes.max() == s.k:
        return f"{cut}{who} all vote for {winner}."
    return f"{cut}{who} vote {tally} for {winner}."
