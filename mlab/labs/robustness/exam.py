"""Natural, boundary and robust error: exact for a line, and a lower bound otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from mlab.labs.robustness.defences import Guarded, box
from mlab.labs.robustness.params import ATTACKS
from mlab.ml.attacks.base import Plan

GRID = 5  # places along each side of a box that a search tries
_AT_ONCE = 4_096  # places; more would not stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Sample:
    """The inputs that are tested, and their boxes."""

    rows: np.ndarray  # of the data
    x: Tensor  # (n, d)
    y: Tensor  # (n, 1), counting the model's classes
    reach: Tensor  # ε, for each column
    plan: Plan

    @cached_property
    def corners(self) -> tuple[Tensor, Tensor]:
        return box(self.x, self.reach, self.plan)

    @cached_property
    def clashes(self) -> np.ndarray:
        """(m, 2): pairs of unlike points whose boxes meet. No point is in two."""
        if self.plan.side:
            return np.empty((0, 2), int)
        x, y, reach = self.x.numpy(), self.y.numpy()[:, 0], self.reach.numpy()
        z = (x - x[0]) * (reach.min() / reach if reach.all() else 1)
        nearest = np.arange(len(x))
        for label in np.unique(y)[:-1]:
            own, others = np.flatnonzero(y == label), np.flatnonzero(y > label)
            nearest[own] = others[KDTree(z[others]).query(z[own], p=np.inf)[1]]
        low, high = (corner.numpy() for corner in self.corners)
        meet = (np.maximum(low, low[nearest]) <= np.minimum(high, high[nearest])).all(1)
        first = np.flatnonzero(meet & (y != y[nearest]))
        second, kept = np.unique(nearest[first], return_index=True)
        return np.column_stack([first[kept], second])[~np.isin(first[kept], second)]


@dataclass(frozen=True, eq=False)
class Finding:
    """One place in each box, and how the model does there."""

    places: Tensor
    wrong: Tensor  # 0 or 1; for the ensemble, the share of its members
    margin: Tensor

    @property
    def error(self) -> float:
        return float(self.wrong.mean())


def worst_of(model: Guarded, y: Tensor, places: Tensor) -> Finding:
    """From (tries, n, d) places, the worst for each input."""
    tries, n, _ = places.shape
    parts = places.flatten(0, 1).split(_AT_ONCE), y.repeat(tries, 1).split(_AT_ONCE)
    margins = torch.cat(
        [
            model.margin(*part, k)
            for k in model.members
            for part in zip(*parts, strict=True)
        ]
    ).view(-1, tries, n)
    wrong, margin = (margins <= 0).double().mean(0), margins.mean(0)
    most = wrong == wrong.amax(0)
    at = torch.where(most, margin, torch.inf).min(0).indices, torch.arange(n)
    return Finding(places[at], wrong[at], margin[at])


@lru_cache(32)
def clean(model: Guarded, sample: Sample) -> Finding:
    return worst_of(model, sample.y, sample.x[None])


@lru_cache(48)
def under_attack(model: Guarded, sample: Sample, attack: str) -> Finding:
    """The clean input stays a candidate, so an attack never repairs a mistake."""
    if attack == "adaptive" and model.defence == "none":
        return under_attack(model, sample, "pgd")
    found = model.attacked(attack, sample.x, sample.y, sample.reach, sample.plan)
    return worst_of(model, sample.y, torch.stack([sample.x, found]))


def worst_corners(model: Guarded, sample: Sample, y: Tensor) -> Tensor:
    """For each rival class, the corner at which a linear model likes it best."""
    W = model.net.layers[0][0].T  # (outputs, d)
    if len(W) == 1:
        return torch.where((2 * y - 1) * W > 0, *sample.corners)[None]
    return torch.where(W[y[:, 0]] > W[:, None], *sample.corners)


def grid(sample: Sample) -> Iterator[Tensor]:
    for offset in product(np.linspace(-1, 1, GRID), repeat=sample.x.shape[1]):
        yield sample.x + sample.reach * sample.x.new_tensor(offset)
    # Where two boxes meet, one and the same place is tried for both.
    low, high = (corner[sample.clashes] for corner in sample.corners)
    shared = sample.x.clone()
    shared[sample.clashes] = ((low.amax(1) + high.amin(1)) / 2)[:, None]
    yield shared


@lru_cache(32)
def robust(model: Guarded, sample: Sample, attack: str) -> Finding:
    """The worst that is known of each box."""
    if model.exact:
        return worst_of(model, sample.y, worst_corners(model, sample, sample.y))
    attacks = ("pgd", attack) if model.defence == "none" else ATTACKS
    tried = [
        under_attack(model, sample, name).places for name in dict.fromkeys(attacks)
    ]
    tried += [] if sample.plan.side else _grid_of(sample)
    return worst_of(model, sample.y, torch.stack(tried))


@lru_cache(4)
def _grid_of(sample: Sample) -> list[Tensor]:
    return list(grid(sample))


def least_score(model: Guarded, sample: Sample, signs: Tensor) -> np.ndarray:
    """For two classes: the least of sign · f over each box, as far as it is known."""
    y = (signs > 0).long()[:, None]
    if model.exact:
        places = worst_corners(model, sample, y)
    else:
        places = torch.stack(_grid_of(sample))
    return worst_of(model, y, places).margin.numpy()
