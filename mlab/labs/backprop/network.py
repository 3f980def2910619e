"""A network with one input, in float64 and in the data's own units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlab.core.points import Scaling
from mlab.ml.dense import Dense

_CHUNK = 512  # inputs at a time, so that their activations stay in the cache


@dataclass(frozen=True, eq=False)
class Network:
    """θ(x) = b₂ + Σ Uᵢ ReLU(Wᵢ (x − origin) + b₁ᵢ)."""

    W: np.ndarray
    b1: np.ndarray
    U: np.ndarray
    b2: float
    origin: float  # keeps the digits of inputs that lie far from 0
    relu: bool

    @classmethod
    def of(cls, dense: Dense, box: Scaling) -> Self:
        flat = dense.flat.cpu().numpy().astype(float)
        (W, b1, U), (across, up) = flat[:-1].reshape(3, -1), box.scale
        b2 = float(flat[-1] * up + box.shift[1])
        relu = dense.activation == "relu"
        return cls(W / across, b1, U * up, b2, float(box.shift[0]), relu)

    def hidden(self, x: np.ndarray) -> np.ndarray:
        """(n, width)"""
        z = np.multiply.outer(x - self.origin, self.W)
        z += self.b1
        return np.maximum(z, 0, out=z) if self.relu else z

    def __call__(self, x: np.ndarray) -> np.ndarray:
        parts = np.split(x, range(_CHUNK, len(x), _CHUNK))
        return np.concatenate([self.hidden(part) @ self.U for part in parts]) + self.b2

    @property
    def kinks(self) -> np.ndarray:
        """Where each unit wakes; infinite for one that never bends."""
        bends = (self.W != 0) & self.relu
        never = np.full(len(self.W), np.inf)
        return self.origin + np.divide(-self.b1, self.W, out=never, where=bends)

    def awake(self, ends: tuple[float, float]) -> np.ndarray:
        """The units that are active somewhere on an interval."""
        return (self.hidden(np.array(ends)).max(axis=0) > 0) | (not self.relu)

    def corners(self, low: float, high: float) -> np.ndarray:
        """The places between which it is straight."""
        kinks = self.kinks
        return np.union1d([low, high], kinks[(low < kinks) & (kinks < high)])
