"""Kernels, and scores of the form Σ βᵢ k(xᵢ, x)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from mlab.core.device import Device
from mlab.ml.formula import KERNEL_VARIABLES as VARIABLES
from mlab.ml.formula import Program, parse

Kernel = Callable[[Tensor, Tensor], Tensor]  # (n, d), (m, d) → (n, m)

# exp of this is nothing, and lower values would make slow subnormal numbers.
LOWEST_EXPONENT = -300.0
_BLOCK = 2**17  # kernel values computed at once: few enough to stay in cache
_GPU_BLOCK = 2**25


def linear(a: Tensor, b: Tensor) -> Tensor:
    return a @ b.T


@dataclass(frozen=True)
class Polynomial:
    """(1 + x·z)^degree"""

    degree: int

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        return (1 + a @ b.T) ** self.degree


@dataclass(frozen=True)
class Gaussian:
    """exp(−‖x − z‖² / σ²)"""

    sigma: float

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        # From differences: expanding the square would cancel far from the origin.
        squares = (a[:, :1] - b[:, 0]).square_()
        for axis in range(1, a.shape[1]):
            gaps = a[:, axis, None] - b[:, axis]
            squares.addcmul_(gaps, gaps)
        return squares.div_(-(self.sigma**2)).clamp_(min=LOWEST_EXPONENT).exp_()


class Written:
    """A formula in the coordinates, x·z (`dot`), ‖x − z‖ (`dist`) and a width."""

    def __init__(self, formula: str, sigma: float) -> None:
        self._program = Program([parse(formula, VARIABLES)], VARIABLES)
        self._sigma = sigma

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        x1, x2 = pad(a, (0, 2 - a.shape[1])).T[:, :, None]
        z1, z2 = pad(b, (0, 2 - b.shape[1])).T
        used = self._program.used
        dot = x1 * z1 + x2 * z2 if "dot" in used else None
        dist = torch.hypot(x1 - z1, x2 - z2) if "dist" in used else None
        inputs = x1, x2, z1, z2, dot, dist, a.new_tensor(self._sigma)
        return self._program.run(torch, inputs)[0] + a.new_zeros(len(a), len(b))


def gram_matrix(
    kernel: Kernel, a: np.ndarray, b: np.ndarray, device: Device
) -> np.ndarray:
    return kernel(*tensors(device.for_doubles(len(a) * len(b)), a, b)).cpu().numpy()


def tensors(device: torch.device, *arrays: np.ndarray) -> list[Tensor]:
    """Copies, since torch cannot share a read-only array."""
    return [torch.from_numpy(np.array(array)).to(device) for array in arrays]


def expansion(
    kernel: Kernel, centres: np.ndarray, beta: np.ndarray, x: np.ndarray, device: Device
) -> np.ndarray:
    """Σᵢ βᵢ k(centresᵢ, x) for each row of x, in bounded memory."""
    place = device.for_doubles(40 * len(centres) * len(x))
    sites, weights, queries = tensors(place, np.asfortranarray(centres), beta, x)
    block = _BLOCK if place.type == "cpu" else _GPU_BLOCK
    parts = queries.split(max(1, block // max(1, len(centres))))
    return torch.cat([kernel(part, sites) @ weights for part in parts]).cpu().numpy()


def linear_field(
    w: np.ndarray, b: float, axes: list[np.ndarray], height: int, device: Device
) -> np.ndarray:
    """w·x + b on a grid. With one input, every row is the same."""
    up = w[1] * axes[1] if len(axes) == 2 else np.zeros(height)
    place = device.for_doubles(height * len(axes[0]))
    across, down = tensors(place, w[0] * axes[0] + b, up)
    return (across + down[:, None]).cpu().numpy()
