"""Empirical risk minimisation: of all the rules in a class, take one that loses least.

Within a cell, the best answer is the commonest class under the 0-1 loss, and the mean
under the quadratic loss. So only the cells need a search.
"""

import numpy as np

from mlab.labs.learning.rules import (
    ABOVE,
    ON,
    Line,
    Memory,
    Rule,
    Sample,
    Space,
    Split,
    keys_of,
)

Rank = tuple[float, int]  # a split's saving, then how many cuts tie with it


def tally(cell: np.ndarray, cells: int, y: np.ndarray, classes: int) -> np.ndarray:
    """Per cell, (classes, cells): each class's count. Or (2, cells): count and Σy."""
    if classes:
        flat = np.bincount((cell + y * cells).ravel(), minlength=classes * cells)
        return flat.reshape(classes, cells)
    weights = None, np.broadcast_to(y, cell.shape).ravel()
    return np.array([np.bincount(cell.ravel(), w, cells) for w in weights])


def best_answers(cell: np.ndarray, cells: int, s: Sample, zero_one: bool) -> np.ndarray:
    """One row per cell. A cell with no examples answers as the whole sample would."""
    sums = tally(cell, cells, s.y, s.classes)
    sums = np.where(sums.any(axis=0), sums, sums.sum(axis=1, keepdims=True))
    if zero_one:
        return np.eye(s.classes)[sums.argmax(axis=0)]  # the commonest class
    return (sums / sums.sum(axis=0) if s.classes else sums[1:] / sums[0]).T  # the mean


def saving(sums: np.ndarray, classes: int, zero_one: bool) -> np.ndarray:
    """The loss that a cell's best answer avoids. More saving means less risk."""
    if zero_one:
        return sums.max(axis=0)  # the examples that it gets right
    count, totals = (sums.sum(axis=0), sums) if classes else (sums[0], sums[1:])
    return (totals**2).sum(axis=0) / np.maximum(count, 1)  # Σ(y − ȳ)² = Σy² − this


def sides(
    space: Space, s: Sample, directions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Tallies below and above every cut, each (..., directions, cuts)."""
    slots = 2 * space.choices.cuts + 3  # on a cut, between two cuts, on a cut, ...
    along = space.along(s.phi, directions).clip(0, space.choices.cuts + 1)
    slot = (np.floor(along) + np.ceil(along)).astype(np.intp)
    slot += slots * np.arange(len(directions))[:, None]
    y = s.y if s.classes else s.y - s.y.mean()
    sums = tally(slot, slots * len(directions), y, s.classes)
    upto = sums.reshape(-1, len(directions), slots).cumsum(axis=2)
    below, reached = upto[..., 1:-2:2], upto[..., 2:-1:2]
    # Under the 0-1 loss, a point on the cut is wrong whatever its class.
    return below, upto[..., -1:] - (reached if space.choices.zero_one else below)


def split_at(space: Space, s: Sample, direction: int, cut: int | None) -> Split:
    """The best rule with this cut."""
    zero_one = space.choices.zero_one
    rule = Split(space, np.empty(0), direction, cut)
    cell = rule.cell(s.phi).astype(np.intp)
    rule.answers = best_answers(
        cell if zero_one else cell.clip(max=ABOVE), 3, s, zero_one
    )
    rule.answers[ON] = 0 if zero_one else rule.answers[ABOVE]
    return rule


def best_cuts(
    space: Space, s: Sample, directions: np.ndarray
) -> list[tuple[Rank, int, int]]:
    """For each direction: the rank of its best cut, the direction, and that cut."""
    below, above = sides(space, s, directions)
    zero_one = space.choices.zero_one
    saved = saving(below, s.classes, zero_one) + saving(above, s.classes, zero_one)
    most = saved.max(axis=1, keepdims=True)  # least empirical risk
    tied = (saved == most).cumsum(axis=1)
    middle = 1 + (2 * tied >= tied[:, -1:]).argmax(axis=1)  # of cuts that do as well
    ranks = zip(most[:, 0].tolist(), tied[:, -1].tolist(), strict=True)
    return list(zip(ranks, directions.tolist(), middle.tolist(), strict=True))


def constant_rank(space: Space, s: Sample) -> Rank:
    """A cut must do strictly better than a constant to replace it."""
    y = s.y if s.classes else s.y - s.y.mean()
    sums = tally(np.zeros(len(s), np.intp), 1, y, s.classes)
    return float(saving(sums, s.classes, space.choices.zero_one)[0]), 10**9


def memorise(s: Sample, zero_one: bool) -> Memory:
    _, rows, cell = np.unique(keys_of(s.phi), return_index=True, return_inverse=True)
    return Memory(s.phi[:, rows], best_answers(cell, len(rows) + 1, s, zero_one))


def least_squares(s: Sample) -> Line:
    x, y = s.phi[0] - s.phi[0, 0], s.y - s.y[0]  # first drop any large offset
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx) if dx @ dx else 0.0
    height = s.y[0] + (y.mean() - slope * x.mean())
    return Line(float(s.phi[0, 0]), float(height), float(slope))


def searches(space: Space) -> bool:
    """Whether the class is a grid of cuts. The others need no search."""
    c = space.choices
    return c.rules == "threshold" or (c.rules == "line" and not c.regression)


def untrained(space: Space, s: Sample) -> Rule:
    """The best constant, written as a member of the class."""
    constant = split_at(space, s, 0, None)
    if space.choices.rules == "memory":
        return Memory(s.phi[:, :0], constant.answers[[ABOVE]])
    if space.choices.rules == "line" and space.choices.regression:
        return Line(0.0, float(constant.answers[ABOVE, 0]))
    return constant


def learn(space: Space, s: Sample) -> Rule:
    """The learner is itself a function: examples in, a rule out."""
    if searches(space):
        found = best_cuts(space, s, np.arange(len(space.normals)))
        rank, direction, cut = max(found, key=lambda best: best[0])
        if rank > constant_rank(space, s):
            return split_at(space, s, direction, cut)
    elif space.choices.rules == "memory":
        return memorise(s, space.choices.zero_one)
    elif space.choices.rules == "line":
        return least_squares(s)
    return untrained(space, s)
