"""What the transport buttons mean. Worker thread only; no Qt."""

import math
from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np

from mlab.api import Run
from mlab.core.edits import Edit, Problem
from mlab.core.params import effects, specs
from mlab.core.view import View

# Iterations per second. Slow motion takes one phase at a time.
SPEEDS = {"slow": 1.2, "1": 1, "3": 3, "10": 10, "30": 30, "100": 100, "max": math.inf}


def _framing(problem: Problem) -> tuple[object, ...]:
    """When this changes, the old view no longer makes sense."""
    data, params = problem.data, problem.params
    source = data.source and (data.source.name, data.source.x, data.source.y)
    chosen = (
        getattr(params, n)
        for n, spec in specs(params.__class__).items()
        if spec.reframes
    )
    return source, data.inputs, *chosen


class Player:
    def __init__(self) -> None:
        self._runs: dict[str, Run] = {}
        self.run: Run
        self.view = View((-1, 1), (-1, 1), 2, 2)
        self.wants_fit = True
        self.speed: str | None = None  # while playing
        self._device = "auto"
        self._follows = False  # whether an edit should be fitted at once
        self._goal: Callable[[float], bool] | None = None  # works; True when there
        self._due = 0.0

    @property
    def has_run(self) -> bool:
        return bool(self._runs)

    @property
    def busy(self) -> bool:
        return self._goal is not None or self.speed is not None

    @property
    def rest(self) -> float:
        """Seconds until there is work to do."""
        if self._goal is not None:
            return 0.0
        return math.inf if self.speed is None else max(0.0, self._due - perf_counter())

    def work(self, seconds: float) -> bool:
        """Work for about this long. Returns whether the run moved."""
        if self.rest > 0:
            return False
        if self._goal is not None:
            if self._goal(seconds):
                self._goal = None
        elif self.speed is not None:
            self._play(self.speed, seconds)
        return True

    def _play(self, speed: str, seconds: float) -> None:
        rate, now = SPEEDS[speed], perf_counter()
        if speed == "max":
            self.run.step(10**9, seconds=seconds)
        elif speed == "slow":
            self.run.step_phase()
            self._due = now + 1 / rate
        else:
            steps = 1 + int(min(now - self._due, 0.1) * rate)
            self.run.step(steps, seconds=seconds)
            self._due = max(self._due + steps / rate, now - 0.1)
        if self.run.ended:
            self.speed = None

    def open(self, lab: str | Run) -> None:
        """A lab that was open before comes back as it was left."""
        self.pause()
        if isinstance(lab, Run):
            self.run = self._runs[lab.info.id] = lab
            self._device = lab.problem.device.choice
        elif lab in self._runs:
            self.run = self._runs[lab].set_device(self._device)
        else:
            self.run = self._runs[lab] = Run(lab, device=self._device)
            self._show_opening()
        self.wants_fit = True

    def open_scene(self, name: str) -> None:
        self.pause()
        self.run.open_scene(name)
        self._show_opening()
        self.wants_fit = True

    def _show_opening(self) -> None:
        opens_at = self.run.info.scene(self.run.problem.scene).opens_at
        self._follows = True
        if opens_at is None:
            self._goal = self._finish
        else:
            self._goal = partial(self._step_to, opens_at)

    def _step_to(self, target: int, seconds: float) -> bool:
        run = self.run.step(target - self.run.iteration, seconds=seconds)
        return run.ended or run.iteration == target

    def use_device(self, choice: str) -> None:
        self.run.set_device(choice)
        self._device = choice

    def look(self, view: View) -> None:
        self.view = view

    def fit(self) -> None:
        self.wants_fit = True

    def edit(
        self, edits: tuple[Edit, ...], gesture: object, restart: bool, by_hand: bool
    ) -> None:
        self._change(
            lambda: self.run.edit(*edits, gesture=gesture, restart=restart), by_hand
        )

    def undo(self) -> None:
        self._change(self.run.undo)

    def redo(self) -> None:
        self._change(self.run.redo)

    def _change(self, change: Callable[[], object], by_hand: bool = False) -> None:
        run, before = self.run, self.run.problem
        follows = self._follows or run.finished
        change()
        after = run.problem
        looked = effects(before.params, after.params) <= {"view"}
        if not (looked and (after.data, after.seed) == (before.data, before.seed)):
            self._follows = follows
            self._goal = self._finish if follows and self.speed is None else None
        if _framing(after) != _framing(before):
            self.wants_fit = True
        elif run.data is not before.data and not by_hand:
            low, high = self.view.corners
            places = run.data.plane
            self.wants_fit |= bool(np.any((places < low) | (places > high)))

    def _finish(self, seconds: float) -> bool:
        return self.run.finish(seconds=seconds).finished

    def play(self, speed: str, replay: bool = False) -> None:
        """With `replay`, a run that has ended starts again."""
        self.pause()
        self._due = perf_counter()
        if replay and self.run.ended:
            self.run.reset()
            self._due += 1 / SPEEDS[speed]
        self.speed = None if self.run.ended else speed

    def change_speed(self, speed: str) -> None:
        if self.speed is not None:
            self.play(speed)

    def pause(self) -> None:
        self.speed, self._goal, self._follows = None, None, False

    def move(self, how: Callable[[Run], object]) -> None:
        """Step or reset."""
        self.pause()
        how(self.run)

    def step(self) -> None:
        """In slices, since one step can be long."""
        self.pause()
        self._goal = partial(self._step_to, self.run.iteration + 1)
        self.work(0.02)  # or a second press might come before this one was taken

    def back(self) -> None:
        self.seek(self.run.previous)

    def seek(self, iteration: int) -> None:
        self.pause()
        first, last = self.run.reach
        target = min(max(iteration, first), last)  # an edit may have cut the future
        self._goal = lambda s: self.run.seek(target, seconds=s).iteration >= target
