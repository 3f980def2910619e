"""The state, and a round on the bars or on text."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from mlab.core.device import Device
from mlab.core.lab import Breather, Ending, LastPhase, Moment, Phase
from mlab.core.points import Points
from mlab.data.models import lacking
from mlab.labs.speculative import algorithm
from mlab.labs.speculative.algorithm import Round
from mlab.labs.speculative.params import Params
from mlab.labs.speculative.race import Clock, Timed, race
from mlab.labs.speculative.tally import Tally
from mlab.labs.speculative.theory import overlap
from mlab.labs.speculative.writing import Pair, Writing, mismatch, moved


@dataclass
class State:
    rng: np.random.Generator
    p: np.ndarray  # on text, these two are those of the latest guess examined
    q: np.ndarray
    alpha: float | None  # on text it varies
    setting: tuple[object, ...]  # all that the totals depend on
    budget: int
    tally: Tally
    writing: Writing | None
    round: Round = field(default_factory=Round)
    clock: Clock = field(default_factory=Clock)
    gap: float = 0.0  # the largest between one pass's scores and separate passes'


Now = Moment[State, Params]


def needs(data: Points, p: Params) -> Ending | None:
    return (lacking(p.loads) or mismatch(p)) if p.loads else None


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    if p.mode == "bars":
        return _fresh(p, rng, _normalised(p.p), _normalised(p.q), None)
    pair, first, guess = Pair.begun(p, device, p.prompt)
    return _fresh(p, rng, first, guess, pair.w)


def resume(s: State, data: Points, p: Params) -> State:
    """The totals begin again, so they never mix two targets. A text goes on."""
    if s.setting == _setting(p):
        return replace(copy.deepcopy(s), budget=_budget(p))
    rng, writing = copy.deepcopy((s.rng, s.writing))
    if writing:
        return _fresh(p, rng, s.p, s.q, writing)
    return _fresh(p, rng, _normalised(p.p), _normalised(p.q), None)


def move(s: State, device: Device) -> State:
    twin = copy.deepcopy(replace(s, writing=None))
    return replace(twin, writing=s.writing and moved(s.writing, device))


def _fresh(
    params: Params,
    rng: np.random.Generator,
    p: np.ndarray,
    q: np.ndarray,
    writing: Writing | None,
) -> State:
    alpha = None if writing else overlap(p, q)
    tally = Tally.empty(len(p), params.draft_length)
    return State(rng, p, q, alpha, _setting(params), _budget(params), tally, writing)


def _normalised(weights: tuple[float, ...]) -> np.ndarray:
    return np.array(weights) / sum(weights)


def _setting(p: Params) -> tuple[object, ...]:
    return p.draft_length, p.resample, p.loads or (p.p, p.q)


def _budget(p: Params) -> int:
    return p.rounds if p.mode == "bars" else 12 if p.large else 100


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    now = s.round = Round()
    if s.writing:
        yield from _on_text(s, Pair(s.writing, p), p)
    else:
        K = p.draft_length
        yield from algorithm.speculate(
            now, lambda _: s.q, lambda _: [s.p] * (K + 1), K, p.resample, s.rng
        )
    s.tally.add(now, s.alpha)
    yield LastPhase("resample" if now.rejected else "bonus")


def _on_text(s: State, pair: Pair, p: Params) -> Iterator[Phase]:
    now, K = s.round, min(p.draft_length, pair.room)
    pause, clock = Breather if p.large else Phase, Clock()
    yield from Timed(
        algorithm.speculate(now, pair.draft, pair.target, K, p.resample, s.rng, pause),
        clock,
    )
    gap = yield from race(pair, now.output, clock, s.rng)
    pair.write(now)
    s.clock.add(clock)
    s.gap = max(s.gap, gap)
    if examined := len(now.rolls):
        s.p, s.q = now.ps[examined - 1], now.qs[examined - 1]
