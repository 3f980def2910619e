"""Where a run stands: one batch's comparisons, and the probe's score."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch

from mlab.core.points import Images
from mlab.labs.contrastive import loss, probe
from mlab.labs.contrastive.algorithm import ByHand, Learner, Now, State
from mlab.labs.contrastive.augment import distort, two_views
from mlab.labs.contrastive.inputs import Inputs, halved

COLLAPSED = 0.999  # every cosine is at least this


@dataclass
class Contest:
    """The loss's view of some embeddings, in float64."""

    v: np.ndarray
    anchors: int
    tau: float
    anchor: int = 0  # the row that the pictures follow

    @property
    def candidates(self) -> int:
        return len(self.v) - 1

    @property
    def positive(self) -> int:
        return self.anchor + (self.anchors + 1) // 2

    @cached_property
    def u(self) -> np.ndarray:
        return loss.unit(torch.tensor(self.v)).numpy()

    @cached_property
    def cosines(self) -> np.ndarray:
        return (self.u @ self.u.T).clip(-1, 1)

    @cached_property
    def _z(self) -> torch.Tensor:
        return loss.scores(torch.tensor(self.u), self.anchors, self.tau)

    @cached_property
    def losses(self) -> np.ndarray:
        return loss.losses(self._z).numpy()

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    @cached_property
    def order(self) -> np.ndarray:
        """The followed anchor's candidates, with the positive first."""
        rest = np.delete(np.arange(len(self.v)), [self.anchor, self.positive])
        return np.append(self.positive, rest)

    @cached_property
    def chances(self) -> np.ndarray:
        """Its softmax, in that order."""
        return self._z[self.anchor].softmax(dim=0).numpy()[self.order]

    @property
    def floor(self) -> float:
        return math.log1p((self.candidates - 1) * math.exp(-2 / self.tau))

    @property
    def collapsed(self) -> bool:
        return bool(self.cosines.min() >= COLLAPSED)

    def gradient(self, negatives: bool) -> np.ndarray:
        v = torch.tensor(self.v)
        return loss.gradient(v, self.anchors, self.tau, negatives).numpy()


def raw(s: Learner, x: np.ndarray) -> torch.Tensor:
    return torch.cat([s.encoder(part) for part in s.tensor(x).split(4_096)]).cpu()


def embed(s: Learner, x: np.ndarray) -> np.ndarray:
    return loss.unit(raw(s, x).double()).numpy()


class Standing:
    """Of a network. Each part is computed when it is first asked for."""

    def __init__(self, s: Learner, anchor: int = 0, **batch: np.ndarray) -> None:
        """With no batch given it is always the same one, so that nothing flickers."""
        self.s, self.inputs = s, s.inputs
        self.rows, self.views = (
            (batch["rows"], batch["views"])
            if batch
            else two_views(s.inputs, s.p, np.random.default_rng(s.shown_seed))
        )
        self.labels = s.inputs.y[self.rows]
        self.drawn: np.ndarray | None = None  # if the anchor is a view of a drawing
        v = raw(s, self.views).double().numpy()
        self.contest = Contest(v, len(v), s.p.temperature, anchor % len(self.rows))

    @cached_property
    def held_out(self) -> np.ndarray:
        return embed(self.s, self.inputs.x[self.inputs.held_out])

    @cached_property
    def embeddings(self) -> np.ndarray:
        """Of every point, or of the held-out images."""
        return self.held_out if self.inputs.images else embed(self.s, self.inputs.x)

    @property
    def classes(self) -> np.ndarray:
        """Those of `embeddings`."""
        y = self.inputs.y
        return y[self.inputs.held_out] if self.inputs.images else y

    @cached_property
    def probe(self) -> probe.Probe:
        rows = self.inputs.train[: self.s.p.labels]
        return probe.fit(embed(self.s, self.inputs.x[rows]), self.inputs.y[rows])

    @cached_property
    def accuracy(self) -> float | None:
        return _score(self.probe, self.held_out, self.inputs)


def _score(fitted: probe.Probe, held_out: np.ndarray, inputs: Inputs) -> float | None:
    if not len(held_out) or np.ptp(inputs.y) == 0:
        return None
    return float(np.mean(fitted.predict(held_out) == inputs.y[inputs.held_out]))


@lru_cache(4)
def input_accuracy(inputs: Inputs, labels: int) -> float | None:
    """The same probe with no encoder: on pixels, or on standardised columns."""
    x, rows = inputs.x, inputs.train[:labels]
    if not inputs.images:
        x = x / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    return _score(probe.fit(x[rows], inputs.y[rows]), x[inputs.held_out], inputs)


def settled(m: Now) -> Standing:
    return m.once(_settled)


def _settled(m: Now) -> Standing:
    assert isinstance(m.state, Learner)
    return Standing(m.state, m.params.anchor)


def standing(m: Now) -> Standing:
    """What is drawn: in mid-step, the batch that is being learnt from."""
    return m.once(_standing)


def _standing(m: Now) -> Standing:
    usual, p = settled(m), m.params
    if m.phase and m.phase.facts:
        return Standing(usual.s, p.anchor, **m.phase.facts)
    if not isinstance(m.data, Images) or m.data.drawing is None:
        return usual
    # The user's drawing stands in for the anchor's input, in the probe's colour.
    c, views, drawn = usual.contest, usual.views.copy(), halved(m.data.drawing)
    twice = drawn.repeat(2, axis=0)
    views[[c.anchor, c.positive]] = distort(twice, p, np.random.default_rng(p.anchor))
    own = Standing(usual.s, p.anchor, rows=usual.rows, views=views)
    own.probe, own.held_out, own.drawn = usual.probe, usual.held_out, drawn[0]
    own.labels[c.anchor] = usual.probe.predict(embed(usual.s, drawn))[0]
    return own


def contest(m: Now) -> Contest:
    if isinstance(m.state, ByHand):
        return Contest(m.state.v, 1, m.params.temperature)
    return standing(m).contest


def measure(s: State) -> tuple[float, ...]:
    if isinstance(s, ByHand):
        return Contest(s.v, 1, s.p.temperature).loss, math.nan
    now = Standing(s)
    return now.contest.loss, math.nan if now.accuracy is None else now.accuracy
