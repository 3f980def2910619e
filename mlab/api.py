"""`mlab.Run`: the engine, behind names and arrays as users give them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from mlab.core.device import Device
from mlab.core.edits import Add, Become, Load, Problem, Reseed
from mlab.core.engine import Engine
from mlab.core.errors import InputError
from mlab.core.info import LabInfo, Scene
from mlab.core.params import updated
from mlab.core.points import Images, Kind, Points
from mlab.core.view import View
from mlab.data import dataset, points
from mlab.data.arrays import numbers
from mlab.data.images import SIDE
from mlab.labs import lab_info, load_lab

MAX_FIELD_SIDE = 8192


def _scene_problem(info: LabInfo, scene: Scene, seed: int) -> Problem:
    params = updated(info.params(), scene.params)
    if not scene.data:
        rows = [[*row, "A"] if "places" in info.takes else row for row in scene.points]
        x, y = [row[:-1] for row in rows], [row[-1] for row in rows]
        return Problem(points(x, y), params, seed, scene.name)
    problem = Problem(dataset(**scene.data, seed=seed), params, seed, scene.name)
    for *place, label in scene.points:
        extra = Add(np.array([place]), problem.data.classes.index(label))
        problem = extra.apply(problem)
    return problem


def _to_points(
    data: Any, takes: Sequence[Kind], seed: int, columns: dict[str, Any]
) -> Points:
    if isinstance(data, str | os.PathLike):
        return dataset(os.fspath(data), seed=seed, **columns)
    if any(column is not None for column in columns.values()):
        raise InputError("x, y and label choose columns, so they need a table as data.")
    if isinstance(data, Points):
        return data
    arrays = data if isinstance(data, tuple) and len(data) == 2 else (data,)
    if "places" in takes:
        return points(arrays[0])
    return points(*arrays, regression=None if "targets" in takes else False)


class Run(Engine):
    """One lab on one set of data. See docs/python.md."""

    def __init__(
        self,
        lab: str,
        data: Any = None,
        *,
        scene: str | None = None,
        seed: int = 0,
        device: str = "auto",
        x: str | int | None = None,
        y: str | int | None = None,
        label: str | int | None = None,
        **params: Any,
    ) -> None:
        info = lab_info(lab)
        if data is None or scene is not None:
            problem = _scene_problem(info, info.scene(scene), seed)
        else:
            problem = Problem(points([]), info.params())
        columns = {"x": x, "y": y, "label": label}
        if data is None:
            source = problem.data.source
            recut = source and any(c is not None for c in columns.values())
            data = source.name if source and recut else problem.data
        own = _to_points(data, info.takes, seed, columns)
        problem = Reseed(seed).apply(
            replace(problem, data=own, device=Device.choose(device))
        )
        problem = replace(problem, params=updated(problem.params, params))
        super().__init__(info, load_lab(info), problem)

    def __repr__(self) -> str:
        return f"<Run {self.info.id}: {self.status} at iteration {self.iteration}>"

    def set_data(self, data: Any, **columns: str | int) -> Self:
        """Replace the points. Row i counts as the same point as the old row i."""
        takes = self.info.takes
        if self.data.inputs == 1 and not self.data.regression:  # stay a classifier
            takes = [kind for kind in takes if kind != "targets"]
        return self.edit(Load(_to_points(data, takes, self.problem.seed, columns)))

    def open_scene(self, name: str | None) -> Self:
        """Begin a new timeline on a scene. Undo brings the old points back."""
        problem = _scene_problem(self.info, self.info.scene(name), seed=0)
        return self.edit(Become(problem), restart=True)

    def predict(self, points: Any) -> np.ndarray:
        """The user's own labels, or values, for an array of points."""
        x = numbers("points", points)
        shape = (
            (1, SIDE, SIDE) if isinstance(self.data, Images) else (self.data.inputs,)
        )
        if x.ndim <= 1 and (shape == (1,) or x.size in (0, *shape)):
            x = x.reshape(-1, *shape)
        if x.shape[1:] != shape:
            wanted = ", ".join(map(str, shape))
            raise InputError(f"points must have shape (n, {wanted}), not {x.shape}.")
        return self._ask_model(self.contract.predict, x)

    @property
    def model(self) -> Any:
        """A copy of the lab's network, as a torch.nn.Module on the CPU."""
        if self.contract.model is None:
            raise AttributeError(f"The {self.info.id} lab has no network.")
        return self._ask_model(self.contract.model)

    def field(self, xlim: Any, ylim: Any, size: Any) -> np.ndarray:
        """(height, width): scores or class indices, with row 0 at `ylim[0]`."""
        parts = {"xlim": xlim, "ylim": ylim, "size": size}
        pairs = [numbers(name, value) for name, value in parts.items()]
        for name, pair in zip(parts, pairs, strict=True):
            if pair.shape != (2,):
                raise InputError(f"{name} must be two numbers, not {parts[name]!r}.")
        (x0, x1), (y0, y1), sides = pairs
        if not all(side == int(side) and 1 <= side <= MAX_FIELD_SIDE for side in sides):
            raise InputError(
                f"size must be whole numbers from 1 to {MAX_FIELD_SIDE}, not {size!r}."
            )
        if isinstance(self.data, Images):
            raise InputError("Images have no field: their space is not a plane.")
        view = View((x0, x1), (y0, y1), *map(int, sides))
        return self._ask_model(self.contract.field, view)
