"""Checkpoints and the log of edits: enough to rebuild any iteration exactly."""

import copy
import sys
from bisect import bisect_right
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from mlab.core.edits import Edit, Problem
from mlab.core.lab import Ending, Phase
from mlab.core.trace import Trace

BUDGET_BYTES = 256 * 2**20
_MAX_CHECKPOINTS = 128
_FIRST_GAP = 0.02  # seconds of computing between checkpoints
_COST_RATIO = 20  # and at least this many times what one costs

Line = tuple[str, int]  # a source file and a line in it


@dataclass
class Position:
    """One place on the timeline. A checkpoint is a copy of one."""

    problem: Problem
    state: Any  # None while the lab needs other data
    ending: Ending | None
    iteration: int = 0
    phase: Phase | None = None
    line: Line | None = None
    edits_done: int = 0  # how many entries of the log have been applied
    edited_at: int = 0  # the budget counts from here
    trace: Trace = field(default_factory=Trace)

    def copy(self) -> "Position":
        twin = copy.copy(self)
        twin.state, twin.trace = copy.deepcopy((self.state, self.trace))
        return twin


def weight(value: Any, seen: set[int]) -> int:
    """Roughly the bytes that `value` keeps alive."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if hasattr(value, "nbytes"):
        return value.nbytes + 128
    if isinstance(value, Trace):
        return 200 * len(value.rows)
    if isinstance(value, list | tuple):
        return sys.getsizeof(value) + sum(weight(part, seen) for part in value)
    parts = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return sys.getsizeof(value) + sum(weight(part, seen) for part in parts.values())


@dataclass
class _Entry:
    iteration: int
    edits: tuple[Edit, ...]
    bytes: int


class History:
    """Half of the budget goes to checkpoints and half to the log."""

    def __init__(self, start: Position) -> None:
        self.end = start.iteration  # the furthest iteration reached
        self._checkpoints: list[tuple[Position, int]] = []  # each with its bytes
        self._log: dict[int, _Entry] = {}  # by serial number, oldest first
        self._log_bytes = 0
        self._gap = _FIRST_GAP
        self._unsaved = 0.0
        self._keep(start)

    @property
    def first(self) -> int:
        """The earliest iteration within reach: 0, unless edits overran the budget."""
        return self._checkpoints[0][0].iteration

    @property
    def bytes(self) -> int:
        return self._log_bytes + sum(size for _, size in self._checkpoints)

    def due(self, now: Position) -> tuple[Edit, ...]:
        """The logged edits that come next, if they were made at this iteration."""
        entry = self._log.get(now.edits_done)
        return entry.edits if entry and entry.iteration == now.iteration else ()

    def before(self, iteration: int) -> Position:
        """The latest checkpoint at or before `iteration`. Copy it before use."""
        after = bisect_right(self._checkpoints, iteration, key=lambda c: c[0].iteration)
        return self._checkpoints[after - 1][0]

    def passed(self, now: Position, seconds: float) -> None:
        """Note that `seconds` of computing led to `now`, and keep it if it is time."""
        self.end = max(self.end, now.iteration)
        last = self._checkpoints[-1][0]
        if (now.iteration, now.edits_done) > (last.iteration, last.edits_done):
            self._unsaved += seconds
            if self._unsaved >= self._gap or self._log_bytes > BUDGET_BYTES / 2:
                self._keep(now)

    def record(self, now: Position, edits: tuple[Edit, ...]) -> None:
        """Log edits made at `now`, dropping whatever came after it."""
        self.end = now.iteration
        while self._checkpoints[-1][0].iteration > now.iteration:
            self._checkpoints.pop()
        while self._log and next(reversed(self._log)) >= now.edits_done:
            self._log_bytes -= self._log.popitem()[1].bytes
        entry = _Entry(now.iteration, edits, weight(edits, set()) + 400)
        self._log[now.edits_done] = entry
        self._log_bytes += entry.bytes

    def _keep(self, now: Position) -> None:
        kept = self._checkpoints
        began = perf_counter()
        kept.append((now.copy(), weight(now, set())))
        self._gap = max(self._gap, _COST_RATIO * (perf_counter() - began))
        self._unsaved = 0.0
        while len(kept) > 2 and (
            len(kept) > _MAX_CHECKPOINTS
            or self.bytes - self._log_bytes > BUDGET_BYTES / 2
        ):
            del kept[1:-1:2]
            self._gap *= 2
        while self._log_bytes > BUDGET_BYTES / 2 and len(kept) > 1:
            del kept[0]
            for serial in range(next(iter(self._log)), kept[0][0].edits_done):
                self._log_bytes -= self._log.pop(serial).bytes
