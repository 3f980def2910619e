"""The clock. Times are only reported: no step depends on one."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from mlab.core.lab import Breather, Phase
from mlab.labs.speculative.writing import Pair
from mlab.ml.transformer.sampling import draw

_KEPT = 300  # times of each kind
_INTERRUPTED = 3  # times the median


@dataclass
class Clock:
    """The seconds that the latest passes took."""

    draft: list[float] = field(default_factory=list)
    check: list[float] = field(default_factory=list)  # with the verdicts that follow
    alone: list[float] = field(default_factory=list)  # of plain sampling
    guesses: int = 0

    def add(self, later: "Clock") -> None:
        self.draft = (self.draft + later.draft)[-_KEPT:]
        self.check = (self.check + later.check)[-_KEPT:]
        self.alone = (self.alone + later.alone)[-_KEPT:]
        self.guesses += len(later.draft)


def usual(seconds: list[float]) -> float:
    """The mean, without passes that had to wait, as for the window to paint."""
    if not seconds:
        return 0.0
    times = np.array(seconds)
    return float(times[times <= _INTERRUPTED * np.median(times)].mean())


class Timed(Iterator[Phase]):
    """A round's phases, with the clock stopped while the run is paused."""

    def __init__(self, phases: Iterator[Phase], clock: Clock) -> None:
        self.gi_yieldfrom = phases  # by this name the Code tab finds the running line
        self.clock = clock

    def __next__(self) -> Phase:
        began, phase = perf_counter(), next(self.gi_yieldfrom, None)
        seconds = perf_counter() - began
        if phase and phase.name == "draft":
            self.clock.draft.append(seconds)
        else:
            self.clock.check = [sum(self.clock.check) + seconds]
        if phase is None:
            raise StopIteration
        return phase


def race(
    pair: Pair, tokens: list[int], clock: Clock, rng: np.random.Generator
) -> Generator[Phase, None, float]:
    """The target alone samples as many tokens, one pass each, with its own cache.

    It drops what it draws and follows the round's text, so both sides read the same.
    Returns how far its scores are from those of the round's single pass.
    """
    gap = 0.0
    for i in range(len(tokens)):
        if pair.large:
            yield Breather("race")
        began = perf_counter()
        (scores,) = pair.scores(pair.big, pair.w.alone, tokens[:i])
        draw(pair.chances(scores), rng)
        clock.alone.append(perf_counter() - began)
        gap = max(gap, float(np.abs(scores.astype(float) - pair.checked[i]).max()))
    return gap
