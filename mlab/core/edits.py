"""What a user can change. The history logs these, so a drag costs a few bytes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any, Protocol

import numpy as np

from mlab.core.device import CPU, Device
from mlab.core.frozen import Frozen
from mlab.core.params import SEED, following, updated
from mlab.core.points import Images, Label, Points, kind_of


@dataclass(frozen=True)
class Problem(Frozen):
    """Everything that the user chose. A run's numbers depend on nothing else."""

    data: Points
    params: Any
    seed: int = 0
    scene: str | None = None
    device: Device = CPU


def unrelated(old: Problem, new: Problem) -> bool:
    """Whether the data was swapped, and not merely edited."""
    return (old.scene, old.data.source) != (new.scene, new.data.source)


class Edit(Protocol):
    def apply(self, problem: Problem) -> Problem: ...


@dataclass(frozen=True)
class Set:
    changes: Mapping[str, Any]

    def apply(self, problem: Problem) -> Problem:
        return replace(problem, params=updated(problem.params, self.changes))


@dataclass(frozen=True)
class Reseed:
    seed: int

    def apply(self, problem: Problem) -> Problem:
        return replace(problem, seed=int(SEED.parse("seed", self.seed)))


@dataclass(frozen=True)
class Become:
    """Swap in a whole problem: a scene, or the state before a gesture."""

    problem: Problem

    def apply(self, problem: Problem) -> Problem:
        return replace(self.problem, device=problem.device)


@dataclass(frozen=True)
class UseDevice:
    device: Device

    def apply(self, problem: Problem) -> Problem:
        return replace(problem, device=self.device)


@dataclass(frozen=True)
class Load:
    data: Points

    def apply(self, problem: Problem) -> Problem:
        old, new = problem.data.source, self.data.source
        akin = old and new and (old.name, old.title) == (new.name, new.title)
        params = following(problem.params, problem.data, self.data)
        scene = problem.scene if akin else None
        return replace(problem, data=self.data, params=params, scene=scene)


@dataclass(frozen=True, eq=False)
class PointEdit(Frozen):
    def apply(self, problem: Problem) -> Problem:
        changes = self.changes(problem.data)
        if not changes:
            return problem
        return replace(problem, data=replace(problem.data, edited=True, **changes))

    def changes(self, data: Points) -> dict[str, Any]:
        raise NotImplementedError


def _placed(data: Points, plane: np.ndarray) -> dict[str, Any]:
    """The fields that put `data` at these canvas positions."""
    x = plane[:, : data.inputs]
    return {"x": x, "y": plane[:, 1]} if kind_of(data) == "targets" else {"x": x}


def _kept(data: Points, keep: np.ndarray) -> dict[str, Any]:
    if keep.all():
        return {}
    return {"x": data.x[keep], "y": data.y[keep], "ids": data.ids[keep]}


def _extended(data: Points, x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    ids = data.ids.max(initial=-1) + 1 + np.arange(len(x))
    return {
        "x": np.concatenate([data.x, x]),
        "y": np.concatenate([data.y, y]),
        "ids": np.concatenate([data.ids, ids]),
    }


def next_label(classes: tuple[Label, ...]) -> Label:
    """A label for one more class."""
    numbers = [label for label in classes if not isinstance(label, str)]
    if len(numbers) == len(classes):
        return max(numbers) + 1
    return next(c for c in ascii_uppercase[len(classes) :] if c not in classes)


@dataclass(frozen=True, eq=False)
class Add(PointEdit):
    places: np.ndarray  # (m, 2) on the canvas
    class_index: int = 0  # past the last class, it starts a new one

    def changes(self, data: Points) -> dict[str, Any]:
        x = self.places[:, : data.inputs]
        if kind_of(data) == "heights":  # the two pens draw the lowest and the highest
            varied = len(data) and np.ptp(data.y)
            ends = (data.y.min(), data.y.max()) if varied else (-1, 1)
            return _extended(
                data, x, np.full(len(x), float(ends[self.class_index > 0]))
            )
        if data.regression:
            return _extended(data, x, self.places[:, 1])
        classes = data.classes
        while self.class_index >= len(classes):
            classes = (*classes, next_label(classes))
        y = np.full(len(x), self.class_index)
        return _extended(data, x, y) | {"classes": classes}


@dataclass(frozen=True, eq=False)
class Move(PointEdit):
    id: int
    place: tuple[float, float]

    def changes(self, data: Points) -> dict[str, Any]:
        plane = data.plane.copy()
        plane[data.ids == self.id] = self.place
        return _placed(data, plane)


@dataclass(frozen=True, eq=False)
class Shift(PointEdit):
    by: tuple[float, float]

    def changes(self, data: Points) -> dict[str, Any]:
        return _placed(data, data.plane + self.by)


@dataclass(frozen=True, eq=False)
class Remove(PointEdit):
    ids: np.ndarray

    def changes(self, data: Points) -> dict[str, Any]:
        return _kept(data, ~np.isin(data.ids, self.ids))


@dataclass(frozen=True)
class Clear:
    def apply(self, problem: Problem) -> Problem:
        data = problem.data
        if kind_of(data) == "text":
            return problem
        if isinstance(data, Images):
            blank = None if data.drawing is None else 0 * data.drawing
            return replace(problem, data=replace(data, drawing=blank))
        nothing = _kept(data, np.zeros(len(data), bool))
        if data.source and data.source.x:  # a table's names go with it
            nothing |= {"classes": data.classes and ("A", "B"), "names": ("", "")}
        return replace(problem, data=replace(data, source=None, **nothing), scene=None)


@dataclass(frozen=True, eq=False)
class Ink(PointEdit):
    """A pen stroke on the drawing, between two (column, row) places."""

    ends: np.ndarray
    erase: bool = False

    def changes(self, data: Points) -> dict[str, Any]:
        if not isinstance(data, Images) or data.drawing is None:
            return {}
        return {"drawing": inked(data.drawing, self.ends, self.erase)}


def inked(drawing: np.ndarray, ends: np.ndarray, erase: bool = False) -> np.ndarray:
    centres = np.indices(drawing.shape)[::-1].transpose(1, 2, 0) + 0.5
    ink = ((2.6 if erase else 1.7) - distance_to_segment(centres, *ends)).clip(0, 1)
    return np.minimum(drawing, 1 - ink) if erase else np.maximum(drawing, ink)


def distance_to_segment(places: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    along = ((places - a) @ (b - a) / ((b - a) @ (b - a) or 1)).clip(0, 1)
    return np.linalg.norm(places - a - along[..., None] * (b - a), axis=-1)


class Duplicate(PointEdit):
    def changes(self, data: Points) -> dict[str, Any]:
        return _extended(data, data.x, data.y)


@dataclass(frozen=True)
class Offer:
    """An edit put to the user as a button."""

    label: str
    edit: Edit


STANDARDISE = Offer("Standardise", Set({"standardize": True}))
