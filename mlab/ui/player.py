"""What the transport buttons mean. Worker thread only; no Qt."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from mlab.api import Run
from mlab.classroom.states import Goal, State
from mlab.core.duet import Duet
from mlab.core.edits import Edit, Load, Problem, Set, unrelated
from mlab.core.frame import Frame
from mlab.core.info import SPEEDS
from mlab.core.params import differing, specs, updated
from mlab.core.points import Points, kind_of
from mlab.core.timeline import applied
from mlab.core.view import View
from mlab.data.images import set_of
from mlab.ui.shelf import Shelf, is_own


def _framing(problem: Problem) -> tuple[object, ...]:
    """When this changes, the old view no longer makes sense."""
    data, params = problem.data, problem.params
    source = data.source and (
        data.source.name,
        data.source.title,
        data.source.x,
        data.source.y,
    )
    chosen = (
        getattr(params, n)
        for n, spec in specs(params.__class__).items()
        if spec.reframes
    )
    return source, data.inputs, *chosen


def scales(params: Any, data: Points) -> bool:
    """Whether the lab has a Standardise switch for this data."""
    spec = specs(params.__class__).get("standardize")
    return spec is not None and spec.when(params, data)


def afresh(params: Any, standardize: bool) -> Set:
    """For new data, which the places and classes chosen on the old do not fit."""
    known = specs(params.__class__)
    usual = params.__class__()
    stale = {n: getattr(usual, n) for n, spec in known.items() if spec.of_the_data}
    return Set(stale | ({"standardize": standardize} if "standardize" in known else {}))


def _same_set(old: Points, new: Points) -> bool:
    """Whether only the user's own image differs, which nothing is trained on."""
    return kind_of(old) == kind_of(new) == "images" and set_of(old) == set_of(new)


class Player:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.run: Run
        self.duet: Duet | None = None  # while a run is pinned
        self._pinned_elsewhere: dict[str, Duet] = {}  # by lab
        self.view = View((-1, 1), (-1, 1), 2, 2)
        self.wants_fit = True
        self.speed: str | None = None  # while playing
        self._device = "auto"
        self._on_device: set[str] = set()  # the labs that have followed that choice
        self._follows = False  # whether an edit should be fitted at once
        self._goal: Goal | None = None
        self._due = 0.0
        self._stops = False  # whether Play ends with the budget
        # Of the open lesson: each one's run, `duet`, `_goal` and `_follows`.
        self._steps: dict[object, tuple[Run, Duet | None, Goal | None, bool]] = {}

    @property
    def has_run(self) -> bool:
        return bool(self.shelf.runs)

    @property
    def clock(self) -> Run | Duet:
        """What moves in time."""
        return self.duet or self.run

    @property
    def busy(self) -> bool:
        return self._goal is not None or self.speed is not None

    @property
    def heading_for(self) -> int | None:
        """The iteration that a seek is still replaying towards."""
        goal = self._goal
        return (
            goal.args[0]
            if isinstance(goal, partial) and goal.func == self._seek_to
            else None
        )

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
        self.shelf.changed(self.run, by_user=False, playing=self.busy)
        return True

    def _play(self, speed: str, seconds: float) -> None:
        rate, now = SPEEDS[speed], perf_counter()
        if speed == "max":
            self.clock.go_to(None if self._stops else 10**12, seconds)
        elif speed == "slow":
            self.clock.step_phase()
            self._due = now + 1 / rate
        else:
            steps = 1 + int(min(now - self._due, 0.1) * rate)
            self.clock.step(steps, seconds=seconds)
            self._due = max(self._due + steps / rate, now - 0.1)
        if self.clock.ended or (self._stops and self.clock.finished):
            self.speed = None

    def open(self, lab: str | Run, from_file: bool = False) -> None:
        """A lab that was open before, even in an earlier window, is as it was left."""
        self.pause()
        runs = self.shelf.runs
        if self.duet:
            self._pinned_elsewhere[self.run.info.id] = self.duet
        if isinstance(lab, Run):
            self.shelf.put(lab)
            self.run = lab
            if from_file:
                self.shelf.changed(lab)
            else:
                self._device = lab.problem.device.choice
        elif lab in runs:
            self.run = runs[lab]
            if lab not in self._on_device:
                self.run.set_device(self._device)
            self.retry()
        elif record := self.shelf.restore(lab):
            self.run = runs[lab]
            self._goal = partial(self.run.catch_up, record)
        else:
            self.run = runs[lab] = Run(lab, device=self._device)
            self._show_opening()
        self._on_device.add(self.run.info.id)
        duet = self._pinned_elsewhere.pop(self.run.info.id, None)
        self.duet, self.wants_fit = (
            duet if duet and duet.live is self.run else None,
            True,
        )

    def show_step(
        self,
        state: State,
        versus: Mapping[str, Any],
        key: object,
        afresh: bool,
        answering: bool,
    ) -> None:
        """A step with a `key` is as the reader left it. One without is being edited."""
        before = self.run.problem if answering else None
        for visited, (run, *_) in self._steps.items():
            if run is self.run:  # perhaps it is still on its way
                self._steps[visited] = run, self.duet, self._goal, self._follows
        self.pause()
        if afresh or key not in self._steps:
            run, goal = state.begin(self._device)
            duet = Duet(run, updated(run.problem.params, versus)) if versus else None
            goal = partial(duet.go_to, state.iteration) if duet else goal
            if key in self._steps:  # so that Undo takes back Start over
                run.succeed(self._steps[key][0])
            self._steps[key] = run, duet, goal, state.iteration is None
        self.run, self.duet, self._goal, self._follows = self._steps[key]
        if key:
            self.shelf.lend(self.run)
        else:
            self.shelf.put(self._steps.pop(key)[0])
        self._on_device.add(self.run.info.id)
        self.wants_fit |= not (before and self._view_still_suits(before))

    def _view_still_suits(self, before: Problem) -> bool:
        """An answer keeps the question's view if it can, so that the change shows."""
        now, places, (low, high) = (
            self.run.problem,
            self.run.home.points,
            self.view.corners,
        )
        alike = isinstance(now.params, type(before.params)) and len(now.data) > 0
        in_sight = bool(((places >= low) & (places <= high)).all())
        return alike and in_sight and _framing(before) == _framing(now)

    def leave_lesson(self) -> None:
        self._steps.clear()
        if self.has_run:
            self.shelf.end_loans(self.run)

    def toggle_pin(self) -> None:
        self.pause()
        self.duet = None if self.duet else Duet(self.run, self.run.problem.params)
        self.wants_fit = self._follows = True

    def open_scene(self, name: str) -> None:
        self.pause()
        self.duet = None
        self.shelf.set_aside(self.run)
        self.run.open_scene(name)
        self.shelf.changed(self.run)
        self._show_opening()
        self.wants_fit = True

    def load(self, data: Points, standardize: bool) -> None:
        """The user's data. What a scene chose for its own data goes back to default."""
        problem, info = self.run.problem, self.run.info
        if self.run.contract.resume and _same_set(problem.data, data):
            edits = Load(data), afresh(problem.params, False)
            self.edit(edits, None, restart=False, by_hand=False)
            return
        staged = info.scene(problem.scene).params if problem.scene else {}
        chosen = vars(updated(problem.params, staged))
        usual = {
            name: getattr(info.params, name)
            for name in staged
            if getattr(problem.params, name) == chosen[name]
        }
        self.pause()
        self._follows = self.wants_fit = True
        fresh = afresh(problem.params, standardize and scales(info.params(), data))
        self.edit((Load(data), Set(usual), fresh), None, restart=True, by_hand=False)

    def _show_opening(self) -> None:
        opens_at = self.run.info.scene(self.run.problem.scene).opens_at
        self._follows, self._goal = True, partial(self.run.go_to, opens_at)

    def retry(self) -> None:
        """If the model that the run lacked has arrived, go where it was to be."""
        if not self.run.lacks:
            return
        record, self.wants_fit = self.run.record(), True
        self.run.retry(seconds=0)
        if record.last or record.phases:
            self._goal = partial(self.run.catch_up, record)
        else:
            self._show_opening()

    def use_device(self, choice: str) -> None:
        self.run.set_device(choice)
        if self.duet:
            self.duet.align()
        self._device, self._on_device = choice, {self.run.info.id}

    def frames(self, view: View, quick: bool) -> tuple[Frame, Frame | None]:
        """With the pinned run's, if there is one."""
        frame, duet = self.run.frame(view, quick=quick), self.duet
        if duet is None or duet.twin is self.run:
            return frame, frame if duet else None
        if _framing(duet.twin.problem) != _framing(frame.problem):
            own = duet.twin.home.view(view.width, view.height)
            view = view if frame.picture.places is not None else own
        return frame, duet.twin.frame(view, quick=quick, checked=False)

    def look(self, view: View) -> None:
        self.view = view

    def fit(self) -> None:
        self.wants_fit = True

    def edit(
        self, edits: tuple[Edit, ...], gesture: object, restart: bool, by_hand: bool
    ) -> None:
        if restart:
            self.shelf.set_aside(self.run)
        restart |= bool(
            self.duet and self.duet.restarts(applied(edits, self.run.problem))
        )
        self._change(
            lambda: self.run.edit(*edits, gesture=gesture, restart=restart), by_hand
        )

    def rerun(self, edits: tuple[Edit, ...], until: int | None) -> None:
        """From the start, so that it comes to the very run that a comparison showed."""
        self.edit(edits, None, restart=True, by_hand=False)
        self.wants_fit = self._follows = True
        self.speed, self._goal = None, partial(self.clock.go_to, until)

    def undo(self) -> None:
        self._exchange(self.run.undo)

    def redo(self) -> None:
        self._exchange(self.run.redo)

    def _exchange(self, exchange: Callable[[], Run]) -> None:
        """Undo and Redo can swap the user's data for other data, as a scene does."""
        run, before = self.run, self.run.problem
        record = run.record() if is_own(before) or is_own(run.latest) else None
        self._change(exchange)
        if record and unrelated(before, run.problem):
            self.shelf.set_aside(run, record)

    def _change(self, change: Callable[[], object], by_hand: bool = False) -> None:
        run, before = self.run, self.run.problem
        follows = self._follows or self.clock.finished
        change()
        self._align()
        self.shelf.changed(run)
        after = run.problem
        same = (after.data, after.seed) == (before.data, before.seed)
        changed = [
            s for s in differing(before.params, after.params) if s.effect != "view"
        ]
        if changed or not same:
            kept = same or (run.iteration > 0 and _same_set(before.data, after.data))
            waits = kept and all(spec.waits for spec in changed)
            self._follows = follows
            runs_on = follows and self.speed is None and not waits
            self._goal = self._finish if runs_on else None
        if _framing(after) != _framing(before):
            self.wants_fit = True
        elif run.data is not before.data and not by_hand:
            low, high = self.view.corners
            places = run.data.plane
            self.wants_fit |= bool(np.any((places < low) | (places > high)))

    def _align(self) -> None:
        duet, self.duet = self.duet, None  # if the pinned run refuses the edit, it goes
        if duet:
            duet.align()
        self.duet = duet

    def _finish(self, seconds: float) -> bool:
        return self.clock.finish(seconds=seconds).finished

    def play(self, speed: str, replay: bool = False) -> None:
        """With `replay`, a run that has ended starts again."""
        self._take_over()
        self._due, self._stops = perf_counter(), False
        if replay and self.clock.ended:
            self.clock.reset()
            self._due += 1 / SPEEDS[speed]
        self.speed = None if self.clock.ended else speed

    def play_next(self, speed: str) -> None:
        """For a clicker: once the run has got where it is going, and to its finish."""
        goal = self._goal

        def then_play(seconds: float) -> bool:
            if arrived := goal is None or goal(seconds):
                self.play(speed, replay=True)
                self._stops = not self.clock.finished
            return arrived

        self._goal = then_play

    def change_speed(self, speed: str) -> None:
        if self.speed is not None:
            self.play(speed)

    def pause(self) -> None:
        self.speed, self._goal, self._follows = None, None, False

    def _take_over(self) -> None:
        self.pause()
        self.shelf.changed(self.run)

    def moving(self) -> Run | Duet:
        """For a step or a reset by hand."""
        self._take_over()
        return self.clock

    def step(self) -> None:
        """In slices, since one step can be long."""
        self._take_over()
        self._goal = partial(self.clock.go_to, self.clock.iteration + 1)
        self.work(0.02)  # or a second press might come before this one was taken

    def back(self) -> None:
        self.seek(self.clock.previous)

    def seek(self, iteration: int) -> None:
        self._take_over()
        first, last = self.clock.reach
        target = min(max(iteration, first), last)  # an edit may have cut the future
        self._goal = partial(self._seek_to, target)

    def _seek_to(self, target: int, seconds: float) -> bool:
        run = self.clock.seek(target, seconds=seconds)
        return run.ended or run.iteration >= target
