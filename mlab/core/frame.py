"""One immutable look at a run: all that the window ever sees of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlab.core.checks import Check
from mlab.core.edits import Offer, Problem
from mlab.core.figure import Details, Picture
from mlab.core.history import Line
from mlab.core.lab import Status
from mlab.core.view import View


@dataclass(frozen=True, eq=False)
class Frame:
    lab: str
    problem: Problem
    view: View
    unit: np.ndarray | None  # see Home

    iteration: int
    reach: tuple[int, int]  # the iterations that can be sought
    mid_iteration: bool
    status: Status
    ended: bool  # no step is possible
    headline: str
    message: str
    offers: tuple[Offer, ...]
    lacks: tuple[str, ...]  # see Ending
    line: Line | None
    can_undo: bool
    can_redo: bool

    results: Mapping[str, Any]
    picture: Picture
    # None in a quick frame, where the last ones stay on screen.
    details: Details | None
    checks: tuple[Check, ...] | None
    classless: bool  # the points are shown without their classes
