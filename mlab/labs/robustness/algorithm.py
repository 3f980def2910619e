"""Three ways to train one model, from the same weights and on the same batches."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from mlab.core.device import Device
from mlab.core.edits import Offer, Set
from mlab.core.lab import Breather, Ending, LastPhase, Moment, Phase
from mlab.core.pairs import needs_classes
from mlab.core.points import Images, Points, Scaling
from mlab.data.images import SIDE, pixels, set_of
from mlab.labs.robustness.objectives import SURROGATES, Objective, Signed, Softmax
from mlab.labs.robustness.params import METHODS, Params
from mlab.ml.attacks.base import Plan
from mlab.ml.attacks.direct import climb
from mlab.ml.dense import Dense

EXAM_EVERY = 20  # steps, on images: attacking them costs far more than a step


@dataclass
class State:
    nets: list[Dense]  # one for each of the parameters' recipes
    rng: np.random.Generator
    scaling: Scaling  # from the data's units to the nets' inputs
    subject: str  # the set of images, if any
    classes: list[int]  # that the outputs stand for
    exam_seed: int
    examined: list[Tensor]  # the weights that the picture and the errors are of
    losses: list[float]  # of each net, on the last batch
    steps: int = 0  # since the last edit
    blown_up: bool = False


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    """Each model finds its own worst case in every box, and then learns from it."""
    x, y = batch(s, data)
    terms, found = objective(s, p), []
    for number, (net, (method, _)) in enumerate(zip(s.nets, p.recipes, strict=True)):
        found.append(
            x if method == "standard" else inner_max(s, net, method, x, y, data, p)
        )
        if method != "standard":
            kind = Phase if number < len(METHODS) else Breather
            yield kind("attack", method=method, x=x, moved=found[-1])

    for number, (net, (method, weight)) in enumerate(
        zip(s.nets, p.recipes, strict=True)
    ):
        if method == "trades":  # Φ(y f(x)) + max Φ(f(x) f(x′)) / λ
            values = net.forward(torch.cat([x, found[number]]))
            f, f_moved = values[-1].chunk(2)
            (fit, slope), (gap, by_f, by_moved) = terms.fit(f, y), terms.gap(f, f_moved)
            loss = fit + weight * gap
            slope = torch.cat([slope + weight * by_f, weight * by_moved])
        else:  # Φ(y f(x)), or max Φ(y f(x′))
            values = net.forward(found[number])
            loss, slope = terms.fit(values[-1], y)
        net.backward(values, slope / len(x))
        s.blown_up |= not net.descend("adam", rate(s, p), 0.9)
        s.losses[number] = float(loss.mean())
    s.steps += 1
    if not s.subject or s.steps % EXAM_EVERY == 0:
        s.examined = [net.flat.clone() for net in s.nets]
    yield LastPhase("update")


def inner_max(
    s: State, net: Dense, method: str, x: Tensor, y: Tensor, data: Points, p: Params
) -> Tensor:
    """By PGD, the x′ that hurts most: against the label, or against f(x) itself."""
    terms = objective(s, p)
    gain, against = (terms.drift, net(x)) if method == "trades" else (terms.harm, y)

    def hill(moved: Tensor) -> tuple[Tensor, Tensor]:
        values = net.forward(moved)
        height, slope = gain(values[-1], against)
        return height, net.input_slope(values, slope)

    # A single line's slope is the same everywhere, so one step finds its worst corner.
    steps = 1 if net.sizes[1:] == (1,) else p.inner_steps
    plan = Plan(steps, box=bool(s.subject), random_start=True)
    reach = x.new_tensor(p.epsilon * unit(data, p) / s.scaling.scale)
    return climb(hill, x, reach, plan, s.rng)


def objective(s: State, p: Params) -> Objective:
    return Signed(SURROGATES[p.loss]) if len(s.classes) == 2 else Softmax()


def batch(s: State, data: Points) -> tuple[Tensor, Tensor]:
    x, y = pixels(s.subject, "train") if s.subject else (data.x, data.y)
    if len(x) > (size := 64 if s.subject else 256):
        rows = s.rng.integers(len(x), size=size)
        x, y = x[rows].reshape(size, -1), y[rows]
    hot = y[:, None] == s.classes
    like = s.nets[0].flat
    wanted = 2.0 * hot[:, 1:] - 1 if len(s.classes) == 2 else hot
    return like.new_tensor(s.scaling.forward(x)), like.new_tensor(wanted)


def rate(s: State, p: Params) -> float:
    """It falls to a twentieth over the budget, and an edit raises it again."""
    usual = 0.004 if s.subject else 0.1 if p.classifier == "linear" else 0.03
    return (p.learning_rate or usual) * max(0.05, 1 - s.steps / budget(s))


def unit(data: Points, p: Params) -> np.ndarray:
    """For each column, the length that ε = 1 stands for."""
    return np.ones(1) if isinstance(data, Images) else data.scaling(p.standardize).scale


def needs(data: Points, p: Params) -> Ending | None:
    return None if isinstance(data, Images) else needs_classes(data)


def _frame(data: Points, p: Params) -> tuple[Scaling, str, list[int]]:
    """The nets see centred columns, which helps Adam and changes no objective."""
    if isinstance(data, Images):
        plain = Scaling(np.zeros(1, np.float32), np.ones(1, np.float32))
        return plain, set_of(data), list(range(len(data.classes)))
    own = data.scaling(True)
    least = 1e-4 * p.epsilon * unit(data, p)  # or a box would overflow float32
    return Scaling(own.shift, np.maximum(own.scale, least)), "", data.present


def _fresh(
    data: Points, p: Params, rng: np.random.Generator, place: torch.device
) -> State:
    scaling, subject, classes = _frame(data, p)
    inputs, hidden = (SIDE * SIDE, [96]) if subject else (data.inputs, [24, 24])
    outputs = 1 if len(classes) == 2 else len(classes)
    sizes = [inputs, *hidden * (p.classifier == "network"), outputs]
    first = Dense.random(sizes, rng, place)
    for part in first.layers[-1]:  # TRADES would cling to a confident first guess
        part *= 0.01
    nets = [first.to(place) for _ in p.recipes]
    examined, seed = [net.flat.clone() for net in nets], int(rng.integers(2**32))
    return State(
        nets, rng, scaling, subject, classes, seed, examined, [np.nan] * len(nets)
    )


def _place(images: bool, device: Device) -> torch.device:
    return device.for_floats(3e7 if images else 1e6)


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    return _fresh(data, p, rng, _place(isinstance(data, Images), device))


def resume(old: State, data: Points, p: Params) -> State:
    """The weights stay, unless the classes or the scale of the data have changed."""
    s, (scaling, subject, classes) = copy.deepcopy(old), _frame(data, p)
    near = (np.abs(s.scaling.forward(scaling.shift)) < 2).all()
    alike = (np.abs(np.log(scaling.scale / s.scaling.scale)) < 1.5).all()
    if s.blown_up or not (
        near and alike and (subject, classes) == (s.subject, s.classes)
    ):
        return _fresh(data, p, s.rng, s.nets[0].flat.device)
    return replace(s, steps=0, examined=[net.flat.clone() for net in s.nets])


def move(s: State, device: Device) -> State:
    place = _place(bool(s.subject), device)
    nets, examined = (
        [net.to(place) for net in s.nets],
        [w.to(place) for w in s.examined],
    )
    return replace(copy.deepcopy(s), nets=nets, examined=examined)


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if not s.blown_up:
        return None
    message = "An update would have blown up the weights, so it was not made."
    offer = Offer("The usual learning rate", Set({"learning_rate": None}))
    return Ending("diverged", message, (offer,) * (p.learning_rate is not None))


def budget(s: State) -> int:
    return 600 if s.subject else 400


def measure(s: State) -> tuple[float, ...]:
    return tuple(s.losses[: len(METHODS)])
