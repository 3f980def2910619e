"""What is known about a lab without loading its maths."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mlab.core.edits import Offer
from mlab.core.errors import unknown


@dataclass(frozen=True)
class Scene:
    name: str
    title: str
    hint: str
    data: Mapping[str, Any] = field(default_factory=dict)  # arguments of `dataset`
    points: list[list[Any]] = field(default_factory=list)  # rows of inputs and label
    params: Mapping[str, Any] = field(default_factory=dict)
    opens_at: int | None = None  # the iteration that the window shows; None: the end
    offers: tuple[Offer, ...] = ()


@dataclass(frozen=True)
class LabInfo:
    id: str
    title: str
    group: str
    order: int
    search: list[str]
    max_points: int
    params: Any  # the frozen dataclass
    scenes: Mapping[str, Scene]
    lesson: str
    regression: bool = False  # one input with numeric y is a regression problem

    def scene(self, name: str | None) -> Scene:
        """The named scene, or the first."""
        if name is None:
            return next(iter(self.scenes.values()))
        if not isinstance(name, str) or name not in self.scenes:
            raise unknown("scene", name, self.scenes)
        return self.scenes[name]
