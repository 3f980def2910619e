"""What must be true of learning, each found by a second route."""

import math
from itertools import pairwise
from typing import cast

import numpy as np

from mlab.core.checks import Check, Theorem
from mlab.core.words import count, num
from mlab.labs.learning import erm, truth
from mlab.labs.learning.algorithm import Search
from mlab.labs.learning.answers import Now, Supervised, learners, squares, yours
from mlab.labs.learning.clusters import Clusters
from mlab.labs.learning.params import known_source
from mlab.labs.learning.rules import Line, Rule, Sample, Split, risk

LEAST = Theorem("No rule in the class trains better")
FLOOR = Theorem("Conflicting duplicates set a floor")
UNIFORM = Theorem("Every rule's risk is near its true risk")
DESCENT = Theorem("The k-means objective never rises")
MEANS = Theorem("Each centre is its cluster's mean")

NEVER = 1e-12  # a chance so small that only a bug would meet it
_RIVALS = 12


def checks(m: Now) -> list[Check]:
    if isinstance(m.state, Clusters):
        return [_descent(m.state, m.data.x), _means(m.state, m.data.x)]
    now = cast(Supervised, m)
    return [_least(now), _uniform(now), _floor(now)]


def _at_most(a: float, b: float, sample: Sample) -> bool:
    """a ≤ b for two risks, but for rounding."""
    slack = 1e-6 * np.ptp(sample.y) + 1e-12 * np.abs(sample.y).max()
    return math.sqrt(a) <= math.sqrt(b) + (1e-7 if sample.classes else slack)


def _rivals(s: Search) -> list[Rule]:
    """Members of the class: next to the learner's rule, and spread all over."""
    space, sample, rule = s.space, s.training, s.rule
    if isinstance(rule, Line):
        rise = 1e-2 * np.ptp(sample.y)
        tilt, across = rise / space.sides[0], sample.phi[0, 0]
        height = rule.height + rule.slope * (across - rule.across)
        nudges = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
        return [
            Line(across, height + a * rise, rule.slope + b * tilt) for a, b in nudges
        ]
    spots: list[tuple[int, int | None]] = [(0, None)]
    if erm.searches(space) and isinstance(rule, Split):
        size = len(space.normals), space.choices.cuts
        spread = np.random.default_rng(0).integers(size, size=(_RIVALS, 2))
        near = np.array([(0, -2), (0, 0), (1, -1), (-1, -1)])
        near += rule.direction, rule.cut or 0
        spots += [(d, 1 + c) for d, c in (np.vstack([spread, near]) % size).tolist()]
    return [erm.split_at(space, sample, direction, cut) for direction, cut in spots]


def _least(m: Supervised) -> Check:
    """The search counts in bulk. This scores its rivals one point at a time."""
    s, c = m.state, m.state.space.choices
    if not s.done:
        return LEAST.pending("The learner has not tried them all yet")
    rivals = [risk(rule, s.training, c.zero_one) for rule in _rivals(s)]
    if c.rules != "constant":
        rivals.append(m.once(yours).training)
    own, best = m.once(learners).training, min(rivals)
    return LEAST.test(
        _at_most(own, best, s.training),
        f"{num(own)} ≤ {num(best)}, the best of {count(len(rivals), 'rival')}",
    )


def floor_of(sample: Sample, zero_one: bool) -> float:
    """The least risk of any function at all: equal features get equal answers."""
    order = np.lexsort(sample.phi)
    phi, y = sample.phi[:, order], sample.y[order]
    starts = np.flatnonzero(np.r_[True, (phi[:, 1:] != phi[:, :-1]).any(axis=0)])
    sizes = np.diff(starts, append=len(y))
    if not sample.classes:
        y = y - y[starts].repeat(sizes)
        return float(
            np.mean((y - (np.add.reduceat(y, starts) / sizes).repeat(sizes)) ** 2)
        )
    votes = np.add.reduceat(np.eye(sample.classes)[:, y], starts, axis=1)
    if zero_one:
        return float((sizes - votes.max(axis=0)).sum() / len(y))
    return float((votes * (1 - votes / sizes)).sum() / 2 / len(y))


def floor(m: Supervised) -> float:
    return floor_of(m.state.training, m.state.space.choices.zero_one)


def _floor(m: Supervised) -> Check:
    s, own, least = m.state, m.once(learners).training, m.once(floor)
    if s.space.choices.rules == "memory" and s.done:
        return FLOOR.test(
            _at_most(least, own, s.training) and _at_most(own, least, s.training),
            f"The memoriser's {num(own)} is the floor, {num(least)}",
        )
    if not least:
        return FLOOR.not_applicable("No points with equal features disagree")
    return FLOOR.test(
        _at_most(least, own, s.training), f"Training risk {num(own)} ≥ {num(least)}"
    )


def _uniform(m: Supervised) -> Check:
    s, c, source = m.state, m.state.space.choices, known_source(m.data)
    rules, n = truth.rule_count(s.space, s.training.classes), len(s.training)
    if source is None:
        return UNIFORM.not_applicable("Needs i.i.d. points from a known distribution")
    if c.regression:
        return UNIFORM.not_applicable("Needs a loss between 0 and 1")
    if rules is None:
        many = "tables" if c.rules == "memory" else "probabilities"
        return UNIFORM.not_applicable(f"Needs a finite class, and {many} are endless")
    gap = truth.largest_gap(source, c, n, s.seed)
    limit = truth.bound(rules, n, m.params.delta)
    where = f"over {count(rules, 'rule')}, on {count(n, 'fresh point')}"
    if gap <= limit:
        return UNIFORM.test(True, f"Largest gap {num(gap)} ≤ {num(limit)} {where}")
    impossible = sum(truth.bound(rules, size, NEVER) for size in (n, truth.POPULATION))
    detail = f"Largest gap {num(gap)} > {num(limit)} {where}"
    if gap > impossible:
        return UNIFORM.test(False, detail)
    return UNIFORM.pending(f"{detail}. A share δ of samples may do so: resample")


def _descent(s: Clusters, x: np.ndarray) -> Check:
    values = np.array([*s.objective, squares(s, x).sum()])  # the last, point by point
    rounding = 1e-12 * values[0] + 1e-26 * (s.scaling.forward(x) ** 2).sum()
    holds = all(later <= earlier + rounding for earlier, later in pairwise(values))
    steps = count(len(s.objective) - 1, "step")
    return DESCENT.test(holds, f"From {num(values[0])} to {num(values[-1])} in {steps}")


def _means(s: Clusters, x: np.ndarray) -> Check:
    if not s.settled:
        return MEANS.pending("Points are still changing cluster")
    z = s.scaling.forward(x)
    gap = max(
        np.abs(z[s.assignment == j].mean(axis=0) - s.centres[j]).max()
        for j in np.unique(s.assignment)
    )
    return MEANS.test(
        gap <= 1e-10 * np.abs(z).max(), f"They differ by {num(gap, 2)} at most"
    )
