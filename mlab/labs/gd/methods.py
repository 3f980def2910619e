"""One move of each method, on floats or on whole arrays of starts."""

from typing import Any

from mlab.labs.gd.landscapes import Landscape
from mlab.ml.optimizers import RULES, Memory, backtrack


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
            return self.backtracking()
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

    def backtracking(self) -> tuple[Any, Any]:
        f, x, y, gx, gy = self.f.value, self.x, self.y, self.gx, self.gy
        t, _ = backtrack(
            lambda t: f(x - t * gx, y - t * gy)[0], self.value, gx * gx + gy * gy
        )
        return -t * gx, -t * gy
