"""Pull two views of one input together, and push all the others apart."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from mlab.core.device import Device
from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending, LastPhase, Moment, Phase
from mlab.core.points import Images, Points
from mlab.labs.contrastive import loss
from mlab.labs.contrastive.augment import two_views
from mlab.labs.contrastive.inputs import Inputs, inputs_of
from mlab.labs.contrastive.params import DIMENSIONS, Params
from mlab.ml.dense import Dense
from mlab.ml.optimizers import Memory

BETA = 0.9
PACE = 0.2  # by hand, the learning rate is this times τ
# The anchor, the positive and the negatives, until the user places them.
_USUAL = np.array([1.2, 1.25, 1.3, 1.2, 1.25, 1.3, 1.2, 1.3, 1.2]) * np.exp(
    1j * np.radians([20, 70, -20, 135, 215, 175, 290, 105, 250])
)


@dataclass
class Learner:
    encoder: Dense
    inputs: Inputs
    rng: np.random.Generator
    p: Params
    shown_seed: int  # of the one batch that is drawn and measured
    fault: str = ""  # why an update was refused

    def tensor(self, x: np.ndarray) -> Tensor:
        return torch.tensor(x, dtype=torch.float32).to(self.encoder.flat.device)


@dataclass
class ByHand:
    v: np.ndarray  # (1 + N, 2): the anchor, the positive, then the negatives
    p: Params


State = Learner | ByHand
Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    yield from train(s, p) if isinstance(s, Learner) else nudge(s, p)


def train(s: Learner, p: Params) -> Iterator[Phase]:
    """One batch. No label is read."""
    rows, views = two_views(s.inputs, p, s.rng)  # (B,) and (2B, inputs)
    yield Phase("augment", rows=rows, views=views)

    values = s.encoder.forward(s.tensor(views))
    v = values[-1]  # (2B, dimensions)
    yield Phase("embed", rows=rows, views=views)

    dv = loss.gradient(v, len(v), p.temperature, p.negatives)
    yield Phase("compare", rows=rows, views=views)

    s.encoder.backward(values, dv)
    if float(loss.lengths(v).min()) < loss.SHORTEST:
        s.fault = "A view's embedding is the zero vector, which has no cosine"
    elif not s.encoder.descend(p.optimizer, p.learning_rate, BETA):
        s.fault = "An update would have blown up the weights"
    yield LastPhase("update")


def nudge(s: ByHand, p: Params) -> Iterator[Phase]:
    """With no network, the vectors themselves descend."""
    dv = loss.gradient(torch.tensor(s.v), 1, p.temperature, p.negatives)
    s.v = s.v - PACE * p.temperature * dv.numpy()
    yield LastPhase("nudge")


def placed(p: Params) -> np.ndarray:
    usual = np.column_stack([_USUAL.real, _USUAL.imag])
    return np.array([*p.vectors, *usual[len(p.vectors) :]])[: 1 + p.candidates]


def needs(data: Points, p: Params) -> Ending | None:
    if p.mode == "hand":
        if np.linalg.norm(placed(p), axis=1).min() >= loss.SHORTEST:
            return None
        why = (
            "A zero vector has no direction, and so no cosine. Drag it off the centre."
        )
        return Ending("needs-data", why, headline="Undefined.")
    if isinstance(data, Images) or len(data):
        return None
    return Ending("needs-data", "Add some points. Their classes will only colour them.")


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    if p.mode == "hand":
        return ByHand(placed(p), p)
    inputs = inputs_of(data, p.standardize)
    hidden = p.hidden or ((128, 128) if inputs.images else (32, 32))
    sizes = inputs.x.shape[1], *hidden, DIMENSIONS[p.space]
    encoder = Dense.random(sizes, rng, _place(sizes, p, device))
    return Learner(encoder, inputs, rng, p, int(rng.integers(2**32)))


def resume(s: State, data: Points, p: Params) -> State:
    if isinstance(s, ByHand):
        kept = (p.vectors, p.candidates) == (s.p.vectors, s.p.candidates)
        return ByHand(s.v if kept else placed(p), p)
    new = replace(
        copy.deepcopy(s), inputs=inputs_of(data, p.standardize), p=p, fault=""
    )
    if s.fault or p.optimizer != s.p.optimizer:
        new.encoder.memory = Memory()
    return new


def _place(sizes: tuple[int, ...], p: Params, device: Device) -> torch.device:
    weights = sum(a * b for a, b in pairwise(sizes))
    return device.for_floats(6 * weights * p.batch_size)


def move(s: State, device: Device) -> State:
    if isinstance(s, ByHand):
        return replace(s)
    encoder = s.encoder.to(_place(s.encoder.sizes, s.p, device))
    return replace(s, encoder=encoder, rng=copy.deepcopy(s.rng))


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if isinstance(s, ByHand):
        return None if p.descend else Ending("converged", headline="By hand.")
    if not s.fault:
        return None
    message = f"{s.fault}, so no step was taken. Rewind, or lower the learning rate."
    slower = Set({"learning_rate": p.learning_rate / 10})
    return Ending("diverged", message, (Offer("A tenth of the rate", slower),))


def budget(s: State) -> int:
    if isinstance(s, ByHand):
        return 200
    return 1_500 if s.inputs.images else 500
