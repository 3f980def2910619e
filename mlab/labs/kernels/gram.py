"""A kernel's Gram matrix, and what its spectrum shows."""

from functools import cached_property

import numpy as np

from mlab.core.device import Device
from mlab.core.frozen import Frozen
from mlab.labs.kernels.params import Params
from mlab.ml import kernels

ROUNDING = 16 * float(np.finfo(float).eps)  # per point, relative to the largest entry


def kernel_of(p: Params) -> kernels.Kernel:
    named: dict[str, kernels.Kernel] = {
        "linear": kernels.linear,
        "polynomial": kernels.Polynomial(p.degree),
        "gaussian": kernels.Gaussian(p.sigma),
    }
    return named.get(p.kernel) or kernels.Written(p.formula, p.sigma)


class Gram(Frozen):
    def __init__(self, kernel: kernels.Kernel, x: np.ndarray, device: Device) -> None:
        self.kernel, self.x = kernel, x
        self.matrix = kernels.gram_matrix(kernel, x, x, device)  # Kᵢⱼ = k(xᵢ, xⱼ)
        self.size = float(np.abs(self.matrix).max())
        self.finite = self.size < 1e100
        # Leading minors are not enough: diag(0, −1) passes them.
        usable = self.matrix if self.finite else np.zeros_like(self.matrix)
        self.lopsided = float(np.abs(usable - usable.T).max())
        self.values, self.vectors = np.linalg.eigh((usable + usable.T) / 2)
        self.tolerance = ROUNDING * len(x) * self.size

    @property
    def symmetric(self) -> bool:
        return self.lopsided <= self.tolerance

    @property
    def witness(self) -> np.ndarray | None:
        """Weights a with aᵀKa < 0. That would be ‖Σ aᵢ φ(xᵢ)‖²
        if a φ existed, so one witness refutes the kernel."""
        if not self.values[0] < -self.tolerance:
            return None
        a = self.vectors[:, 0]
        return a / a[np.abs(a).argmax()]

    @property
    def valid(self) -> bool:
        return self.finite and self.symmetric and self.witness is None

    @cached_property
    def basis(self) -> np.ndarray:
        """(n, r): k(z, x) @ basis gives φ(z) in orthonormal
        coordinates of the span of the data's features."""
        real = self.values > 100 * self.tolerance
        return self.vectors[:, real] / np.sqrt(self.values[real])

    def against(self, z: np.ndarray, device: Device) -> np.ndarray:
        return kernels.gram_matrix(self.kernel, z, self.x, device)
