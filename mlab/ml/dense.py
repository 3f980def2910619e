"""A dense network and its backward pass written out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from mlab.ml.optimizers import RULES, Memory

LEAK = 0.2
_HUGE = 1e4  # a norm of the weights past which float32 outputs may overflow

_aten = torch.ops.aten


class Activation(NamedTuple):
    apply: Callable[[Tensor], Tensor]  # in place
    back: Callable[[Tensor, Tensor], Tensor]  # a slope, and the output that it is at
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


class Dense:
    """All weights live in one vector, so an optimiser's step is a few operations."""

    def __init__(
        self,
        sizes: Sequence[int],
        flat: Tensor,
        memory: Memory,
        activation: str = "leaky",
    ) -> None:
        self.activation = activation
        self.sizes, self.flat, self.memory = tuple(sizes), flat, memory
        self.gradient = torch.zeros_like(flat)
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

    def forward(self, x: Tensor) -> list[Tensor]:
        """The input to each layer, and last the output."""
        values, activate = [x], ACTIVATIONS[self.activation].apply
        for W, b in self.layers[:-1]:
            values.append(activate(torch.addmm(b, values[-1], W)))
        W, b = self.layers[-1]
        return [*values, torch.addmm(b, values[-1], W)]

    def __call__(self, x: Tensor) -> Tensor:
        return self.forward(x)[-1]

    def deltas(self, values: list[Tensor], delta: Tensor) -> list[Tensor]:
        """From the loss's slope at the output, its slope at each layer's sums."""
        found, back = [delta], ACTIVATIONS[self.activation].back
        for (W, _), h in zip(self.layers[:0:-1], values[-2:0:-1], strict=True):
            found.append(back(found[-1] @ W.T, h))
        return found[::-1]

    def backward(self, values: list[Tensor], delta: Tensor) -> None:
        """Set `gradient`, given the loss's slope at the output."""
        deltas = self.deltas(values, delta)
        for (dW, db), h, d in zip(self._slopes, values, deltas, strict=False):
            torch.mm(h.T, d, out=dW)  # ∂/∂W = hᵀ δ
            torch.sum(d, 0, out=db)

    def input_slope(self, values: list[Tensor], delta: Tensor) -> Tensor:
        return self.deltas(values, delta)[0] @ self.layers[0][0].T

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
        direction = RULES[rule](self.gradient, self.memory, beta)
        stepped = torch.add(self.flat, direction, alpha=-rate)
        if not float(torch.linalg.vector_norm(stepped)) < _HUGE:
            return False
        self.flat.copy_(stepped)
        return True

    def to(self, device: torch.device) -> "Dense":
        """A copy."""
        tensors = {
            k: v.to(device)
            for k, v in vars(self.memory).items()
            if isinstance(v, Tensor)
        }
        memory = replace(self.memory, **tensors)  # type: ignore[arg-type]
        return Dense(
            self.sizes, self.flat.to(device, copy=True), memory, self.activation
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> "Dense":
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
        for W, b in self.layers:
            linear = nn.Linear(
                len(W), len(b), device="meta"
            )  # which draws no random numbers
            linear.weight = nn.Parameter(W.T.to("cpu", copy=True).contiguous())
            linear.bias = nn.Parameter(b.to("cpu", copy=True))
            parts += [linear, ACTIVATIONS[self.activation].module()]
        return nn.Sequential(*parts[:-1])

    def _views(self, flat: Tensor) -> list[tuple[Tensor, Tensor]]:
        shapes = list(pairwise(self.sizes))
        parts = flat.split([n for i, o in shapes for n in (i * o, o)])
        return [
            (W.view(shape), b)
            for shape, W, b in zip(shapes, parts[::2], parts[1::2], strict=True)
        ]
