"""Features, rules and losses. A rule sees an object only through its features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Points, Scaling
from mlab.labs.learning.params import Params, task_of
from mlab.ml.losses import QUADRATIC

# From coordinates (inputs, ...) to features (d, ...).
FEATURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "plain": lambda x: x,
    "norm": lambda x: (x**2).sum(axis=0, keepdims=True),
    "squares": lambda x: x**2,
    "product": lambda x: x.prod(axis=0, keepdims=True),
}
BELOW, ABOVE, ON = range(3)  # the cells of a split


@dataclass(frozen=True)
class Choices:
    """What is settled before learning begins."""

    regression: bool
    features: str
    rules: str
    zero_one: bool
    standardize: bool
    directions: int
    cuts: int

    @classmethod
    def of(cls, p: Params, data: Points) -> Self:
        regression = task_of(p, data) == "regression"
        zero_one = p.loss == "zero-one" and not regression
        # Rescaling the coordinates themselves would change no rule.
        scaled = p.standardize and p.features != "plain" and not data.regression
        return cls(
            regression, p.features, p.rules, zero_one, scaled, p.directions, p.cuts
        )


@dataclass(frozen=True, eq=False)
class Sample(Frozen):
    """A list of examples, so it may hold repeats."""

    phi: np.ndarray  # (d, n): features
    y: np.ndarray  # (n,): class indices, or numbers
    classes: int  # 0 if y holds numbers

    def __len__(self) -> int:
        return len(self.y)

    def part(self, rows: np.ndarray | slice) -> "Sample":
        return Sample(self.phi[:, rows], self.y[rows], self.classes)


@dataclass(frozen=True, eq=False)
class Space(Frozen):
    """The feature map, and a grid of cuts across the box that the features fill."""

    choices: Choices
    scaling: Scaling
    centre: np.ndarray  # (d,)
    normals: np.ndarray  # (directions, d): the cuts lie 1 apart along each
    sides: np.ndarray  # (d,): of the box

    @classmethod
    def round(cls, points: Points, c: Choices) -> Self:
        scaling = points.scaling(c.standardize)
        phi = _features(points.x.T, scaling, c)
        low, high = phi.min(axis=1), phi.max(axis=1)
        sides = np.where(high - low > 1e-300, high - low, 1)
        if len(phi) == 1 or c.rules == "threshold":
            normals = np.eye(len(phi))
        else:
            angle = np.arange(c.directions) * np.pi / c.directions
            normals = np.column_stack([np.cos(angle), np.sin(angle)]).round(15)
        normals *= (c.cuts + 1) / np.abs(normals).sum(axis=1, keepdims=True)
        return cls(c, scaling, (low + high) / 2, normals / sides, sides)

    def features(self, x: np.ndarray) -> np.ndarray:
        """(d, ...) from coordinates (inputs, ...)."""
        return _features(x, self.scaling, self.choices)

    def sample(self, points: Points) -> Sample:
        phi = self.features(points.x.T)
        if self.choices.regression:
            return Sample(phi, points.plane[:, 1], 0)
        return Sample(phi, points.y, len(points.classes))

    def along(self, phi: np.ndarray, directions: int | np.ndarray) -> np.ndarray:
        """How far along each direction, in cuts: the box reaches from 0 to cuts + 1."""
        total = (self.choices.cuts + 1) / 2
        for j, normal in enumerate(self.normals[directions].T):
            if normal.any():  # a threshold reads only one feature
                total += np.multiply.outer(normal, phi[j] - self.centre[j])
        return np.asarray(total)


def _features(x: np.ndarray, scaling: Scaling, c: Choices) -> np.ndarray:
    if c.standardize:
        x = np.array(scaling.axes(x[0], x[-1]))
    return FEATURES[c.features](x[:1] if c.regression else x)


# A rule's answer is a row: a share for each class, or else one number.


@dataclass
class Split:
    """One answer on each side of a cut. With no cut, it is a constant."""

    space: Space
    answers: np.ndarray  # by cell: BELOW, ABOVE, ON
    direction: int = 0
    cut: int | None = None

    def score(self, phi: np.ndarray) -> np.ndarray:
        if self.cut is None:
            return np.ones(phi.shape[1:])
        return self.space.along(phi, self.direction) - self.cut

    def cell(self, phi: np.ndarray) -> np.ndarray:
        score = self.score(phi)
        return (score >= 0).view(np.int8) + (score == 0).view(np.int8)


@dataclass
class Memory:
    """A table of the features seen, and one last answer for all others."""

    seen: np.ndarray  # (d, m), in the order of their keys
    answers: np.ndarray  # m + 1 rows

    def cell(self, phi: np.ndarray) -> np.ndarray:
        keys, asked = keys_of(self.seen), keys_of(phi)
        row = np.searchsorted(keys, asked)
        return np.where(np.append(keys, np.nan)[row] == asked, row, len(keys))


@dataclass
class Line:
    """For regression. It is held by a point on it, so large offsets cost nothing."""

    across: float
    height: float
    slope: float = 0.0


Rule = Split | Memory | Line


def keys_of(phi: np.ndarray) -> np.ndarray:
    """Each feature vector as one number that can be sorted."""
    return phi[0] + 1j * phi[-1]


def predict(rule: Rule, phi: np.ndarray, classes: int) -> np.ndarray:
    """Class indices, or numbers."""
    if isinstance(rule, Line):
        return rule.height + rule.slope * (phi[0] - rule.across)
    said = rule.answers.argmax(axis=1) if classes else rule.answers[:, 0]
    return said.take(rule.cell(phi))


def losses(rule: Rule, sample: Sample, zero_one: bool) -> np.ndarray:
    """(n,): what the rule pays on each example."""
    if isinstance(rule, Line) or not sample.classes:
        return QUADRATIC.value(predict(rule, sample.phi, 0) - sample.y)  # (f(x) − y)²
    if zero_one:
        price = 1 - rule.answers  # (cells, classes): 1 unless the class is named
    else:  # with two classes, this is (p − y)²
        misses = rule.answers[:, None] - np.eye(sample.classes)
        price = QUADRATIC.value(misses).sum(axis=2) / 2
    return price[rule.cell(sample.phi), sample.y]


def risk(rule: Rule, sample: Sample, zero_one: bool) -> float:
    return float(losses(rule, sample, zero_one).mean())  # (1/n) Σ loss(f(xᵢ), yᵢ)
