"""The points, as the canvas and the plot beside it both draw them."""

import numpy as np

from mlab.core.figure import Dots, Layer
from mlab.core.points import kind_of
from mlab.labs.mlp.state import Now

_SIZES = (0.5, 0.7, 0.9, 1.15)  # of a target's marker, as it lies further out


def thinned(m: Now, most: int) -> np.ndarray:
    """The rows to draw: all, or the same scattered ones in every frame."""
    hidden = m.results["is_test"] & (not m.params.show_test)
    rows = np.flatnonzero(~hidden)
    if len(rows) <= most:
        return rows
    return rows[(m.data.ids[rows] * 2**0.5) % 1 < most / len(rows)]


def level(m: Now, targets: np.ndarray) -> np.ndarray:
    """−1 at the data's lowest target, and 1 at its highest."""
    low, high = m.data.y.min(), m.data.y.max()
    return (2 * targets - low - high) / (high - low or 1)


def points(m: Now, places: np.ndarray, rows: np.ndarray, size: float) -> list[Layer]:
    data, kind = m.data, kind_of(m.data)
    if kind != "heights":
        return [Dots(places, data.y[rows].astype(int) * (kind == "classes"), size=size)]
    levels = level(m, data.y[rows])
    grades = np.digitize(np.abs(levels), (0.25, 0.5, 0.75))
    return [
        Dots(places[grades == grade], 1 * (levels[grades == grade] > 0), size=size * by)
        for grade, by in enumerate(_SIZES)
    ]
