"""What each of the four views computes. Nothing here takes steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlab.core.device import Device
from mlab.core.errors import InputError
from mlab.core.frozen import Frozen
from mlab.core.lab import Ending, Moment
from mlab.core.pairs import chosen_classes, needs_a_pair
from mlab.core.points import Points
from mlab.core.view import View
from mlab.labs.losses import lines
from mlab.labs.losses.bayes import world
from mlab.labs.losses.calibration import best_at, calibrated, risk
from mlab.labs.losses.lines import Line
from mlab.labs.losses.params import Params
from mlab.labs.losses.shapes import chosen
from mlab.ml.losses import ZERO_ONE


@dataclass(frozen=True, eq=False)
class Fit(Frozen):
    classes: tuple[int, int]  # negative, positive
    rows: np.ndarray  # of the data
    x: np.ndarray
    y: np.ndarray  # ±1
    rule: Line  # with the fewest errors
    fewest: int
    line: Line  # with the least loss

    @property
    def margins(self) -> np.ndarray:
        return self.y * self.line(self.x)  # z = y f(x)


@dataclass
class State:
    fit: Fit | None  # only the points need one


Now = Moment[State, Params]


def needs(data: Points, p: Params) -> Ending | None:
    return needs_a_pair(data, p) if p.mode == "points" else None


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    if p.mode != "points":
        return State(None)
    negative, positive = chosen_classes(data, p)
    rows, y = data.signs(negative, positive)
    x = data.x[rows, p.column(data)]
    rule, fewest = lines.best_rule(x, y)
    line = lines.best_line(chosen(p), x, y, rule)
    return State(Fit((negative, positive), rows, x, y, rule, fewest, line))


def ending(s: State, data: Points, p: Params) -> Ending:
    return Ending("converged")


def fit_of(m: Now) -> Fit:
    assert m.state.fit is not None
    return m.state.fit


def _at_a_posterior(m: Now) -> dict[str, Any]:
    p, shape = m.params, chosen(m.params)
    best = best_at(shape, p.posterior)
    own = (
        {"loss": shape.loss.value(np.array([p.margin])).item()}
        if p.mode == "losses"
        else {"own_risk": risk(shape.loss, p.posterior, np.array([p.score])).item()}
    )
    return own | {
        "minimiser": best.score.item(),
        "minimisers": np.concatenate([best.low, best.high]),
        "risk": best.risk.item(),
        "slopes": np.array(shape.slopes),
        "calibrated": calibrated(shape),
    }


def _of_the_distribution(m: Now) -> dict[str, Any]:
    known, t = world(m.params), np.array([m.params.threshold])
    excess, excess_hinge = known.excesses(t, m.params.steepness)
    return {
        "bayes_thresholds": known.thresholds,
        "bayes_error": known.bayes_error,
        "error": known.error(t).item(),
        "excess": excess.item(),
        "excess_hinge": excess_hinge.item(),
    }


def _on_the_points(m: Now) -> dict[str, Any]:
    fit, shape = fit_of(m), chosen(m.params)
    z = fit.margins
    errors = int(ZERO_ONE.value(z).sum())
    return {
        "w": fit.line.w,
        "b": fit.line.b,
        "loss": float(shape.loss.value(z).sum()),
        "errors": errors,
        "accuracy": 1 - errors / len(z),
        "attained": not lines.runs_away(shape, fit.x, fit.y),
        "fewest_errors": fit.fewest,
        "best_threshold": fit.rule.threshold,
    }


RESULTS = (
    *("w", "b", "loss", "errors", "accuracy", "attained"),
    *("fewest_errors", "best_threshold", "convex"),
)


def results(m: Now) -> dict[str, Any]:
    by_mode = {"points": _on_the_points, "bayes": _of_the_distribution}
    found = by_mode.get(m.params.mode, _at_a_posterior)(m)
    return found | {"convex": chosen(m.params).convex}


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    if m.params.mode != "points":
        return np.where(_log_odds(m, x[:, 0]) > 0, 1, -1)
    fit = fit_of(m)
    negative, positive = fit.classes
    scores = fit.line(x[:, m.params.column(m.data)])
    return m.data.labels(np.where(scores > 0, positive, negative))


def field(m: Now, view: View) -> np.ndarray:
    if m.params.mode != "points":
        scores = _log_odds(m, view.xs)
    else:
        scores = fit_of(m).line(
            view.ys[:, None] if m.params.column(m.data) else view.xs
        )
    return np.broadcast_to(scores, (view.height, view.width)).copy()


def _log_odds(m: Now, x: np.ndarray) -> np.ndarray:
    if m.params.mode != "bayes":
        raise InputError('Only the modes "points" and "bayes" have a classifier.')
    return world(m.params).log_odds(x)
