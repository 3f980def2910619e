"""A generator against a discriminator, in turns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from mlab.core.device import Device
from mlab.core.edits import Offer, Set
from mlab.core.errors import InputError
from mlab.core.lab import Ending, LastPhase, Moment, Phase
from mlab.core.points import Images, Points
from mlab.core.sheet import Columns, data_columns, pixel_columns
from mlab.core.view import View
from mlab.data.images import SIDE
from mlab.labs.gan import exact, networks
from mlab.labs.gan.exact import Densities
from mlab.labs.gan.losses import GAMES
from mlab.labs.gan.measures import Standing, standing
from mlab.labs.gan.networks import Networks
from mlab.labs.gan.params import Params
from mlab.labs.gan.target import Principal
from mlab.ml.dense import Dense
from mlab.ml.optimizers import Memory


@dataclass
class State:
    players: Networks | Densities
    rounds: int = 0


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    """Some updates of D, then one of G."""
    if p.train != "g":
        for _ in range(p.d_steps):
            yield from s.players.train_d()
    g_learns = p.train == "g" or (p.train == "both" and s.rounds >= p.head_start)
    if g_learns:
        yield from s.players.train_g()
    s.rounds += 1
    yield LastPhase("update G" if g_learns else "update D")


def needs(data: Points, p: Params) -> Ending | None:
    if isinstance(data, Images) or len(data):
        return None
    return Ending("needs-data", "Draw a distribution with the brush, or add points.")


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    if data.inputs == 1:
        return State(exact.begin(data, p))
    return State(networks.begin(data, p, rng, device))


def resume(s: State, data: Points, p: Params) -> State:
    if isinstance(s.players, Densities):
        return State(exact.carried_over(s.players, data, p), s.rounds)
    return State(networks.carried_over(s.players, data, p), s.rounds)


def move(s: State, device: Device) -> State:
    if isinstance(s.players, Densities):
        return s
    return State(networks.moved(s.players, device), s.rounds)


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if not (player := s.players.blown_up):
        return None
    message = (
        f"An update would have blown up {player}'s weights, so it was not made. "
        "Rewind, or lower the learning rate."
    )
    slower = {name: getattr(p, name) / 10 for name in _RATES if getattr(p, name)}
    return Ending("diverged", message, (Offer("A tenth of the rate", Set(slower)),))


_RATES = ("learning_rate", "d_learning_rate", "g_learning_rate")


def budget(s: State) -> int:
    if isinstance(s.players, Densities):
        return 400
    return 5_000 if s.players.target.images else 3_000


def measure(s: State) -> tuple[float, ...]:
    return standing(s.players).trace(s.players.p.loss)


RESULTS = ("samples", "jsd", "value", "modes", "modes_covered")


def results(m: Now) -> dict[str, Any]:
    now = of(m)
    shape = (-1, 1, SIDE, SIDE) if isinstance(m.data, Images) else now.samples.shape
    return {
        "samples": now.samples.reshape(shape),
        "jsd": now.jsd,
        "value": now.value,
        "modes": len(now.coverage) if now.coverage is not None else None,
        "modes_covered": now.covered,
    }


def of(m: Now) -> Standing:
    return m.once(_standing)


def _standing(m: Now) -> Standing:
    return standing(m.state.players)


def belief(m: Now, x: np.ndarray) -> np.ndarray:
    """D(x): the chance of "real", or a critic's raw score."""
    raw = m.state.players.judge(x.reshape(len(x), math.prod(x.shape[1:])))
    squash = GAMES[m.params.loss].belief
    return (squash(raw.double()) if squash else raw.double()).numpy()


def field(m: Now, view: View) -> np.ndarray:
    return belief(m, view.places[:, : m.data.inputs]).reshape(view.height, view.width)


def model(m: Now) -> torch.nn.Module:
    """The generator: from noise to samples in the data's own units."""
    players = m.state.players
    if isinstance(players, Densities):
        raise InputError("The exact mode has no network.")
    G, scaling = players.G.to(torch.device("cpu")), players.target.scaling
    if not isinstance(scaling, Principal):
        G.reframe_output(scaling.scale, scaling.shift)
        return G.module()
    decoder = np.append(scaling.scale[:, None] * scaling.basis.T, scaling.shift)
    pixels = Dense(scaling.basis.T.shape, torch.tensor(decoder), Memory()).module()
    return G.module().extend(
        [*pixels, torch.nn.Hardtanh(0, 1), torch.nn.Unflatten(1, (1, SIDE, SIDE))]
    )


def table(m: Now) -> Columns:
    """The data and G's samples, with what D makes of each."""
    made = m.results["samples"]
    if isinstance(m.data, Images):
        return [("D", belief(m, made)), *pixel_columns(made)]
    x = np.concatenate([m.data.x, made.reshape(len(made), -1)])
    names = [name for name, _ in data_columns(m.data)][: m.data.inputs]
    kinds = ["real"] * len(m.data) + ["generated"] * len(made)
    return [*zip(names, x.T, strict=True), ("label", kinds), ("D", belief(m, x))]
