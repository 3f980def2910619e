"""The learner tries the rules of its class, and keeps one with the least risk."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlab.core.device import Device
from mlab.core.edits import Offer
from mlab.core.lab import Ending, LastPhase, Phase
from mlab.core.points import Points
from mlab.labs.learning import clusters, erm, truth
from mlab.labs.learning.clusters import Clusters
from mlab.labs.learning.params import Params, known_source, task_of
from mlab.labs.learning.rules import Choices, Rule, Sample, Space

FAN = 6  # directions tried in one step


@dataclass
class Search:
    space: Space
    training: Sample
    held_out: np.ndarray  # (n,): true for the points kept for testing
    seed: int  # of the fresh samples
    rule: Rule  # the best so far
    rank: erm.Rank
    tried: int = 0  # directions
    done: bool = False


State = Search | Clusters


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    if isinstance(s, Clusters):
        yield from clusters.step(s, data)
    elif erm.searches(s.space):
        yield from try_more_rules(s)
    else:
        s.rule, s.done = erm.learn(s.space, s.training), True
        yield LastPhase("learn")


def try_more_rules(s: Search) -> Iterator[Phase]:
    """Score every cut in the next few directions on the training points."""
    directions = np.arange(s.tried, min(s.tried + FAN, len(s.space.normals)))
    found = erm.best_cuts(s.space, s.training, directions)
    yield Phase("try", found=found)
    rank, direction, cut = max(found, key=lambda best: best[0])
    better = rank[0] > s.rank[0]  # less empirical risk
    if rank > s.rank:  # or as little, with more room on either side
        s.rule = erm.split_at(s.space, s.training, direction, cut)
        s.rank = rank
    s.tried += len(directions)
    s.done = s.tried == len(s.space.normals)
    yield LastPhase("keep", found=found, better=better)


def needs(data: Points, p: Params) -> Ending | None:
    if not len(data):
        return Ending("needs-data", "Add a point. With no examples, risk is undefined.")
    return clusters.too_many(data, p) if task_of(p, data) == "clustering" else None


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    if task_of(p, data) == "clustering":
        return clusters.start(data, p, rng)
    seed, n = int(rng.integers(2**62)), len(data)
    held_out = np.zeros(n, bool)
    if kept := min(round(p.test_fraction * n), n - 1):
        held_out[rng.random(n).argsort()[:kept]] = True
    choices, rows = Choices.of(p, data), ~held_out
    seen = (
        Points(data.x[rows], data.y[rows], data.classes, data.ids[rows])
        if kept
        else data
    )
    source = known_source(data)
    space = truth.world(source, choices)[0] if source else Space.round(seen, choices)
    training = space.sample(seen)
    rule, rank = erm.untrained(space, training), erm.constant_rank(space, training)
    return Search(space, training, held_out, seed, rule, rank)


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if isinstance(s, Clusters):
        return Ending("converged", headline="Clustered.") if s.settled else None
    if not s.done:
        return None
    offers: tuple[Offer, ...] = ()
    if p.beside == "growth" and known_source(data):
        offers = (Offer("Resample", truth.Resample()),)
        if len(data) < truth.SIZES[-1]:
            offers += (Offer("4× the points", truth.Resample(4)),)
    return Ending("converged", offers=offers, headline="Learned.")
