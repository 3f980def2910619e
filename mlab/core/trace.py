"""Numbers recorded along a run, for the side plots."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

_CAPACITY = 256


@dataclass
class Trace:
    """Evenly spaced samples. When full it drops every other one, so it never grows."""

    stride: int = 1
    rows: list[tuple[float, ...]] = field(default_factory=list)  # iteration first

    def wants(self, iteration: int) -> bool:
        return iteration % self.stride == 0

    def add(self, iteration: int, values: tuple[float, ...]) -> None:
        self.rows.append((iteration, *values))
        if len(self.rows) > _CAPACITY:
            self.stride *= 2
            self.rows = [row for row in self.rows if row[0] % self.stride == 0]

    def until(self, iteration: int, values: tuple[float, ...]) -> np.ndarray:
        """(m, 1 + len(values)): the earlier samples, then the given one."""
        earlier = [row for row in self.rows if row[0] < iteration]
        return np.array([*earlier, (iteration, *values)], dtype=float)

    @property
    def table(self) -> np.ndarray:
        return np.array(self.rows, dtype=float)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Trace":
        return Trace(self.stride, self.rows.copy())
