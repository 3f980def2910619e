"""Logistic and softmax regression, by gradient descent or Newton's method."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlab.core.device import Device
from mlab.core.lab import LastPhase, Moment, Phase
from mlab.core.points import Points
from mlab.labs.logistic.existence import Escape, find_escape
from mlab.labs.logistic.params import Params
from mlab.labs.logistic.risk import Fit, Risk
from mlab.labs.logistic.space import Space

LARGEST = 1e60  # beyond this, products of weights are not safely finite


@dataclass
class State:
    risk: Risk
    escape: Escape | None  # the proof that no optimum exists
    now: Fit
    before: Fit  # the last step's start
    steps: int = 0  # on this problem
    overflowed: bool = False


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    """One update of the weights."""
    yield from descend(s, p) if p.solver == "gd" else newton(s)


def descend(s: State, p: Params) -> Iterator[Phase]:
    space, t = s.risk.space, step_size(s, p)
    gradient = space.plain_gradient(s.now.gradient)  # mean of (p − y) x, plus 2λw
    aim = s.now.weights - space.move(t * gradient)  # w ← w − t g
    if np.abs(aim).max() < LARGEST:
        yield Phase("gradient", aim=aim, length=float(np.linalg.norm(gradient)))
        arrive(s, s.risk.at(aim))
    else:
        s.overflowed = True
    yield LastPhase("descent")


def newton(s: State) -> Iterator[Phase]:
    now = s.now
    # A flat parabola would aim absurdly far.
    reach, length = 100 + 10 * np.abs(now.weights).max(), np.abs(now.newton).max()
    t = reach / max(reach, length)
    aim = now.weights + t * now.newton  # w ← w − H⁻¹g
    yield Phase("parabola", aim=aim)
    trial = s.risk.at(aim)
    if not improves(now, trial, t) and (calmer := calmed(s.risk, now)) is not now:
        arrive(s, calmer)
        yield LastPhase("calm")
    while not improves(now, trial, t):
        t /= 2
        trial = s.risk.at(now.weights + t * now.newton)
    arrive(s, trial)
    yield LastPhase("newton", share=float(t))


def improves(now: Fit, trial: Fit, t: float) -> bool:
    """The objective fell enough, or is still falling, which rounding blurs less."""
    enough = now.objective * (1 + 1e-14) - 1e-4 * t * now.promise
    return trial.objective <= enough or np.vdot(trial.gradient, now.newton) <= 0


def calmed(risk: Risk, fit: Fit) -> Fit:
    """Shrink the weights while that helps. An overconfident loss has no curvature."""
    while True:
        smaller = risk.at(fit.weights / max(2, fit.objective))
        if smaller.objective >= fit.objective * (1 - 1e-3):
            return fit
        fit = smaller


def arrive(s: State, fit: Fit) -> None:
    s.before, s.now, s.steps = s.now, fit, s.steps + 1


def step_size(s: State, p: Params) -> float:
    return p.step_size or 1 / s.risk.smoothness


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    return begin(risk_of(data, p), np.zeros((len(data.present), data.inputs + 1)))


def resume(last: State, data: Points, p: Params) -> State:
    """Go on from the last weights. A new class starts with the others' mean."""
    risk, old = risk_of(data, p), last.risk
    rows = old.of_each_class(risk.space.adopt(last.now.weights, old.space))
    if not np.abs(rows).max() < LARGEST:
        rows = np.zeros(rows.shape)
    known, mean = dict(zip(old.classes, rows, strict=True)), rows.mean(axis=0)
    return begin(risk, np.array([known.get(k, mean) for k in risk.classes]))


def begin(risk: Risk, rows: np.ndarray) -> State:
    """From one row of weights per class."""
    fit = risk.at(rows[1:] - rows[0] if risk.binary else risk.balanced(rows))
    return State(risk, find_escape(risk), fit, fit)


def risk_of(data: Points, p: Params) -> Risk:
    place = np.zeros(len(data.classes), int)
    place[data.present] = range(len(data.present))
    return Risk(Space.of(data, p.standardize), tuple(data.present), place[data.y], p.l2)


def measure(s: State) -> tuple[float, float]:
    """The objective and ‖w‖."""
    return s.now.objective, float(np.hypot.reduce(s.risk.space.w(s.now.weights), None))
