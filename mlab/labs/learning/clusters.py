"""With the labels hidden: k-means, whose loss is the squared distance to a centre."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending, LastPhase, Phase
from mlab.core.points import Points, Scaling
from mlab.core.words import count
from mlab.labs.learning.params import Params
from mlab.labs.learning.rules import keys_of
from mlab.ml import kmeans


@dataclass
class Clusters:
    scaling: Scaling
    centres: np.ndarray  # (k, inputs), in the units that it works in
    assignment: np.ndarray  # (n,)
    objective: list[float]  # the sum of squares, at the start and after each step
    settled: bool = False

    @property
    def empty(self) -> int:
        return int(
            (np.bincount(self.assignment, minlength=len(self.centres)) == 0).sum()
        )


def scaling_of(data: Points, p: Params) -> Scaling:
    """Always centred, so that a large offset costs no precision."""
    return Scaling(data.x.mean(axis=0), data.scaling(p.standardize).scale)


def too_many(data: Points, p: Params) -> Ending | None:
    places = len(np.unique(keys_of(scaling_of(data, p).forward(data.x).T)))
    if p.k <= places:
        return None
    return Ending(
        "needs-data",
        f"{p.k} clusters need {p.k} distinct points, and the data has only {places}.",
        (Offer(f"Use {count(places, 'cluster')}", Set({"k": places})),),
        "Too many clusters.",
    )


def start(data: Points, p: Params, rng: np.random.Generator) -> Clusters:
    scaling = scaling_of(data, p)
    x = scaling.forward(data.x)
    centres = kmeans.plus_plus(x, p.k, rng)
    centres = centres[centres[:, 0].argsort()]  # so that colours outlast a drag
    assignment, squares = kmeans.assign(x, centres)
    return Clusters(scaling, centres, assignment, [squares])


def step(s: Clusters, data: Points) -> Iterator[Phase]:
    x, before = s.scaling.forward(data.x), s.assignment
    s.centres = kmeans.means(x, s.assignment, s.centres)
    yield Phase("move")
    s.assignment, squares = kmeans.assign(x, s.centres)
    s.objective.append(squares)
    changed = int((s.assignment != before).sum())
    s.settled = changed == 0
    yield LastPhase("assign", changed=changed)
