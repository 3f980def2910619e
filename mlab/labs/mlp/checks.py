"""The theorems, in float64. Those about gradients use a sample of the training set."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn import functional

from mlab.core.checks import Check, Theorem
from mlab.core.words import count, num, percent
from mlab.labs.mlp import algorithm
from mlab.labs.mlp.answers import dead, standing
from mlab.labs.mlp.objective import loss_name, losses
from mlab.labs.mlp.state import Now
from mlab.ml.dense import Dense

AUTOGRAD = Theorem("Backpropagation equals autograd")
DIFFERENCE = Theorem("It equals a central difference")
ERRORS = Theorem("The loss bounds the error rate")
DEAD = Theorem("A dead ReLU passes no gradient")
TWINS = Theorem("Identical neurons stay identical")
AFFINE = Theorem("With no bend, the network is affine")

_SAMPLE = 48
_STEEPEST = 1e9
_TOO_STEEP = "Weights this large magnify rounding past any use"


@dataclass(frozen=True)
class Probe:
    """A copy of the network, with the gradient that a batch would give it."""

    net: Dense
    x: np.ndarray
    y: np.ndarray
    loss: str
    gain: float  # the most by which the layers can magnify a rounding error


def _probe(m: Now) -> Probe:
    s, loss = m.state, loss_name(m.data, m.params)
    rows = s.split.train[:: math.ceil(len(s.split.train) / _SAMPLE)]
    net, (x, y) = s.net.on_arrays(np.float64), s.examples(m.data, rows)
    algorithm.backward(net, net.forward(x), y, loss, replace(m.params, l1=0, l2=0))
    gain = math.prod(max(1.0, float(np.linalg.norm(W))) for W, _ in net.layers)
    return Probe(net, x, y, loss, gain)


def checks(m: Now) -> list[Check]:
    probe = _probe(m)
    found = [_autograd(probe), _difference(probe), _errors(m), _dead(m, probe)]
    return [*found, _twins(probe), _affine(m, probe)]


def _autograd(probe: Probe) -> Check:
    if probe.gain > _STEEPEST:
        return AUTOGRAD.not_applicable(_TOO_STEEP)
    module, y = probe.net.module(), torch.tensor(probe.y)
    with torch.enable_grad():
        out, one = module(torch.tensor(probe.x)), y.shape[1] == 1
        if probe.loss == "regression":
            loss = functional.mse_loss(out, y)
        elif probe.loss == "squared":
            loss = ((out.sigmoid() if one else out.softmax(1)) - y).square().sum(1)
        elif one:
            loss = functional.binary_cross_entropy_with_logits(out, y)
        else:
            loss = functional.cross_entropy(out, y)
        slopes = torch.autograd.grad(loss.mean(), list(module.parameters()))
    theirs = np.concatenate([slope.numpy().T.ravel() for slope in slopes])
    gap = np.abs(theirs - probe.net.gradient).max()
    return AUTOGRAD.test(
        gap <= 1e-7 * np.abs(theirs).max() + 1e-12 * probe.gain,
        f"{count(len(theirs), 'slope')}, at most {num(gap, 1)} apart",
    )


def _difference(probe: Probe) -> Check:
    """Along the gradient, the loss must rise at the rate of the gradient's length."""
    net = probe.net.on_arrays(np.float64)
    length = float(np.linalg.norm(probe.net.gradient))
    if probe.gain > _STEEPEST:
        return DIFFERENCE.not_applicable(_TOO_STEEP)
    if length < 1e-7:
        return DIFFERENCE.not_applicable("The gradient is too small to measure")
    h, heights, gates = 1e-6, [], []
    for steps in (-2, -1, 1, 2):
        net.flat[:] = probe.net.flat + steps * h * probe.net.gradient / length
        values = net.forward(probe.x)
        heights.append(losses(probe.loss, values[-1], probe.y).mean())
        gates.append(np.hstack(values[:-1]) > 0)
    if net.activation in ("relu", "leaky") and np.any(gates != gates[0]):
        return DIFFERENCE.not_applicable("A point lies on a neuron's kink")
    near, far = (heights[2] - heights[1]) / (2 * h), (heights[3] - heights[0]) / (4 * h)
    doubt = 4 * abs(far - near) + 1e-13 / h * (max(heights) + 1)
    if doubt > 0.1 * abs(near) + 1e-6:
        return DIFFERENCE.not_applicable("The loss bends too sharply here")
    return DIFFERENCE.test(
        abs(near - length) <= 1e-4 * length + doubt,
        f"Along the gradient: {num(length, 5)} and {num(near, 5)}",
    )


def _errors(m: Now) -> Check:
    """A mistake gives the true class at most ½, and so costs at least ln 2, or ¼."""
    if m.data.regression:
        return ERRORS.not_applicable("Applies to classes only")
    now, squared = m.once(standing), m.params.loss == "squared"
    least, words = (0.25, "4 × loss") if squared else (math.log(2), "loss / ln 2")
    wrong, bound = 1 - now.score, now.loss / least
    return ERRORS.test(
        wrong <= bound + 1e-9, f"{percent(wrong)} ≤ {words} = {num(100 * bound)}%"
    )


def _dead(m: Now, probe: Probe) -> Check:
    if m.params.activation != "relu":
        return DEAD.not_applicable("Applies to ReLU only")
    slopes, largest, units = probe.net.slopes, 0.0, 0
    hidden = probe.net.forward(probe.x)[1:-1]
    for layer, (flat, h) in enumerate(zip(m.once(dead), hidden, strict=True)):
        off = flat & ~h.any(0)  # in float64 too
        (dW, db), (onward, _) = slopes[layer : layer + 2]
        touching = np.vstack([dW, db, onward.T])[:, off]
        largest, units = max(largest, abs(touching).max(initial=0)), units + off.sum()
    if not units:
        return DEAD.not_applicable("No neuron is dead")
    return DEAD.test(
        largest == 0, f"{units} dead. The largest slope in or out is {num(largest)}"
    )


def _twins(probe: Probe) -> Check:
    """Neurons with the same weights, in and out, are given the same step."""

    def by_unit(parts: list[tuple[np.ndarray, np.ndarray]], layer: int) -> np.ndarray:
        return np.vstack([*parts[layer], parts[layer + 1][0].T]).T

    net, gap, twins = probe.net, 0.0, 0
    for layer in range(len(net.layers) - 1):
        firsts: dict[bytes, int] = {}
        rows = enumerate(by_unit(net.layers, layer))
        first = np.array([firsts.setdefault(row.tobytes(), i) for i, row in rows])
        slopes = by_unit(net.slopes, layer)
        twins += int((np.bincount(first)[first] > 1).sum())
        gap = max(gap, np.abs(slopes - slopes[first]).max())
    if not twins:
        return TWINS.not_applicable("No two neurons have the same weights")
    return TWINS.test(
        gap <= 1e-9 * np.abs(net.gradient).max() + 1e-12 * probe.gain,
        f"{twins} have a twin. Their slopes differ by {num(gap, 1)}",
    )


def _affine(m: Now, probe: Probe) -> Check:
    if m.params.activation != "linear" and m.params.hidden:
        return AFFINE.not_applicable("Applies to the linear activation only")
    A, c = probe.net.layers[0]
    for W, b in probe.net.layers[1:]:
        A, c = A @ W, c @ W + b
    gap = np.abs(probe.x @ A + c - probe.net(probe.x)).max()
    size = max(1, np.abs(probe.x).max(), np.abs(probe.net.flat).max())
    return AFFINE.test(
        gap <= 1e-12 * probe.gain * size,
        f"One {len(A)} × {len(c)} matrix does the same, to {num(gap, 1)}",
    )
