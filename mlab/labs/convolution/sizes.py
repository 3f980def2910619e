"""Where a window fits along one axis."""

from dataclasses import dataclass

import numpy as np

Cell = tuple[int, int]  # row, column


@dataclass(frozen=True)
class Axis:
    length: int  # of the input
    size: int  # of the window
    stride: int
    padding: int = 0  # on each side

    @property
    def padded(self) -> int:
        return self.length + 2 * self.padding

    @property
    def outputs(self) -> int:
        """Less than 1 if the window does not fit."""
        return (self.length + 2 * self.padding - self.size) // self.stride + 1

    def span(self, i: int) -> slice:
        """What window i covers of the padded input."""
        return slice(i * self.stride, i * self.stride + self.size)

    @property
    def starts(self) -> np.ndarray:
        """Of each window, in the input's own pixels: the padding's are negative."""
        return np.arange(self.outputs) * self.stride - self.padding

    @property
    def unread(self) -> np.ndarray:
        """The input's pixels that no window covers."""
        covered = self.starts[:, None] + np.arange(self.size)
        return np.flatnonzero(~np.isin(np.arange(self.length), covered))

    @property
    def left_over(self) -> int:
        """The input's pixels that lie past the last window."""
        return int(np.clip(self.length - self.starts[-1] - self.size, 0, self.length))

    @property
    def inside(self) -> np.ndarray:
        """Which windows see no padding."""
        return (self.starts >= 0) & (self.starts + self.size <= self.length)

    @property
    def outside(self) -> np.ndarray:
        """Which windows see only padding."""
        return (self.starts + self.size <= 0) | (self.starts >= self.length)
