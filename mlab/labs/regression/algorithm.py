"""Least squares and ridge, in closed form.

X has rows (x, 1), Y has a column for each output, and W a
row (w, b) for each. The loss  ‖X Wᵀ − Y‖² / n + λ‖W‖²  is
least where  (XᵀX + nλI) Wᵀ = XᵀY.

Forming XᵀX would square the condition number. Centring x
makes the columns of X orthogonal instead, as QR would.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mlab.core.device import Device
from mlab.core.frozen import Frozen
from mlab.core.lab import Ending, Moment
from mlab.core.points import Points, Scaling
from mlab.core.view import View
from mlab.labs.regression.params import Params, noise

FAN = 40  # refits under jitter
_TINY = 1e-60  # a shorter run in x could overflow the slope's square
Values = Any  # a number, or an array for many fits at once


@dataclass(frozen=True)
class Moments:
    """All that a line's fit needs to know of the points."""

    x: float  # the mean of x
    y: Values  # the mean of y
    var: float  # of x
    cov: Values  # of x and y


class Line(NamedTuple):
    w: Values
    b: Values
    height: Values  # w x̄ + b, free of that sum's cancellation


def solve(mean: Moments, ridge: Values, penalize_bias: bool) -> Line:
    """Eliminate b from the two equations, and solve for w."""
    x, y, var, cov = mean.x, mean.y, mean.var, mean.cov
    on_b = ridge * penalize_bias
    if var > 0:
        pull = on_b / (1 + on_b)  # towards the origin
        stiffness = var + ridge + pull * x**2
        w = (cov + pull * x * y) / stiffness
        gap = (y * (var + ridge) - cov * x) / stiffness  # ȳ − w x̄
    else:
        # Rank 1: λ cancels, and at λ = 0 this leaves the
        # solution of minimum norm.
        pull = (penalize_bias | (ridge == 0)) / (1 + on_b)
        gap = y / (1 + pull * x**2)
        w = pull * x * gap
    b = gap / (1 + on_b)
    return Line(w, b, (y + on_b * w * x) / (1 + on_b))


def singular_values(
    mean: Moments, n: int, ridge: float, penalize_bias: bool
) -> tuple[float, float]:
    """Of X with the ridge's rows beneath it, largest first."""
    x, on_b = mean.x, ridge * penalize_bias
    a, d = mean.var + x**2 + ridge, 1 + on_b  # [[a, x], [x, d]]
    largest = (a + d) / 2 + math.hypot((a - d) / 2, x)
    determinant = (mean.var + ridge) * d + on_b * x**2
    return math.sqrt(n * largest), math.sqrt(n * determinant / largest)


def centred(values: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean, and each value's distance from it. Going by
    the first value keeps a large offset out of the sum."""
    apart = values - values[0]
    middle = apart.sum() / len(values)
    apart -= middle
    return float(values[0] + middle), apart


@dataclass(frozen=True)
class Fit:
    """One output: a column of Y, and its row of W."""

    y: np.ndarray
    mean: Moments
    line: Line
    residuals: np.ndarray  # y − ŷ
    mse: float
    variance: float  # of y: the error of predicting its mean


def fit(x: np.ndarray, y: np.ndarray, p: Params) -> Fit:
    n = len(x)
    (x_mean, dx), (y_mean, dy) = centred(x), centred(y)
    mean = Moments(x_mean, y_mean, float(dx @ dx) / n, float(dx @ dy) / n)
    line = solve(mean, p.ridge, p.penalize_bias)
    r = dy - line.w * dx
    r += p.ridge * p.penalize_bias * line.b  # ȳ − ŷ(x̄) = λb
    return Fit(y, mean, line, r, float(r @ r) / n, float(dy @ dy) / n)


def jittered(mean: Moments, n: int, sigma: float, rng: np.random.Generator) -> Moments:
    """Noise on the targets reaches a fit only through ȳ and
    the covariance, as two independent Gaussians."""
    on_y, on_cov = sigma / math.sqrt(n) * rng.standard_normal((2, FAN))
    return replace(mean, y=mean.y + on_y, cov=mean.cov + math.sqrt(mean.var) * on_cov)


@dataclass(frozen=True, eq=False)
class State(Frozen):
    scaling: Scaling
    x: np.ndarray  # (n,) as the model sees it
    fits: tuple[Fit, ...]  # the outputs do not affect each other
    shaken: Moments | None  # of the first, under jitter

    @property
    def first(self) -> Fit:
        return self.fits[0]

    @property
    def rank(self) -> int:
        return 2 if self.first.mean.var > 0 else 1

    def at(self, line: Line, x: Values) -> Values:
        """ŷ at x, which is in the data's own units."""
        shift, scale = self.scaling.shift[0], self.scaling.scale[0]
        centre = shift + scale * self.first.mean.x
        return line.height + line.w / scale * (x - centre)

    def in_units(self, line: Line) -> tuple[float, float]:
        w, b = self.scaling.line(line.w, line.b)
        return float(w[0]), b


Now = Moment[State, Params]


def model_input(data: Points, p: Params) -> tuple[Scaling, np.ndarray]:
    """Values of x that differ only by rounding count as one."""
    x = data.x[:, 0]
    if x.max() - x.min() <= max(1e-15 * abs(x[0]), _TINY):
        x = np.full(len(x), x[0] if abs(x[0]) > _TINY else 0.0)
        scaling = Scaling(x[:1] * p.standardize, np.ones(1))
        return scaling, scaling.forward(x)
    scaling = data.scaling(p.standardize)
    return scaling, scaling.forward(x) if p.standardize else x


def outputs(data: Points, p: Params) -> list[np.ndarray]:
    return [data.y, -data.y / 2] if p.second_output else [data.y]


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    scaling, x = model_input(data, p)
    fits = tuple(fit(x, y, p) for y in outputs(data, p))
    sigma = noise(p, data)
    shaken = jittered(fits[0].mean, len(x), sigma, rng) if sigma else None
    return State(scaling, x, fits, shaken)


def ending(s: State, data: Points, p: Params) -> Ending:
    """There is nothing to wait for."""
    return Ending("converged")


RESULTS = (
    "w",
    "b",
    "mse",
    "r2",
    "W",
    "loss",
    "rank",
    "singular_values",
    "slope_without_ridge",
)


def penalty(line: Line, p: Params) -> Values:
    """The squared norm that λ prices."""
    return line.w**2 + p.penalize_bias * line.b**2


def results(m: Now) -> dict[str, Any]:
    s, p, first = m.state, m.params, m.state.first
    W = np.array([s.in_units(each.line) for each in s.fits])
    return {
        "w": W[0, :1].copy(),
        "b": float(W[0, 1]),
        "mse": first.mse,
        "r2": 1 - first.mse / first.variance if first.variance else None,
        "W": W,
        "loss": sum(f.mse + p.ridge * penalty(f.line, p) for f in s.fits),
        "rank": s.rank,
        "singular_values": np.array(singular_values(first.mean, len(s.x), 0, False)),
        "slope_without_ridge": s.in_units(solve(first.mean, 0.0, False))[0],
    }


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    return m.state.at(m.state.first.line, x[:, 0])


def field(m: Now, view: View) -> np.ndarray:
    return np.tile(predict(m, view.xs[:, None]), (view.height, 1))
