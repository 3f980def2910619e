"""Points on a line: the rule with the fewest errors, and the line of least loss."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from mlab.labs.losses.calibration import best_at
from mlab.labs.losses.shapes import Shape
from mlab.ml.losses import Loss

Corner = tuple[float, float]

STAND_IN = 20.0  # the least margin of the line drawn when steeper is always better
_MOST_CUTS = 300


@dataclass(frozen=True)
class Line:
    """f(x) = w x + b, kept about a centre so that large offsets cost no digits."""

    slope: float
    height: float
    centre: float = 0.0
    unit: float = 1.0

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.slope * ((x - self.centre) / self.unit) + self.height

    @property
    def w(self) -> float:
        return self.slope / self.unit

    @property
    def b(self) -> float:
        return self.height - self.w * self.centre

    @property
    def threshold(self) -> float | None:
        return self.centre - self.height / self.w if self.w else None

    def times(self, factor: float) -> "Line":
        return replace(self, slope=factor * self.slope, height=factor * self.height)


def count_errors(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct x, and the errors of "+1 to the right" before and after each."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    errors = (y < 0).sum() + np.cumsum(y)  # passing a +1 adds one, a −1 removes one
    last = np.append(x[1:] > x[:-1], True)
    return x[last], np.append((y < 0).sum(), errors[last]).astype(int)


def best_rule(x: np.ndarray, y: np.ndarray) -> tuple[Line, int]:
    """Try every gap, facing both ways. Its two neighbours score ±1."""
    places, errors = count_errors(x, y)
    both = np.column_stack([errors, len(y) - errors])[:-1]
    gap, turned = divmod(int(both.argmin()), 2)
    rule = Line(0.0, 1.0)  # before the first point, it gives one answer to all
    if gap:
        left, right = places[gap - 1 : gap + 1].tolist()
        rule = Line(2.0, -1.0, left, right - left)
    return rule.times(-1 if turned else 1), int(both.min())


def best_line(shape: Shape, x: np.ndarray, y: np.ndarray, rule: Line) -> Line:
    """The least Σ ℓ(y (w x + b)), with no regulariser."""
    if shape.name == "zero-one":
        return rule
    ideal = best_at(shape, 1.0)  # the margins that a lone point would like
    if ideal.high[0] == np.inf and ideal.low[0] >= 0 and (y * rule(x) > 0).all():
        # All can have their wish. Take the flattest line that grants it.
        return rule.times(STAND_IN if ideal.low[0] == np.inf else float(ideal.low[0]))
    centre = float(np.median(x))
    away = np.abs(x - centre)
    unit = float(np.median(away[away > 0])) if away.any() else 1.0
    rows = np.array([y * (x - centre) / unit, y])  # (2, n): margins = θ @ rows
    with np.errstate(all="ignore"):
        if shape.convex:
            theta = _convex_minimum(shape.loss, rows)
        else:
            start = np.array([rule.w * unit, rule(np.array(centre))])
            theta = _local_minimum(shape.loss, rows, start)
    return Line(float(theta[0]), float(theta[1]), centre, unit)


def runs_away(shape: Shape, x: np.ndarray, y: np.ndarray) -> bool:
    """Whether the loss falls for ever as the line steepens, so that none is best."""
    low, high = x[y < 0], x[y > 0]
    apart = low.max() <= high.min() or high.max() <= low.min()
    return bool(apart and np.ptp(x) > 0 and best_at(shape, 1.0).low[0] == np.inf)


def _mean_loss(loss: Loss, rows: np.ndarray) -> Callable[[np.ndarray], float]:
    def mean(theta: np.ndarray) -> float:
        value = float(loss.value(theta @ rows).sum()) / rows.shape[1]
        return value if math.isfinite(value) else math.inf

    return mean


def _convex_minimum(loss: Loss, rows: np.ndarray) -> np.ndarray:
    mean = _mean_loss(loss, rows)
    at_zero, *beside = loss.value(np.array([0.0, -1.0, 1.0]))
    tolerance = 1e-13 * (at_zero or sum(beside) or 1)
    for size in 16 * 1e3 ** np.arange(6):  # a larger box, if the best is at its edge
        theta = _cut_down(loss, rows, float(size), tolerance)
        if np.abs(theta).max() < size / 2:
            break
    # A corner such as w = 0 is met exactly, since a score of 0 is a mistake.
    for plain in (0 * theta, theta.round(9)):
        if mean(plain) <= mean(theta) + tolerance:
            return plain + 0.0
    return theta


def _cut_down(
    loss: Loss, rows: np.ndarray, size: float, tolerance: float
) -> np.ndarray:
    """A convex loss is no lower on the uphill side of any point: cut that side off."""
    low, high, n = -size, 1.0137 * size, rows.shape[1]  # off centre, to miss kinks
    region = [(low, low), (high, low), (1.01 * high, high), (low, high)]
    best, least = np.zeros(2), math.inf
    for _ in range(_MOST_CUTS):
        theta = np.array(middle := _centroid(region))
        z = theta @ rows
        value = float(loss.value(z).sum()) / n
        gw, gb = (rows @ loss.slope(z) / n).tolist()
        if not math.isfinite(value + gw + gb):  # overflow: retreat from the worst
            worst = (loss.value(z) + np.abs(loss.slope(z))).argmax()
            value, (gw, gb) = math.inf, (np.sign(z[worst]) * rows[:, worst]).tolist()
        if value <= least:
            best, least = theta, value
        rises = [gw * (w - middle[0]) + gb * (b - middle[1]) for w, b in region]
        if value < math.inf and -min(rises) <= tolerance:  # nothing left is lower
            break
        if len(region := _downhill_part(region, rises)) < 3:
            break
    return best


def _centroid(region: list[Corner]) -> Corner:
    (x0, y0), total, x, y = region[0], 0.0, 0.0, 0.0
    for (x1, y1), (x2, y2) in pairwise(region[1:]):
        x1, y1, x2, y2 = x1 - x0, y1 - y0, x2 - x0, y2 - y0
        area = abs(x1 * y2 - x2 * y1) + 1e-200  # a sliver still has a middle
        total, x, y = total + area, x + area * (x1 + x2), y + area * (y1 + y2)
    return x0 + x / (3 * total), y0 + y / (3 * total)


def _downhill_part(region: list[Corner], rises: list[float]) -> list[Corner]:
    kept = []
    for i, ((x, y), rise) in enumerate(zip(region, rises, strict=True)):
        (x0, y0), before = region[i - 1], rises[i - 1]
        if (rise < 0) != (before < 0):
            share = before / (before - rise)
            kept.append((x0 + share * (x - x0), y0 + share * (y - y0)))
        if rise < 0:
            kept.append((x, y))
    return kept


def _local_minimum(loss: Loss, rows: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """Downhill from the best 0-1 rule. Without convexity, nothing is promised."""
    mean = _mean_loss(loss, rows)
    lengths = 2.0 ** np.arange(-3, 8) / np.abs(rule).max()
    start = min([0 * rule, rule, *np.outer(lengths, rule)], key=mean)
    simplex = start + (0.25 * np.abs(start).max() or 1) * np.eye(3, 2)
    options = {"maxfev": 120, "initial_simplex": simplex, "fatol": 1e-9}
    return minimize(mean, start, method="Nelder-Mead", options=options).x
