"""Attacks that raise the loss as far as they can within a budget ε."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from mlab.core.lab import Phase
from mlab.ml.attacks.base import Attack, Model, Rows, Step, length


class Ascent(Attack):
    """BIM: repeated steepest steps. FGSM is one, of size ε."""

    projects = False

    def step(self, model: Model, rows: Rows) -> Step:
        if self.round_begins:
            yield from self.visit(model, self.start(rows), rows, counts=False)
        x, slope = self.x[rows].clone(), self.slope[rows].clone()
        yield Phase("gradient", x=x, slope=slope)

        # Of all moves of this length, Hölder says this gains most.
        moved = x + self.stride[rows] * steepest(slope, self.plan.norm)
        yield Phase("step", x=x, slope=slope, moved=moved)

        # Back to the ball round the ORIGINAL, then to valid pixels.
        allowed = self.project(moved, rows) if self.projects else moved
        yield from self.visit(model, self.valid(allowed), rows)
        return {"x": x, "slope": slope, "moved": moved}

    def project(self, x: Tensor, rows: Rows) -> Tensor:
        x0, epsilon = self.x0[rows], self.epsilon[rows]
        delta = x - x0
        if self.plan.norm == "linf":
            return x0 + delta.clamp(-epsilon, epsilon)
        size = length(delta, "l2")[:, None]
        return x0 + delta * torch.where(size > epsilon, epsilon / size, 1)

    def start(self, rows: Rows) -> Tensor:
        """The original, or a uniformly random place in its ball."""
        x0 = self.x0[rows]
        if not (self.plan.random_start or self.done):
            return x0.clone()
        if self.plan.norm == "linf":
            offset = self.drawn(2 * self.rng.random(x0.shape, np.float32) - 1)
        else:
            ray = steepest(self.drawn(self.rng.standard_normal(x0.shape)), "l2")
            offset = ray * self.drawn(
                self.rng.random((len(x0), 1)) ** (1 / x0.shape[1])
            )
        return self.valid(x0 + self.epsilon[rows] * offset)


def steepest(slope: Tensor, norm: str) -> Tensor:
    """The direction of length 1 that climbs fastest. No slope, no move."""
    if norm == "linf":
        return slope.sign()
    slope = slope / slope.abs().amax(dim=1, keepdim=True).clamp(min=1e-37)
    return slope / length(slope, "l2")[:, None].clamp(min=1)


class Pgd(Ascent):
    projects = True


class QueryOnly(Pgd):
    """PGD on a gradient guessed from the model's outputs alone."""

    def visit(
        self, model: Model, x: Tensor, rows: Rows, counts: bool = True
    ) -> Iterator[Phase]:
        pairs, guess = self.plan.queries // 2, 0.5 * self.slope[rows]
        at_once = (1 if x.is_cpu else 16) if self.plan.photo else pairs
        for asked in range(0, pairs, at_once):
            some = min(at_once, pairs - asked)
            guess += self.vote(model, x, rows, some) * (some / pairs)
            yield from self.breath(asked=2 * (asked + some))
        self.slope[rows] = guess
        yield from super().visit(model, x, rows, counts)

    def vote(self, model: Model, x: Tensor, rows: Rows, pairs: int) -> Tensor:
        """Each probe votes for itself, by how much it helped."""
        probes = self.probes(len(x), pairs, x.shape[1])  # (n, pairs, d)
        reach = 0.05 * self.epsilon[rows][:, None].clamp(min=1e-3, max=0.3)
        tried = self.valid(x[:, None] + reach * torch.cat([probes, -probes], 1))
        with torch.no_grad():
            around = model(tried.flatten(0, 1))
        gains = self.gain_of(around, self.aim[rows].repeat_interleave(2 * pairs))
        up, down = gains.view(len(x), 2, pairs, 1).unbind(1)
        return ((up - down) * probes / (2 * reach)).mean(dim=1)

    def ask(self, model: Model, x: Tensor, rows: Rows) -> tuple[Tensor, Tensor, Tensor]:
        with torch.no_grad():
            logits = model(x)
        return logits, self.gain_of(logits, self.aim[rows]), self.slope[rows]

    def probes(self, count: int, pairs: int, size: int) -> Tensor:
        """On images they are smooth, which leaves fewer unknowns."""
        if not (side := self.plan.side):
            return self.drawn(self.rng.standard_normal((count, pairs, size)))
        cells = side // (8 if self.plan.photo else 2)
        shape = count, pairs * size // side**2, cells, cells
        coarse = self.drawn(self.rng.standard_normal(shape, np.float32))
        smooth = interpolate(coarse, (side, side), mode="bilinear")
        return smooth.reshape(count, pairs, size)
