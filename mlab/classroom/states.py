"""What a step of a lesson shows: a scene with some changes, or a captured run."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

from mlab.api import Run, scene_problem
from mlab.core.device import Device
from mlab.core.edits import Problem
from mlab.core.history import Record
from mlab.core.info import LabInfo
from mlab.core.timeline import applied
from mlab.labs import lab_info

END = "end"
# It works for about so many seconds, and says whether the run has got there.
Goal = Callable[[float], bool]


@dataclass(frozen=True, eq=False)
class Staged:
    lab: str
    scene: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    data: Mapping[str, Any] | None = None  # with `points`, instead of the scene's
    points: list[list[Any]] | None = None
    seed: int = 0
    at: int | str | None = None  # an iteration, END, or else where the scene opens

    @cached_property
    def problem(self) -> Problem:
        info = lab_info(self.lab)
        scene = info.scene(self.scene)
        scene = replace(scene, params={**scene.params, **self.params})
        if self.data is not None or self.points is not None:
            scene = replace(scene, data=self.data or {}, points=self.points or [])
        return scene_problem(info, scene, self.seed)

    @property
    def iteration(self) -> int | None:
        """None is the end."""
        if self.at is None:
            return lab_info(self.lab).scene(self.scene).opens_at
        return None if self.at == END else int(self.at)

    def begin(self, device: str = "auto") -> tuple[Run, Goal]:
        problem = replace(self.problem, device=Device.choose(device))
        run = Run.of(lab_info(self.lab), Record(problem, (), 0, 0, 0, 0))
        return run, partial(run.go_to, self.iteration)


@dataclass(frozen=True, eq=False)
class Captured:
    members: Mapping[str, bytes]  # those of a .mlab file

    @classmethod
    def of(cls, info: LabInfo, record: Record) -> Self:
        from mlab.saving import document  # late: it needs torch

        return cls(document.members_of(info, record))

    @cached_property
    def lab(self) -> str:
        return json.loads(self.members["run.json"])["lab"]

    @cached_property
    def _recipe(self) -> Record:
        return self._record(checkpoints=False)

    def _record(self, checkpoints: bool) -> Record:
        from mlab.saving import document

        return document.record_in(self.members, "A step", trusting=checkpoints)[1]

    @cached_property
    def problem(self) -> Problem:
        record = self._recipe
        made = (e for at, edits in record.log if at <= record.iteration for e in edits)
        return applied(tuple(made), record.origin)

    @property
    def iteration(self) -> int:
        return self._recipe.iteration

    def begin(self, device: str = "auto") -> tuple[Run, Goal]:
        """It keeps the devices that it was made on, as a saved run does."""
        record = self._record(checkpoints=True)
        run = Run.of(lab_info(self.lab), record)
        return run, partial(run.catch_up, record)


State = Staged | Captured


def reached(state: State, device: str = "auto") -> Run:
    run, goal = state.begin(device)
    while not goal(1):
        pass
    return run
