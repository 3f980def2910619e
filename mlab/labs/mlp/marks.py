"""Points and class regions, which the canvas and the plot beside it both draw."""

import numpy as np

from mlab.core.figure import Curves, Dots, Heat, Layer, Regions, Scores
from mlab.core.points import kind_of
from mlab.core.view import View
from mlab.labs.mlp.answers import class_chances, values_of
from mlab.labs.mlp.state import Now
from mlab.ml.geometry import contours

SHARE = 0.56  # of the width, for the plot beside the canvas
_SIZES = (0.5, 0.7, 0.9, 1.15)  # of a target's marker, as it lies further out


def thinned(m: Now, most: int) -> np.ndarray:
    """The rows to draw: all, or the same scattered ones in every frame."""
    hidden = m.results["is_test"] & (not m.params.show_test)
    rows = np.flatnonzero(~hidden)
    if len(rows) <= most:
        return rows
    return rows[(m.data.ids[rows] * 2**0.5) % 1 < most / len(rows)]


def extremes(m: Now) -> tuple[float, float]:
    """Of the targets. While they are all equal, those that the two pens draw."""
    low, high = float(m.data.y.min()), float(m.data.y.max())
    return (low, high) if low < high else (min(low, -1), max(high, 1))


def level(m: Now, targets: np.ndarray) -> np.ndarray:
    """−1 at the data's lowest target, and 1 at its highest."""
    low, high = extremes(m)
    return (2 * targets - low - high) / (high - low)


def points(m: Now, places: np.ndarray, rows: np.ndarray, size: float) -> list[Layer]:
    data, kind = m.data, kind_of(m.data)
    if kind != "heights":
        return [Dots(places, 0 * rows if data.regression else data.y[rows], size=size)]
    levels = level(m, data.y[rows])
    grades = np.digitize(np.abs(levels), (0.25, 0.5, 0.75))
    return [
        Dots(places[grades == grade], 1 * (levels[grades == grade] > 0), size=size * by)
        for grade, by in enumerate(_SIZES)
    ]


def class_map(m: Now, scores: np.ndarray, view: View) -> list[Layer]:
    """The classes' regions and borders, from the scores at a view's places."""
    data, shape = m.data, (view.height, view.width)
    grids = scores.T.reshape(-1, *shape)
    field: Layer
    if len(grids) == 1:
        # A score's colour deepens as tanh(1.1 s), so this follows 2p − 1.
        field = Scores.of(grids[0] / 2.2, view, (data.present[0], data.present[1]))
        leads = grids
    else:
        chances = class_chances(scores).T.reshape(grids.shape)
        field = Heat.of_leads(chances, data.present, view)
        second, best = np.partition(grids, -2, axis=0)[-2:]
        leads = grids - np.where(grids == best, second, best)
    if m.params.flat_colours:
        field = Regions.of(values_of(m, scores).reshape(shape), view)
    borders = sum((contours(lead, view, (0,))[0] for lead in leads), ())
    return [field, Curves(borders, width=2 if len(grids) == 1 else 1.4)]
