"""The mean loss over the samples, as a function of two numbers (x, y).

Every residual is a row (a, b, c), and equals a x + b y + c. A line of slope x and
intercept y misses the sample (u, v) by the row (u, 1, −v). A centre at (x, y)
misses it by two rows, one along each axis.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Points
from mlab.labs.sgd.params import Params
from mlab.labs.sgd.solutions import least_absolute_line, weighted_median
from mlab.ml.losses import ABSOLUTE, QUADRATIC, Loss

Pair = tuple[float, float]
Batch = np.ndarray | None  # indices of samples; None: all of them


@dataclass(frozen=True, eq=False)
class Objective(Frozen):
    table: np.ndarray  # (n, residuals per sample, 3)
    loss: Loss
    best: Pair  # a minimiser, found without descent
    usual_start: Pair
    # What was taken from the columns, and what they were then divided by.
    shift: Pair = (0.0, 0.0)
    scale: Pair = (1.0, 1.0)

    def rows(self, batch: Batch) -> tuple[np.ndarray, int]:
        """The batch's residuals, and its own size: the last one may be short."""
        if batch is None:
            return self.all_rows, len(self.table)
        return self.table.take(batch, 0).reshape(-1, 3), len(batch)

    def value(self, x: float, y: float, batch: Batch = None) -> float:
        rows, size = self.rows(batch)
        return float(self.loss.value(rows.dot((x, y, 1.0))).sum()) / size

    def gradient(self, x: float, y: float, batch: Batch = None) -> Pair:
        """The mean of the samples' gradients. At a kink it is a subgradient."""
        rows, size = self.rows(batch)
        gx, gy, _ = self.loss.slope(rows.dot((x, y, 1.0))).dot(rows).tolist()
        return gx / size, gy / size

    def lowest_along(self, here: Pair, g: Pair, batch: Batch) -> float:
        """The t ≥ 0 that minimises the batch's loss at here − t g."""
        rows, length = self.rows(batch)[0], math.hypot(*g)
        r = rows.dot((*here, 1.0))
        fall = rows.dot((g[0] / length, g[1] / length, 0.0))  # of r, per unit moved
        if not (moving := fall != 0).any():
            return 0.0
        if self.kinked:  # the lowest of the kinks
            distance = weighted_median(r[moving] / fall[moving], np.abs(fall[moving]))
        else:  # the bottom of a parabola
            distance = float(r @ fall / (fall @ fall))
        return max(distance / length, 0.0)

    def gaps(self, places: np.ndarray) -> np.ndarray:
        """f − f* at each of (m, 2) places."""
        if self.kinked:
            values = np.array([self.value(x, y) for x, y in places.tolist()])
            return np.maximum(values - self.least, 0)
        return (((places - self.best) @ self.root.T) ** 2).sum(axis=1)

    def in_own_units(self, places: np.ndarray) -> np.ndarray:
        slope = places[..., 0] * (self.scale[1] / self.scale[0])
        height = places[..., 1] * self.scale[1] + self.shift[1]
        return np.stack([slope, height - slope * self.shift[0]], axis=-1)

    @property
    def loss_unit(self) -> float:
        """A loss of 1, in the data's own units."""
        return float(self.loss.value(np.array(self.scale[1])))

    @property
    def kinked(self) -> bool:
        return self.loss is ABSOLUTE

    @cached_property
    def least(self) -> float:
        return self.value(*self.best)

    @cached_property
    def all_rows(self) -> np.ndarray:
        return np.asfortranarray(self.table.reshape(-1, 3))  # quickest to multiply

    @cached_property
    def root(self) -> np.ndarray:
        """Under the quadratic loss, the Hessian is 2 rootᵀ root."""
        return np.linalg.qr(self.all_rows[:, :2], mode="r") / len(self.table) ** 0.5


def objective_of(data: Points, p: Params) -> Objective:
    loss = ABSOLUTE if p.loss == "absolute" else QUADRATIC
    if p.model == "line":
        return _line(data, loss, p.standardize)
    return _centre(data, loss, p.m, p.L)


def origin(f: Objective, p: Params) -> Pair:
    return p.start or f.usual_start


@lru_cache(2)
def _line(data: Points, loss: Loss, standardize: bool) -> Objective:
    u, v = data.x[:, 0], data.y.astype(float)
    shift = float(u.mean()), float(v.mean())
    scale = float(u.std()) or 1.0, float(np.ptp(v) and v.std()) or 1.0
    across, up = (u - shift[0]) / scale[0], (v - shift[1]) / scale[1]
    rows = np.column_stack([across, np.ones(len(u)), -up])
    if loss is ABSOLUTE:
        best = least_absolute_line(across, up)
    else:
        best = tuple(np.linalg.lstsq(rows[:, :2], up, rcond=None)[0].tolist())
    standard = Objective(rows[:, None], loss, best, (-1.0, 1.5), shift, scale)
    if standardize:
        return standard
    slope, intercept = standard.in_own_units(np.array(best)).tolist()
    rows[:, 0], rows[:, 2] = u, -v
    return Objective(rows[:, None], loss, (slope, intercept), (0.0, 0.0))


@lru_cache(2)
def _centre(data: Points, loss: Loss, m: float, L: float) -> Objective:
    """Each sample's loss is (m dx² + L dy²)/2, or m|dx| + L|dy|."""
    points = data.plane
    if loss is ABSOLUTE:
        weights, (x, y) = np.array([m, L]), np.median(points, axis=0).tolist()
    else:
        weights, (x, y) = np.sqrt([m / 2, L / 2]), points.mean(axis=0).tolist()
    table = np.zeros((len(points), 2, 3))
    table[:, :, :2], table[:, :, 2] = np.diag(weights), -weights * points
    width, height = np.ptp(points, axis=0).tolist()
    start = x - (0.7 * width or 2.5), y + (0.7 * height or 1.5)
    return Objective(table, loss, (x, y), start)
