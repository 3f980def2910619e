"""True risk, which can be had only when the distribution is known."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_uppercase

import numpy as np

from mlab.core.edits import Problem
from mlab.core.frozen import read_only
from mlab.core.params import SEED
from mlab.core.points import Points, Source
from mlab.data.generators import GENERATORS, OPTIONS, generate
from mlab.labs.learning import erm
from mlab.labs.learning.rules import Choices, Sample, Space, risk

POPULATION = 50_000  # fresh points that stand for the distribution
SIZES = (3, 6, 10, 18, 30, 55, 100, 180, 300, 550, 1_000, 3_000, 10_000)
_POPULATION_SEED = 2**63  # no sample's seed is so large
_CYCLE = 4  # XOR visits its clusters in turn, over this many rows


def draw(source: Source, count: int, seed: int) -> Points:
    """Independent draws from one distribution.

    The generators deal out classes in turn, which is not that. Here chance picks each
    point's class, and its place in any cycle.
    """
    rng, generator = np.random.default_rng(seed), GENERATORS[source.name]
    classes, rows = source.classes or 2, np.arange(count)
    y = rng.integers(classes, size=count)
    clean = generator.shape(y.repeat(_CYCLE), classes, rng)
    clean = clean[_CYCLE * rows + rng.integers(_CYCLE, size=count)]
    noisy = clean + (source.noise or 0) * rng.standard_normal(clean.shape)
    if generator.kind == "targets":
        return Points(clean[:, :1], noisy[:, 1], (), rows)
    return Points(noisy, y, tuple(ascii_uppercase[:classes]), rows)


@lru_cache(4)
def population(source: Source) -> Points:
    return draw(source, POPULATION, _POPULATION_SEED)


@lru_cache(4)
def world(source: Source, choices: Choices) -> tuple[Space, Sample]:
    """The class is laid out round the population, and so before any sample is seen."""
    space = Space.round(population(source), choices)
    return space, space.sample(population(source))


@lru_cache(8)
def growth(source: Source, choices: Choices, seed: int) -> np.ndarray:
    """(2, sizes): the learner's training and true risk, as one sample grows."""
    space, everyone = world(source, choices)
    stream = space.sample(draw(source, SIZES[-1], seed))
    risks = []
    for n in SIZES:
        sample = stream.part(slice(n))
        rule = erm.learn(space, sample)
        risks.append([risk(rule, s, choices.zero_one) for s in (sample, everyone)])
    return read_only(np.array(risks).T)


def rule_count(space: Space, classes: int) -> int | None:
    """M: the constants, and each cut with a class on each side. None if infinite."""
    c = space.choices
    if not c.zero_one or c.rules == "memory":
        return None
    return classes + erm.searches(space) * len(space.normals) * c.cuts * classes**2


def bound(rules: int, n: float, delta: float) -> float:
    """Hoeffding's inequality for each rule, and a union over them."""
    return math.sqrt(math.log(2 * rules / delta) / (2 * n))


def _shares(space: Space, s: Sample) -> tuple[np.ndarray, np.ndarray]:
    """(classes, cuts + 1): each class's share below and above every cut.

    The first column is for the constants, which have everything on one side.
    """
    whole = np.bincount(s.y, minlength=s.classes)[:, None]
    below, above = [0 * whole], [whole]
    for direction in np.arange(len(space.normals) * erm.searches(space))[:, None]:
        under, over = erm.sides(space, s, direction)
        below.append(under[:, 0])
        above.append(over[:, 0])
    return np.hstack(below) / len(s), np.hstack(above) / len(s)


@lru_cache(2)
def _true_shares(source: Source, choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    return _shares(*world(source, choices))


@lru_cache(8)
def largest_gap(source: Source, choices: Choices, n: int, seed: int) -> float:
    """Of |empirical − true risk| over the whole class, on n fresh points.

    Naming class a below a cut and b above it has risk 1 − below[a] − above[b].
    """
    space, _ = world(source, choices)
    seen = _shares(space, space.sample(draw(source, n, seed)))
    below, above = (
        own - true
        for own, true in zip(seen, _true_shares(source, choices), strict=True)
    )
    flattered = below.max(axis=0) + above.max(axis=0)
    wronged = below.min(axis=0) + above.min(axis=0)
    return float(max(flattered.max(), -wronged.min()))


@dataclass(frozen=True)
class Resample:
    """An edit: draw the points again with the next seed, perhaps in another number."""

    times: float = 1

    def apply(self, problem: Problem) -> Problem:
        source = problem.data.source
        if source is None or source.name not in GENERATORS:
            return problem
        count = int(
            np.clip(
                self.times * len(problem.data), 1, max(SIZES[-1], len(problem.data))
            )
        )
        options = {name: getattr(source, name) for name in OPTIONS} | {"count": count}
        seed = (problem.seed + 1) % int(SEED.max + 1)
        return replace(problem, data=generate(source.name, seed, options), seed=seed)
