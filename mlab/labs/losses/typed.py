"""A loss that the user types. This loads no scipy, so that the window starts fast."""

from functools import lru_cache

import numpy as np

from mlab.core.errors import InputError
from mlab.core.words import num
from mlab.ml.formula import Program, derivative, parse

VARIABLES = ("z",)
_REACHES = (10_000.0, 1_000.0, 300.0, 100.0, 30.0)
_LARGEST = 1e280  # leaves room to add up many


def margins(reach: float) -> np.ndarray:
    """From −reach to reach, closest near 0, and with 0 and its two sides."""
    side = np.sinh(np.linspace(0, np.arcsinh(reach), 601))[1:-1]
    side = np.union1d(side, [1e-9, 1, reach])
    return np.concatenate([-side[::-1], [0], side])


@lru_cache(16)
def read(text: str) -> tuple[Program, Program, float]:
    """The loss, its slope, and how far from 0 it stays finite."""
    tree = parse(text, VARIABLES)
    value, slope = (Program([t], VARIABLES) for t in (tree, derivative(tree, "z")))
    for reach in _REACHES:
        z = margins(reach)
        (loss,) = value(z)
        overflows = reach > _REACHES[-1] and not np.isfinite(slope(z[[0, -1]])).all()
        if not ((faults := ~(np.abs(loss) < _LARGEST)).any() or overflows):
            break
    else:
        raise InputError(
            f"A loss must be finite from z = −{reach:g} to {reach:g}. "
            f"This one is not, at z = {_nearest_one(z[faults])}."
        )
    if (faults := loss < -1e-12 * (1 + np.abs(z))).any():
        raise InputError(
            f"A loss is never negative. This one is, at z = {_nearest_one(z[faults])}. "
            "Add a constant, or write max(0, …)."
        )
    return value, slope, reach


def _nearest_one(z: np.ndarray) -> str:
    return num(z[np.abs(np.abs(z) - 1).argmin()])
