"""Rosenblatt's perceptron.

Inputs are padded with a 1, so the bias is the last weight and the score is w·x.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mlab.core.lab import LastPhase, Phase


@dataclass
class Perceptron:
    x: np.ndarray  # (n, d) inputs
    y: np.ndarray  # (n,) labels, −1 or +1
    w: np.ndarray  # (d,) weights
    # w at rate 1. Scaling afterwards keeps a score of 0
    # exactly 0, so the rate cannot change the mistakes.
    total: np.ndarray
    margins: np.ndarray  # (n,) y (w·x), kept in step with w
    order: np.ndarray  # (n,) the order of this epoch's visits
    rate: float = 1.0
    worst_first: bool = False
    shuffler: np.random.Generator | None = None
    cursor: int = 0  # the next place in `order`
    epoch: int = 1
    mistakes: int = 0
    recent: tuple[np.ndarray, ...] = ()  # the last few w
    marks: dict[tuple[bytes, int], int] = field(default_factory=dict)
    cycle: int = 0  # its length, once proven


def step(s: Perceptron) -> Iterator[Phase]:
    """One update. Some point must be wrong."""
    i = next_mistake(s)  # y (w·x) ≤ 0
    yield Phase("mistake", point=i, before=s.w)

    before = s.w
    s.total = s.total + s.y[i] * s.x[i]  # w ← w + y x
    s.w = s.rate * s.total
    s.margins = s.y * (s.x @ s.total) * s.rate
    s.mistakes += 1
    remember(s, before)
    yield LastPhase("update", point=i, before=before)


def next_mistake(s: Perceptron) -> int:
    """Visit points until one is wrong."""
    if s.worst_first:  # each search is a whole pass
        s.epoch = s.mistakes + 1
        return int(s.margins.argmin())
    while True:
        ahead = s.order[s.cursor :]
        # A score of exactly 0 is a mistake: with "< 0",
        # training from w = 0 would never begin.
        wrong = s.margins[ahead] <= 0
        if len(wrong) and wrong[first := int(wrong.argmax())]:
            s.cursor += first + 1
            return int(ahead[first])
        s.cursor, s.epoch = 0, s.epoch + 1
        if s.shuffler:
            s.order = s.shuffler.permutation(len(s.y))


def remember(s: Perceptron, before: np.ndarray) -> None:
    """In a fixed order, a repeated state repeats for ever.
    Comparing with the start, and with the state at the last
    power of two, finds any cycle in constant memory."""
    s.recent = (*s.recent[-5:], before)
    mark = _mark(s)
    if mark in s.marks and not s.shuffler:
        s.cycle = s.mistakes - s.marks[mark]
    elif s.mistakes.bit_count() == 1:
        s.marks = {next(iter(s.marks)): 0, mark: s.mistakes}


def _mark(s: Perceptron) -> tuple[bytes, int]:
    return s.total.tobytes(), s.cursor % len(s.y)


def begin(x: np.ndarray, y: np.ndarray, w: np.ndarray, rate: float = 1.0) -> Perceptron:
    s = Perceptron(x, y, w, w / rate, y * (x @ w), np.arange(len(y)), rate)
    s.marks[_mark(s)] = 0
    return s


def pad(x: np.ndarray) -> np.ndarray:
    return np.column_stack([x, np.ones(len(x))])
