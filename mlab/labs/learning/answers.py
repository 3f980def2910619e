"""What can be asked of a run: risks, predictions and the exported table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlab.core.lab import Moment
from mlab.core.sheet import Columns, data_columns
from mlab.core.view import View
from mlab.labs.learning import rules, truth
from mlab.labs.learning.algorithm import Search, State
from mlab.labs.learning.clusters import Clusters
from mlab.labs.learning.params import Params, known_source
from mlab.labs.learning.rules import Line, Rule, Split
from mlab.labs.learning.yours import your_rule
from mlab.ml import kmeans

Now = Moment[State, Params]
Supervised = Moment[Search, Params]


@dataclass(frozen=True, eq=False)
class Marks:
    """How one rule fares."""

    rule: Rule
    losses: np.ndarray  # (n,), held out or not
    training: float
    test: float | None
    true: float | None


def _marks(m: Moment[Any, Params], rule: Rule) -> Marks:
    s, source = m.state, known_source(m.data)
    c, held = s.space.choices, s.held_out
    sample = s.space.sample(m.data) if held.any() else s.training
    each = rules.losses(rule, sample, c.zero_one)
    test = float(each[held].mean()) if held.any() else None
    true = rules.risk(rule, truth.world(source, c)[1], c.zero_one) if source else None
    return Marks(rule, each, float(each[~held].mean()), test, true)


def learners(m: Moment[Any, Params]) -> Marks:
    return _marks(m, m.state.rule)


def yours(m: Moment[Any, Params]) -> Marks:
    return _marks(m, your_rule(m.state, m.data, m.params))


def followed(m: Supervised) -> Marks:
    return m.once(yours if m.params.shown == "yours" else learners)


def squares(s: Clusters, x: np.ndarray) -> np.ndarray:
    """(n,): each point's squared distance to its centre."""
    return ((s.scaling.forward(x) - s.centres[s.assignment]) ** 2).sum(axis=1)


def coefficients(rule: Rule) -> tuple[np.ndarray | None, float | None]:
    """The w and b of w·φ(x) + b: a regression line, or the score of a split."""
    if isinstance(rule, Line):
        return np.array([rule.slope]), rule.height - rule.slope * rule.across
    if not isinstance(rule, Split) or rule.cut is None:
        return None, None
    normal = rule.space.normals[rule.direction]
    length = float(np.hypot(normal[0], normal[1:].sum()))
    return normal / length, float(rule.score(0 * normal[:, None])[0] / length)


RESULTS = (
    "empirical_risk",
    "test_risk",
    "true_risk",
    "your_empirical_risk",
    "your_test_risk",
    "your_true_risk",
    "losses",
    "w",
    "b",
    "rule_count",
)


def results(m: Now) -> dict[str, Any]:
    s = m.state
    if isinstance(s, Clusters):
        each = squares(s, m.data.x)
        return {
            "centres": s.scaling.back(s.centres),
            "assignment": s.assignment.copy(),
            "inertia": float(each.sum()),
            "losses": each,
        }
    its, own = m.once(learners), m.once(yours)
    values = (
        *(its.training, its.test, its.true),
        *(own.training, own.test, own.true),
        its.losses.copy(),
        *coefficients(s.rule),
        truth.rule_count(s.space, s.training.classes),
    )
    return dict(zip(RESULTS, values, strict=True))


def said(s: State, x: np.ndarray, rule: Rule | None = None) -> np.ndarray:
    """Classes, numbers or clusters at coordinates (inputs, ...)."""
    if isinstance(s, Clusters):
        z = s.scaling.forward(x.reshape(len(x), -1).T)
        return kmeans.assign(z, s.centres)[0].reshape(x.shape[1:])
    return rules.predict(rule or s.rule, s.space.features(x), s.training.classes)


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    s, answers = m.state, said(m.state, x.T)
    classifies = isinstance(s, Search) and s.training.classes
    return m.data.labels(answers) if classifies else answers


def grid(view: View, inputs: int) -> np.ndarray:
    """(inputs, height, width): the coordinates of every sample."""
    return np.array(np.broadcast_arrays(view.xs, view.ys[:, None])[:inputs])


def field(m: Now, view: View) -> np.ndarray:
    return said(m.state, grid(view, m.data.inputs))


def table(m: Now) -> Columns:
    s, data = m.state, m.data
    if isinstance(s, Clusters):
        more: Columns = [("cluster", s.assignment), ("loss", m.results["losses"])]
        return [*data_columns(data), *more]
    own = m.once(yours)
    guesses = said(s, data.x.T, own.rule)
    return [
        *data_columns(data),
        ("use", np.where(s.held_out, "test", "training")),
        ("prediction", predict(m, data.x)),
        ("loss", m.results["losses"]),
        ("your prediction", data.labels(guesses) if s.training.classes else guesses),
        ("your loss", own.losses),
    ]


def numbers(m: Now) -> dict[str, Any]:
    single = ("inertia", *RESULTS[:6])
    return {name: m.results[name] for name in single if name in m.results}
