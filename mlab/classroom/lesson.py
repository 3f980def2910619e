"""A lesson: steps that each show a run, with some words. It is only data."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from mlab.classroom.challenge import Challenge, Finding, Verdict
from mlab.classroom.states import State
from mlab.core.engine import Engine
from mlab.core.frame import Frame
from mlab.labs import lab_info

# Beside a lab's parameters, a step can show these.
PARTS = {"data": "Data", "plots": "Side plots", "checks": "Formulas and checks"}


@dataclass(frozen=True)
class Question:
    """It is asked before its answer can be seen."""

    ask: str = ""
    choices: tuple[str, ...] = ()
    right: int | None = None  # which of them, from 0
    answer: str = ""
    show: State | None = None  # the picture that answers it, if that is another


@dataclass(frozen=True)
class Step:
    show: State
    title: str = ""
    text: str = ""  # Markdown, with $maths$
    notes: str = ""  # for the lecturer's own screen
    controls: tuple[str, ...] | None = None  # parameters and PARTS; None is all
    play: bool = False  # the run plays before the next step comes
    speed: str = ""  # of Play, if not its scene's
    versus: Mapping[str, Any] = field(default_factory=dict)  # a pinned run's changes
    question: Question | None = None
    challenge: Challenge | None = None

    @property
    def key(self) -> str:
        """Its challenge's name in a student's progress."""
        assert self.challenge is not None
        terms = self.show.lab, self.title, *map(str, self.challenge.conditions)
        return hashlib.sha256(repr(terms).encode()).hexdigest()[:16]

    def judge(self, run: Engine | Frame) -> Verdict:
        assert self.challenge is not None
        lab = lab_info(self.show.lab)
        if not isinstance(run.problem.params, lab.params):
            return Verdict((Finding(f"In the lab {lab.title}", False, "in another"),))
        return self.challenge.judge(run, self.show.problem, self.controls)


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    steps: tuple[Step, ...] = ()
    about: str = ""

    @property
    def challenges(self) -> list[Step]:
        return [s for s in self.steps if s.challenge and s.challenge.conditions]

    def with_steps(self, start: int, stop: int, *steps: Step) -> Self:
        """These steps, in the place of those from `start` up to `stop`."""
        return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))

    def moved(self, old: int, new: int) -> Self:
        return self.with_steps(old, old + 1).with_steps(new, new, self.steps[old])
