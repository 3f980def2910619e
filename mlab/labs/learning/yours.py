"""The rule that the user places by hand."""

import numpy as np

from mlab.core.points import Points
from mlab.labs.learning import erm
from mlab.labs.learning.algorithm import Search
from mlab.labs.learning.params import Params
from mlab.labs.learning.rules import Line, Rule, Space, risk

_AT_FIRST = {"first": (0.3, 0.2), "second": (0.65, 0.8), "probe": (0.85, 0.85)}


def place_of(name: str, data: Points, p: Params) -> np.ndarray:
    """A handle's place: until it is dragged, somewhere in the box round the points."""
    if (given := getattr(p, name)) is not None:
        return np.array(given)
    return data.plane.min(axis=0) + _AT_FIRST[name] * np.ptp(data.plane, axis=0)


def handles(space: Space) -> tuple[str, ...]:
    c = space.choices
    is_line = c.rules != "threshold" and (c.regression or len(space.centre) == 2)
    return ("first", "second") if is_line else ("first",)


def your_rule(s: Search, data: Points, p: Params) -> Rule:
    """The cut in the grid that is nearest to the handles, with its best answers."""
    space, c = s.space, s.space.choices
    places = np.array([place_of(name, data, p) for name in handles(space)])
    phi = space.features(places.T[: data.inputs])
    if c.regression and len(places) == 2:
        (left, right), (low, high) = phi[0].tolist(), places[:, 1].tolist()
        if abs(right - left) <= 1e-9 * space.sides[0]:  # upright, so no function
            return Line(left, (low + high) / 2)
        return Line(left, low, (high - low) / (right - left))
    directions = np.arange(len(space.normals))
    along = space.along(phi, directions)  # (directions, handles)
    if len(places) == 2:
        lengths = np.linalg.norm(space.normals * space.sides, axis=1)
        directions = directions[[(np.ptp(along, axis=1) / lengths).argmin()]]
    cuts = np.rint(along.mean(axis=1).clip(1, c.cuts)).astype(int)
    splits = [erm.split_at(space, s.training, int(d), int(cuts[d])) for d in directions]
    return min(splits, key=lambda rule: risk(rule, s.training, c.zero_one))
