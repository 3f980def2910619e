"""Pieces of drawing that the four views share."""

from typing import Any

import numpy as np

from mlab.core.figure import Curves, Level, class_colour
from mlab.labs.losses.params import FARTHEST
from mlab.labs.losses.shapes import Shape
from mlab.ml.losses import Loss

NEGATIVE, POSITIVE = class_colour(0), class_colour(1)
AXES = (Level(0, colour="faint"), Level(0, 0, colour="faint"))
_COLOURS = {
    "zero-one": "ink",
    "hinge": "primal",
    "logistic": "dual",
    "perceptron": "class3",
    "squared": "class7",
    "exponential": "class6",
}
_FAR = 1e6  # a curve is cut off here, well out of sight


def colour_of(shape: Shape) -> str:
    return _COLOURS.get(shape.name, "warn")


def graph(x: np.ndarray, y: np.ndarray, **style: Any) -> Curves:
    return Curves((np.column_stack([x, y]),), **style)


def samples(limits: tuple[float, float], number: int = 240) -> np.ndarray:
    """Evenly spaced, and at the places where losses have their corners."""
    corners = np.array([-1, -1e-9, 0, 1e-9, 1])
    return np.union1d(np.linspace(*limits, number), corners.clip(*limits))


def heights(loss: Loss, z: np.ndarray, unit: float = 1.0) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.minimum(loss.value(z), _FAR * unit)


def unit_of(shape: Shape) -> float:
    """A height that suits the loss: 1, unless a formula is much larger or smaller."""
    at_zero, *beside = shape.loss.value(np.array([0.0, -1.0, 1.0])).tolist()
    size = at_zero or max(beside)
    return size if size > 1.5 or 1e-100 < size < 0.3 else 1.0


def dragged(value: float, most: float = FARTHEST) -> float:
    """A pointer's place as a round number in range."""
    return round(float(np.clip(value, -most, most)), 2) + 0.0
