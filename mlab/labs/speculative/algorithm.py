"""One round of speculative sampling, for the bars and for text alike.

p is the target's distribution and q the draft's. Both may depend on the tokens before.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mlab.core.lab import Phase
from mlab.ml.transformer.sampling import draw


def speculate(
    now: "Round",
    draft: Callable[[list[int]], np.ndarray],  # q, after the guesses so far
    target: Callable[[list[int]], list[np.ndarray]],  # p before each, and after all
    K: int,
    resample: str,
    rng: np.random.Generator,
    pause: type[Phase] = Phase,
) -> Iterator[Phase]:
    for _ in range(K):  # K cheap passes, one after another
        q = draft(now.guesses)
        now.qs.append(q)
        now.guesses.append(draw(q, rng))  # t ~ q
        yield pause("draft")

    now.ps = target(now.guesses)  # one dear pass gives all K + 1
    yield pause("check")

    for t, p, q in zip(now.guesses, now.ps, now.qs, strict=False):
        r = rng.random()  # r ~ U(0, 1)
        now.rolls.append(r)
        if r < chance_to_accept(p[t], q[t]):
            now.accepted += 1
            yield Phase("accept")
        else:  # later guesses were built on this one, so they go too
            yield Phase("reject")
            now.last = draw(second_choice(p, q, resample), rng)
            return

    now.last = draw(now.ps[K], rng)  # all passed, and the next p is already known


def chance_to_accept(p_t: float, q_t: float) -> float:
    """min(1, p / q)"""
    return 1.0 if p_t >= q_t else p_t / q_t


def residual(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """What the draft offers too seldom. If p = q it is 0 / 0, and never needed."""
    lacking = np.maximum(p - q, 0)
    total = lacking.sum()
    return lacking / total if total else p


def second_choice(p: np.ndarray, q: np.ndarray, resample: str) -> np.ndarray:
    """Drawing from p itself looks natural, and is biased."""
    return residual(p, q) if resample == "residual" else p


@dataclass
class Round:
    """What has happened in a round so far."""

    guesses: list[int] = field(default_factory=list)
    qs: list[np.ndarray] = field(default_factory=list)
    ps: list[np.ndarray] = field(default_factory=list)
    rolls: list[float] = field(default_factory=list)  # one for each guess examined
    accepted: int = 0
    last: int | None = None  # the token that the target adds
    counted: bool = False  # it is over, and in the totals

    @property
    def rejected(self) -> bool:
        return len(self.rolls) > self.accepted

    @property
    def output(self) -> list[int]:
        kept = self.guesses[: self.accepted]
        return kept if self.last is None else [*kept, self.last]
