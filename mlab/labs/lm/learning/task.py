"""What a network is set to learn: a supply of examples, and an exam kept apart."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from mlab.core.frozen import Frozen
from mlab.labs.lm.params import Params
from mlab.ml.language.tokens import Letters
from mlab.ml.transformer.shape import Design

EXAM_TOKENS = 2_048
EXAM_SEED = 1  # the exam is the same for every run, so that their losses compare


@dataclass(frozen=True, eq=False)
class Examples(Frozen):
    inputs: np.ndarray  # (batch, m)
    targets: np.ndarray  # (batch, m), with UNSCORED where nothing is asked
    labels: np.ndarray | None = None  # (batch,): yes or no, of a whole passage

    def __getitem__(self, rows: slice) -> Self:
        labels = None if self.labels is None else self.labels[rows]
        return type(self)(self.inputs[rows], self.targets[rows], labels)


@dataclass(frozen=True, eq=False)
class Task(Frozen):
    letters: Letters
    design: Design
    draw: Callable[[int, np.random.Generator], Examples]  # so many, to learn from
    exam: Examples
    asks: Literal["next", "hidden", "twin"] = "next"
    levels: dict[str, float] = field(default_factory=dict)  # losses to compare with
    held_out: bool = True  # false if the text is too short to spare an exam
    answer: int = 0  # the tokens that a toy problem calls for
    base: str = ""  # the bundled model that it starts from

    @property
    def labelled(self) -> bool:
        return self.exam.labels is not None


def design_for(letters: Letters, context: int, p: Params) -> Design:
    causal, positions = not (p.masks or p.cheats), "rope" if p.rope else "learned"
    return Design(len(letters), context, p.width, p.layers, p.heads, causal, positions)
