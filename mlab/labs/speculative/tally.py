"""The totals since the last edit, and the fate of each recent token."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from mlab.labs.speculative.algorithm import Round
from mlab.labs.speculative.theory import overlap

ACCEPTED, RESAMPLED, BONUS, REJECTED, DISCARDED, DRAFTED = range(6)
ERRORS = 3  # a band reaches this many standard errors each way
FEW = 30  # rounds; after more, the totals say more than the last one does
_RECENT = 16  # rounds

Entry = tuple[int, int, float, float, float]  # token, fate, p, q, r; NaN if it has none


def entries(now: Round) -> list[Entry]:
    """Every token that a round has touched, in order."""
    found, examined = [], len(now.rolls)
    later = DISCARDED if now.rejected else DRAFTED
    for i, t in enumerate(now.guesses):
        p = now.ps[i].item(t) if now.ps else math.nan
        fate = ACCEPTED if i < now.accepted else REJECTED if i < examined else later
        r = now.rolls[i] if i < examined else math.nan
        found.append((t, fate, p, now.qs[i].item(t), r))
    if now.last is not None:
        fate, p = RESAMPLED if now.rejected else BONUS, now.ps[now.accepted]
        found.append((now.last, fate, p.item(now.last), math.nan, math.nan))
    return found


@dataclass
class Tally:
    by_fate: np.ndarray  # (3, tokens): how often each was accepted, resampled, a bonus
    lengths: list[int]  # how many rounds gave 1, 2, ..., K + 1 tokens
    examined: int = 0
    accepted: int = 0
    expected: float = 0.0  # Σ α over the guesses examined
    variance: float = 0.0  # Σ α (1 − α)
    # (examined, rate, α, band), ever further apart.
    course: list[tuple[int, float, float, float]] = field(default_factory=list)
    recent: list[list[Entry]] = field(default_factory=list)

    @classmethod
    def empty(cls, tokens: int, K: int) -> Self:
        return cls(np.zeros((3, tokens), np.int64), [0] * (K + 1))

    def add(self, now: Round, alpha: float | None) -> None:
        """`alpha` is given if it is the same at every place."""
        for t in now.guesses[: now.accepted]:
            self.by_fate[ACCEPTED, t] += 1
        self.by_fate[RESAMPLED if now.rejected else BONUS, now.last] += 1
        self.lengths[now.accepted] += 1
        self.accepted += now.accepted
        for i in range(len(now.rolls)):
            a = overlap(now.ps[i], now.qs[i]) if alpha is None else alpha
            self.examined += 1
            self.expected += a
            self.variance += a * (1 - a)
        if self.examined > 1.08 * (self.course[-1][0] if self.course else 0):
            self.course.append(self.standing)
        self.recent.append(entries(now))
        del self.recent[:-_RECENT]
        now.counted = True

    @property
    def standing(self) -> tuple[int, float, float, float]:
        n = self.examined
        return n, self.accepted / n, self.expected / n, ERRORS * self.variance**0.5 / n

    @property
    def rounds(self) -> int:
        return sum(self.lengths)

    @property
    def emitted(self) -> int:
        return self.accepted + self.rounds
