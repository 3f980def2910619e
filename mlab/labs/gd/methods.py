"""One move of each method, on floats or on whole arrays of starts."""

from typing import Any

import numpy as np

from mlab.labs.gd.landscapes import Landscape
from mlab.ml.optimizers import RULES, Memory

ARMIJO = 0.5  # a step must gain this share of t‖∇f‖²
_HALVINGS = 60


class Walker:
    def __init__(self, method: str, f: Landscape, x: Any, y: Any) -> None:
        self.method, self.f = method, f
        self.memory = Memory(), Memory()  # for x, and for y
        self.stand_at(x, y)

    def stand_at(self, x: Any, y: Any) -> None:
        self.x, self.y = x, y
        self.value, self.gx, self.gy = self.f.slope(x, y)

    def move(self, rate: Any, beta: Any) -> tuple[Any, Any]:
        """What to add to (x, y)."""
        if self.method == "newton":
            return self.newton()
        if self.method == "backtracking":
            t = self.backtrack()
            return -t * self.gx, -t * self.gy
        rule = RULES["sgd" if self.method == "gd" else self.method]
        for_x, for_y = self.memory
        return -rate * rule(self.gx, for_x, beta), -rate * rule(self.gy, for_y, beta)

    def newton(self) -> tuple[Any, Any]:
        """−H⁻¹∇f: to the flat point of the Taylor quadratic,
        be it a minimum, a saddle or a peak."""
        (a, b, c), gx, gy = self.f.hessian(self.x, self.y), self.gx, self.gy
        determinant, size = a * c - b * b, a * a + 2 * b * b + c * c
        # A singular H has no inverse; its pseudo-inverse is H / size.
        singular = abs(determinant) <= 1e-15 * size
        regular = 1 - singular
        divisor = regular * determinant + singular * size + (size == 0)
        dx = regular * (c * gx - b * gy) + singular * (a * gx + b * gy)
        dy = regular * (a * gy - b * gx) + singular * (b * gx + c * gy)
        return -dx / divisor, -dy / divisor

    def backtrack(self) -> Any:
        """Halve t from 1 until the step gains enough (Armijo)."""
        promise, t = ARMIJO * (self.gx * self.gx + self.gy * self.gy), 1.0
        for _ in range(_HALVINGS):
            (value,) = self.f.value(self.x - t * self.gx, self.y - t * self.gy)
            short = (1 - (value <= self.value - t * promise)) * (promise < np.inf)
            if not (short.any() if isinstance(short, np.ndarray) else short):
                return t
            t = t * (1 - short / 2)
        return t * (1 - short)
