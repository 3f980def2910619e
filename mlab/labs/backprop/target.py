"""What is to be approximated: a formula, a drawing or points, and how smooth it is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Points, Scaling
from mlab.labs.backprop.params import Params
from mlab.ml.formula import Program, derivative, parse

Function = Callable[[np.ndarray], np.ndarray]

CELLS = 2_048  # at least, in the grid on which the error is measured
SAMPLES = 256  # of a function, for training
SLACK = 1e-3  # a grid can miss this share of the largest |f″|
_SUSPECTS = 16  # the steepest cells, which are searched for a jump


@dataclass(frozen=True, eq=False)
class Target(Frozen):
    at: Function
    ends: tuple[float, float]
    x: np.ndarray  # where the error is measured
    y: np.ndarray
    samples: np.ndarray  # (n, 2): what training sees
    curvature: float | None = None  # max |f″|, if f is twice differentiable
    steepness: float | None = None  # max |f′|, if f is continuous and that is finite
    jump: tuple[float, float] | None = None  # the place and size of the largest

    @property
    def length(self) -> float:
        return self.ends[1] - self.ends[0]

    @property
    def box(self) -> Scaling:
        """Maps the samples into the square ±1."""
        low, high = self.samples.min(axis=0), self.samples.max(axis=0)
        return Scaling((low + high) / 2, np.where(high > low, (high - low) / 2, 1.0))


def target_of(data: Points, p: Params) -> Target:
    if not p.uses_data:
        return _of_function(p.formula, p.drawing, interval(p), p.width)
    x, y = data.x[:, 0], data.y
    places, which = np.unique(x, return_inverse=True)
    means = np.bincount(which, y) / np.bincount(which)
    ends = float(places[0]), float(places[-1])
    return Target(_joined(places, means), ends, x, y, data.plane)


def _joined(places: np.ndarray, heights: np.ndarray) -> Function:
    return lambda x: np.interp(x, places, heights)


def interval(p: Params) -> tuple[float, float]:
    return min(p.left, p.right), max(p.left, p.right)


@lru_cache(16)
@np.errstate(all="ignore")  # the caller turns down a function that is not finite
def _of_function(
    formula: str,
    drawing: tuple[float, ...] | None,
    ends: tuple[float, float],
    width: int,
) -> Target:
    # The grid holds every knot, and the middle of every piece.
    x = np.linspace(*ends, 2 * width * -(-CELLS // (2 * width)) + 1)
    f: Function
    if drawing is None:
        tree = parse(formula, ("x",))
        f = partial(_value, Program([tree], ("x",)))
        bend = Program([derivative(derivative(tree, "x"), "x")], ("x",))
        curvature, jump = _curvature(x, f(x), _value(bend, x)), _jump(f, x)
    else:
        f = _joined(np.linspace(*ends, len(drawing)), np.array(drawing))
        curvature, jump = None, None
    seen = np.linspace(*ends, SAMPLES)
    samples = np.column_stack([seen, f(seen)])
    if jump is not None:
        sides, size = jump
        x = np.union1d(x, sides)
        return Target(f, ends, x, f(x), samples, jump=(float(sides.mean()), size))
    return Target(f, ends, x, f(x), samples, curvature, _steepness(f, x))


def _steepness(f: Function, x: np.ndarray) -> float | None:
    """None where the slope grows with every closer look, as that of √x does at 0."""
    found = []
    for _ in range(3):
        slopes = np.abs(np.diff(f(x)) / np.diff(x))
        found.append(float(slopes.max()))
        cell = int(slopes.argmax())
        x = np.linspace(x[cell], x[cell + 1], 33)
    return None if found[2] > 1.2 * found[1] > 1.44 * found[0] > 0 else found[0]


def _value(program: Program, x: np.ndarray) -> np.ndarray:
    return program(x)[0]


def _curvature(x: np.ndarray, y: np.ndarray, bend: np.ndarray) -> float | None:
    """A corner bends the samples by more than the formula for f″ accounts for."""
    most, dx = float(np.abs(bend).max()), (x[-1] - x[0]) / (len(x) - 1)
    rounding = 2e-15 * (
        np.abs(y).max() + np.abs(x).max() * np.abs(np.diff(y)).max() / dx
    )
    smooth = np.abs(np.diff(y, 2)).max() <= (1 + SLACK) * most * dx**2 + rounding
    return most if smooth and np.isfinite(most) else None


def _jump(f: Function, x: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The largest rise that survives being narrowed: its two sides, and its size.

    A pole counts as an infinite one.
    """
    y = f(x)
    cells = np.argsort(np.abs(np.diff(y)))[-_SUSPECTS:]
    low, high = x[cells], x[cells + 1]
    for _ in range(36):
        middle = (low + high) / 2
        a, b, c = f(np.array([low, middle, high]))
        first = np.abs(b - a) > np.abs(c - b)
        low, high = np.where(first, low, middle), np.where(first, middle, high)
    margin = 1e-13 * np.abs(x).max()
    near, far = (
        np.clip([low - reach, high + reach], x[0], x[-1])
        for reach in (margin, 1_000 * margin)
    )
    narrow, wide = (np.ptp(f(sides), axis=0) for sides in (near, far))
    close, off = (np.abs(f(sides)).max(axis=0) for sides in (near, far))
    if (poles := close > np.maximum(10 * off, np.abs(y).max())).any():
        return near[:, poles.argmax()], np.inf
    lasting = np.isclose(wide, narrow, 1e-3, 0) & (narrow > 1e-9 * np.abs(y).max())
    sizes = np.where(lasting, narrow, 0)
    return (near[:, sizes.argmax()], float(sizes.max())) if sizes.any() else None
