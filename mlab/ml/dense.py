"""A dense network and its backward pass written out.

The same lines serve tensors and numpy arrays. A small network steps several times
faster on arrays, since its time goes on calling the operations, not on doing them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from mlab.ml.optimizers import RULES, Memory

LEAK = 0.2
_HUGE = 1e4  # a norm of the weights past which float32 outputs may overflow

_aten = torch.ops.aten

Values = Any  # a tensor or a numpy array, whichever the weights are


class Activation(NamedTuple):
    apply: Callable[[Values], Values]  # in place
    back: Callable[[Values, Values], Values]  # a slope, and the output that it is at
    module: Callable[[], nn.Module]


ACTIVATIONS = {
    "leaky": Activation(
        lambda z: leaky_relu_(z, LEAK),
        lambda d, h: _aten.leaky_relu_backward.default(d, h, LEAK, True),
        lambda: nn.LeakyReLU(LEAK),
    ),
    "relu": Activation(
        torch.relu_, lambda d, h: _aten.threshold_backward.default(d, h, 0), nn.ReLU
    ),
    "tanh": Activation(torch.tanh_, _aten.tanh_backward.default, nn.Tanh),
    "sigmoid": Activation(torch.sigmoid_, _aten.sigmoid_backward.default, nn.Sigmoid),
    "linear": Activation(lambda z: z, lambda d, h: d, nn.Identity),
}


def _sigmoid(z: np.ndarray) -> np.ndarray:
    z[...] = 0.5 + 0.5 * np.tanh(0.5 * z)  # 1 / (1 + e⁻ᶻ), but it cannot overflow
    return z


_ON_ARRAYS = {
    "leaky": (
        lambda z: np.maximum(z, LEAK * z, out=z),
        lambda d, h: np.where(h > 0, d, LEAK * d),
    ),
    "relu": (lambda z: np.maximum(z, 0, out=z), lambda d, h: d * (h > 0)),
    "tanh": (lambda z: np.tanh(z, z), lambda d, h: d * (1 - h * h)),
    "sigmoid": (_sigmoid, lambda d, h: d * h * (1 - h)),
    "linear": ACTIVATIONS["linear"][:2],
}


def _affine(b: np.ndarray, x: np.ndarray, W: np.ndarray) -> np.ndarray:
    z = x.dot(W)
    z += b
    return z


class Library(NamedTuple):
    """The few operations that torch and numpy spell differently."""

    activations: dict[str, Activation]
    affine: Callable[..., Values]  # b + x W
    times: Callable[..., Values]
    total: Callable[..., Values]
    add: Callable[..., Values]  # a + alpha·b
    norm: Callable[..., Values]
    sign: Callable[..., Values]
    zeros_like: Callable[..., Values]


_TORCH = Library(
    ACTIVATIONS,
    torch.addmm,
    torch.matmul,
    torch.sum,
    torch.add,
    torch.linalg.vector_norm,
    torch.sign,
    torch.zeros_like,
)
_NUMPY = Library(
    {n: Activation(*pair, ACTIVATIONS[n].module) for n, pair in _ON_ARRAYS.items()},
    _affine,
    np.ndarray.dot,
    np.add.reduce,
    lambda a, b, alpha: a + alpha * b,
    lambda a: a.dot(a) ** 0.5,
    np.sign,
    np.zeros_like,
)


def library(values: Values) -> Library:
    return _NUMPY if isinstance(values, np.ndarray) else _TORCH


def as_array(values: Values) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


class Dropout(NamedTuple):
    """Which hidden units each row of one batch goes without."""

    keep: float
    masks: list[Values]  # by hidden layer: 0, or 1/keep so that the mean is unchanged


class Dense:
    """All weights live in one vector, so an optimiser's step is a few operations."""

    def __init__(
        self,
        sizes: Sequence[int],
        flat: Values,
        memory: Memory,
        activation: str = "leaky",
    ) -> None:
        self.activation = activation
        self.sizes, self.flat, self.memory = tuple(sizes), flat, memory
        self.gradient = library(flat).zeros_like(flat)
        self.layers = self._views(flat)  # (W, b), with W of shape (in, out)
        self._slopes = self._views(self.gradient)

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        rng: np.random.Generator,
        device: torch.device,
        activation: str = "leaky",
    ) -> "Dense":
        parts = [
            rng.uniform(-1, 1, size) * (gain / inputs) ** 0.5
            for inputs, outputs in pairwise(sizes)
            for size, gain in ((inputs * outputs, 3), (outputs, 1))
        ]
        flat = torch.tensor(np.concatenate(parts), dtype=torch.float32)
        return cls(sizes, flat.to(device), Memory(), activation)

    def forward(self, x: Values, dropout: Dropout | None = None) -> list[Values]:
        """The input to each layer, and last the output."""
        on = library(x)
        values, activate = [x], on.activations[self.activation].apply
        for layer, (W, b) in enumerate(self.layers[:-1]):
            h = activate(on.affine(b, values[-1], W))  # h = σ(x W + b)
            values.append(h * dropout.masks[layer] if dropout else h)
        W, b = self.layers[-1]
        return [*values, on.affine(b, values[-1], W)]

    def __call__(self, x: Values) -> Values:
        return self.forward(x)[-1]

    def deltas(
        self, values: list[Values], delta: Values, dropout: Dropout | None = None
    ) -> list[Values]:
        """From the loss's slope at the output, its slope at each layer's sums."""
        on = library(delta)
        found, back = [delta], on.activations[self.activation].back
        for layer in range(len(self.layers) - 1, 0, -1):
            d, h = on.times(found[-1], self.layers[layer][0].T), values[layer]
            if dropout:  # back through the mask, to the unit's output before it
                d, h = d * dropout.masks[layer - 1], h * dropout.keep
            found.append(back(d, h))  # δ = (δ' Wᵀ) σ'
        return found[::-1]

    def backward(
        self, values: list[Values], delta: Values, dropout: Dropout | None = None
    ) -> None:
        """Set `gradient`, given the loss's slope at the output."""
        on, deltas = library(delta), self.deltas(values, delta, dropout)
        for (dW, db), h, d in zip(self._slopes, values, deltas, strict=False):
            on.times(h.T, d, out=dW)  # ∂/∂W = hᵀ δ
            on.total(d, 0, out=db)

    @property
    def slopes(self) -> list[tuple[Values, Values]]:
        """`gradient` in the shapes of `layers`."""
        return self._slopes

    def input_slope(self, values: list[Values], delta: Values) -> Values:
        return self.deltas(values, delta)[0] @ self.layers[0][0].T

    def dropout(self, rate: float, rows: int, rng: np.random.Generator) -> Dropout:
        """Drop each hidden unit, in each row, with probability `rate`."""
        keep, edges = 1 - rate, list(accumulate(self.sizes[1:-1], initial=0))
        draws = rng.random((rows, edges[-1]), np.float32)
        masks = self.like((draws < keep) * np.float32(1 / keep))
        return Dropout(keep, [masks[:, a:b] for a, b in pairwise(edges)])

    def penalise_weights(self, l1: float, l2: float) -> None:
        """Add the gradient of l1·Σ|w| + l2·Σw². The biases are free."""
        for (W, _), (dW, _) in zip(self.layers, self._slopes, strict=True):
            if l1:
                dW += l1 * library(W).sign(W)
            if l2:
                dW += 2 * l2 * W

    def penalise_slope(self, x: Tensor, weight: float) -> None:
        """Add the gradient of weight · mean (‖∇f(x)‖ − 1)², for a scalar f of ReLUs.

        Between its kinks ∇f is a product of the W, so this is
        one more pass through the same gates, the other way.
        """
        values = self.forward(x)
        deltas = self.deltas(values, torch.ones_like(values[-1]))
        slope = deltas[0] @ self.layers[0][0].T
        norm = slope.norm(dim=1, keepdim=True).clamp_(min=1e-12)
        v = slope * ((norm - 1) / norm * (2 * weight / len(x)))
        for (W, _), (dW, _), d, h in zip(
            self.layers, self._slopes, deltas, values[1:], strict=True
        ):
            dW.addmm_(v.T, d)
            v = ACTIVATIONS[self.activation].back(v @ W, h)

    def descend(self, rule: str, rate: float, beta: float) -> bool:
        """One step down `gradient`. Refuses one that would blow the weights up."""
        on = library(self.flat)
        direction = RULES[rule](self.gradient, self.memory, beta)
        stepped = on.add(self.flat, direction, alpha=-rate)
        if not float(on.norm(stepped)) < _HUGE:
            return False
        self.flat[...] = stepped
        return True

    def like(self, array: np.ndarray) -> Values:
        """The array in the form and place of the weights."""
        if isinstance(self.flat, np.ndarray):
            return array.astype(self.flat.dtype, copy=False)
        return torch.tensor(array, dtype=self.flat.dtype).to(self.flat.device)

    def to(self, device: torch.device) -> "Dense":
        """A copy on tensors."""
        return self._converted(lambda v: torch.as_tensor(v).to(device, copy=True))

    def on_arrays(self, dtype: type = np.float32) -> "Dense":
        """A copy on numpy arrays."""
        return self._converted(lambda v: as_array(v).astype(dtype))

    def _converted(self, copied: Callable[[Values], Values]) -> "Dense":
        held = vars(self.memory).items()
        sums = {k: copied(v) for k, v in held if isinstance(v, Tensor | np.ndarray)}
        memory = replace(self.memory, **sums)
        return Dense(self.sizes, copied(self.flat), memory, self.activation)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Dense":
        if isinstance(self.flat, np.ndarray):
            return self._converted(np.copy)
        return self.to(self.flat.device)

    def reframe_input(self, scale: np.ndarray, shift: np.ndarray) -> None:
        """Become x ↦ f(x·scale + shift)."""
        W, b = self.layers[0]
        b += W.new_tensor(shift) @ W
        W *= W.new_tensor(scale)[:, None]

    def reframe_output(self, scale: np.ndarray, shift: np.ndarray) -> None:
        """Become x ↦ f(x)·scale + shift."""
        W, b = self.layers[-1]
        W *= W.new_tensor(scale)
        b.mul_(W.new_tensor(scale)).add_(W.new_tensor(shift))

    def module(self) -> nn.Sequential:
        """A copy on the CPU."""
        parts: list[nn.Module] = []
        for W, b in (map(torch.as_tensor, layer) for layer in self.layers):
            linear = nn.Linear(
                len(W), len(b), device="meta"
            )  # which draws no random numbers
            linear.weight = nn.Parameter(W.T.to("cpu", copy=True).contiguous())
            linear.bias = nn.Parameter(b.to("cpu", copy=True))
            parts += [linear, ACTIVATIONS[self.activation].module()]
        return nn.Sequential(*parts[:-1])

    def _views(self, flat: Values) -> list[tuple[Values, Values]]:
        views, start = [], 0
        for inputs, outputs in pairwise(self.sizes):
            end = start + inputs * outputs
            W = flat[start:end].reshape(inputs, outputs)
            views.append((W, flat[end : (start := end + outputs)]))
        return views
