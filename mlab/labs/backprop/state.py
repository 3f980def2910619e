"""How a run of either mode starts, carries on after an edit, and ends."""

import copy
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from mlab.core.device import Device
from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending, Moment, Phase
from mlab.core.points import MAX_COORDINATE, Points
from mlab.core.words import num
from mlab.labs.backprop import algorithm, starts
from mlab.labs.backprop.algorithm import Graph, active, whole_pass
from mlab.labs.backprop.approximation import (
    BATCH,
    Construction,
    Training,
    add_unit,
    construct,
    train,
)
from mlab.labs.backprop.network import Network
from mlab.labs.backprop.params import MOST_WIDTH, Params
from mlab.labs.backprop.target import interval, target_of
from mlab.ml.optimizers import Memory

State = Graph | Construction | Training
Now = Moment[State, Params]

SETTLED = 1e-10  # a loss at which the graph has learnt its example
_TRACED = 1_024  # samples, at most, in the loss that is plotted


def needs(data: Points, p: Params) -> Ending | None:
    if p.mode == "graph":
        return None
    if p.uses_data:
        if len(data) and np.ptp(data.x) > 1e-100:
            return None
        message = "Add points at two different x or more, or choose a function."
        return Ending(
            "needs-data", message, (Offer("Wave", Set({"function": "wave"})),)
        )
    low, high = interval(p)
    if high - low < 1e-6 * max(1, -low, high):
        return Ending("needs-data", "The interval is empty. Move its ends apart.")
    target = target_of(data, p)
    x, y = np.vstack([np.column_stack([target.x, target.y]), target.samples]).T
    faults = x[~(np.abs(y) <= MAX_COORDINATE)].tolist()
    if target.jump and target.jump[1] == np.inf:
        faults.append(target.jump[0])
    if faults:
        return Ending(
            "needs-data",
            f"The function is undefined or too large at x = {num(faults[0])}. "
            "Change it, or move the interval under More.",
        )
    return None


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    if p.mode == "graph":
        given = starts.for_graph(p, rng)
        return Graph(given, active(whole_pass(given, p.relu), p.relu), p.relu)
    target = target_of(data, p)
    if p.method == "construct":
        return Construction(target, p.relu, p.width)
    dense = starts.for_training(p, rng, _place(p.width, device))
    awake = Network.of(dense, target.box).awake(target.ends)
    return Training(target, dense, rng, awake)


def _place(width: int, device: Device) -> torch.device:
    return device.for_floats(6 * width * BATCH)


def resume(s: State, data: Points, p: Params) -> State:
    if isinstance(s, Graph):
        return replace(s, passes=0, blown_up=False)
    if isinstance(s, Construction):
        return replace(s, target=target_of(data, p))
    twin = replace(copy.deepcopy(s), target=target_of(data, p), blown_up=False)
    if s.blown_up:  # it remembers the gradients that did it
        twin.dense.memory = Memory()
    return twin


def move(s: State, device: Device) -> State:
    twin = copy.deepcopy(s)
    if isinstance(twin, Training):
        twin.dense = twin.dense.to(_place(twin.dense.sizes[1], device))
    return twin


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    if isinstance(s, Graph):
        return algorithm.step(s, p)
    return add_unit(s) if isinstance(s, Construction) else train(s, p)


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if isinstance(s, Construction):
        return Ending("converged", headline="Built.") if s.built == s.width else None
    if s.blown_up:
        name = "step_size" if isinstance(s, Graph) else "learning_rate"
        rate = getattr(p, name)
        return Ending(
            "diverged",
            f"Steps of {num(rate)} overshoot, and the next would have blown the "
            "weights up, so it was not taken. Rewind, or take smaller steps.",
            (Offer("A tenth of the step", Set({name: rate / 10})),),
        )
    if isinstance(s, Training) or not s.passes:
        return None
    if not p.learn:
        return Ending("converged", headline="One pass.")
    return Ending("converged") if measure(s)[0] <= SETTLED else None


def budget(s: State) -> int:
    return MOST_WIDTH if isinstance(s, Construction) else 150


def measure(s: State) -> tuple[float, ...]:
    """The loss."""
    if isinstance(s, Graph):
        return (whole_pass(s.given, s.relu)["J"].item(),)
    if isinstance(s, Construction):
        return ()
    samples = s.target.samples
    x, y = samples[:: -(-len(samples) // _TRACED)].T
    return (float(np.mean((network_of(s)(x) - y) ** 2)) / 2,)


def network_of(s: Construction | Training) -> Network:
    if isinstance(s, Training):
        return Network.of(s.dense, s.target.box)
    whole = construct(s.target, s.width, s.relu)
    return replace(whole, U=np.where(np.arange(s.width) < s.built, whole.U, 0))
