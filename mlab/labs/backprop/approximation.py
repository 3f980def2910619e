"""Two ways to the weights of θ(x) = b₂ + Σ Uᵢ ReLU(Wᵢ x + b₁ᵢ)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from mlab.core.lab import LastPhase, Phase
from mlab.labs.backprop.network import Network
from mlab.labs.backprop.params import Params
from mlab.labs.backprop.target import Target
from mlab.ml.dense import Dense

UPDATES = 20  # in one step of training
BATCH = 512  # a larger set is sampled for each update
BETA = 0.9


@dataclass
class Construction:
    target: Target
    relu: bool
    width: int
    built: int = 0  # units so far


@dataclass
class Training:
    target: Target
    dense: Dense  # works where the target fills the square ±1
    rng: np.random.Generator
    awake: np.ndarray  # the units that were active somewhere at first
    blown_up: bool = False


def construct(f: Target, width: int, relu: bool = True) -> Network:
    """Join f's values at evenly spaced knots by straight lines."""
    a, h = f.ends[0], f.length / width
    knots = h * np.arange(width + 1)  # measured from a
    heights = f.at(np.linspace(*f.ends, width + 1))
    slopes = np.diff(heights) / h
    # Unit i wakes at knot i, and turns the last slope into the next.
    U = np.diff(slopes, prepend=0)
    return Network(np.ones(width), -knots[:-1], U, float(heights[0]), a, relu)


def bound(f: Target, width: int) -> float | None:
    """On the error of `construct`. There is none for points, or across a jump."""
    h = f.length / width
    if f.curvature is not None:
        return h**2 * f.curvature / 8
    return None if f.steepness is None else h * f.steepness / 2


def add_unit(s: Construction) -> Iterator[Phase]:
    s.built += 1
    yield LastPhase("add a unit")


def train(s: Training, p: Params) -> Iterator[Phase]:
    """Some updates on J = ½ mean (θ − y)²."""
    net, samples = s.dense, s.target.samples
    if len(samples) > BATCH:
        samples = samples[s.rng.integers(len(samples), size=(UPDATES, BATCH))]
    scaled = torch.tensor(s.target.box.forward(samples), dtype=torch.float32)
    for batch in scaled.to(net.flat.device).expand(UPDATES, -1, -1):
        x, y = batch[:, :1], batch[:, 1:]  # (n, 1) each
        backpropagate(net, x, y)
        if not net.descend(p.optimizer, p.learning_rate, BETA):
            s.blown_up = True
            break
    yield LastPhase("update")


def backpropagate(net: Dense, x: torch.Tensor, y: torch.Tensor) -> None:
    values = net.forward(x)  # x, h, θ
    net.backward(values, (values[-1] - y) / len(x))  # from ∂J/∂θ
