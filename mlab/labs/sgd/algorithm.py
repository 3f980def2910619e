"""Stochastic gradient descent: racers that each see one batch at a time."""

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlab.core.device import Device
from mlab.core.lab import LastPhase, Moment, Phase
from mlab.core.points import Points
from mlab.labs.sgd.objective import Batch, Objective, Pair, objective_of, origin
from mlab.labs.sgd.params import Params, Recipe
from mlab.ml.optimizers import Memory, backtrack, momentum

DECAY = {"fixed": 0.0, "1/k": 1.0, "1/sqrt": 0.5}  # step k is t / k ** decay
# The columns of a racer's log: where a step led, its t and g, and the cost so far.
PLACE, STEP, GRADIENT, COST = slice(0, 2), 2, slice(3, 5), 5


def step(s: "State", data: Points, p: Params) -> Iterator[Phase]:
    racers = s.running
    batches = [racer.sampler.draw() for racer in racers]
    yield Phase("batch", batches=batches)

    # g is the mean of ∇ℓᵢ over the batch: a cheap, noisy guess at ∇f.
    gradients = [
        s.f.gradient(racer.x, racer.y, batch)
        for racer, batch in zip(racers, batches, strict=True)
    ]
    yield Phase("gradient", batches=batches, gradients=gradients)

    for racer, batch, g in zip(racers, batches, gradients, strict=True):
        racer.descend(g, batch)
    s.steps += 1
    yield LastPhase("move")


class Sampler:
    """Cuts each epoch's order into batches."""

    def __init__(self, n: int, recipe: Recipe, seed: int) -> None:
        self.n, self.size, self.scheme = n, recipe.batch_size, recipe.sampling
        self.rng = np.random.default_rng(seed)
        self.order, self.used = np.empty(0, int), 0

    def draw(self) -> Batch:
        if self.size == self.n:
            return None  # every sample once: plain gradient descent
        if self.used >= len(self.order):
            self.order, self.used = self.new_order(), 0
        self.used += self.size
        return self.order[self.used - self.size : self.used]

    def new_order(self) -> np.ndarray:
        if self.scheme == "replace":  # a sample may come twice, and another never
            return self.rng.integers(self.n, size=self.size * (self.n // self.size))
        if self.scheme == "shuffle":
            return self.rng.permutation(self.n)
        return np.arange(self.n)


class Racer:
    def __init__(self, f: Objective, recipe: Recipe, start: Pair, seed: int) -> None:
        self.f, self.recipe, self.start = f, recipe, start
        self.sampler = Sampler(len(f.table), recipe, seed)
        self.x, self.y = start
        self.memory = Memory(), Memory()  # the velocity along x, and along y
        self.steps = self.cost = 0  # the cost counts evaluations of single samples
        self.batch: Batch = None  # the last one used
        self.fate = ""  # once it stops: diverged, rests or stuck
        self.log = array("d", (*start, 0, 0, 0, 0))
        extent = 1 + math.hypot(*start) + math.hypot(*f.best)
        self.far = min(1e12 * extent, 1e75 / float(np.abs(f.all_rows).max()))

    def descend(self, g: Pair, batch: Batch) -> None:
        recipe, k = self.recipe, self.steps + 1
        if recipe.search == "none":
            t, passes = recipe.step_size / k ** DECAY[recipe.schedule], 1
            vx = momentum(g[0], self.memory[0], recipe.momentum)  # v ← β v + g
            vy = momentum(g[1], self.memory[1], recipe.momentum)
        else:
            (t, passes), (vx, vy) = self.search(g, batch), g
        x, y = self.x - t * vx, self.y - t * vy
        if not abs(x) + abs(y) < self.far:
            self.fate = "diverged"  # its path ends at the point before
            return
        if batch is None and recipe.averaging == "none":
            self.fate = self.verdict(x, y, abs(vx) + abs(vy) + abs(g[0]) + abs(g[1]))
        self.cost += passes * (self.sampler.n if batch is None else len(batch))
        self.x, self.y, self.steps, self.batch = x, y, k, batch
        self.log.extend((x, y, t, *g, self.cost))

    def search(self, g: Pair, batch: Batch) -> tuple[float, int]:
        """A step size from the batch's own loss, and the passes over the batch."""
        f, x, y, (gx, gy) = self.f, self.x, self.y, g
        if gx == gy == 0:
            return 0.0, 1  # there is no line to search
        with np.errstate(all="ignore"):  # a trial may overflow, and then it fails
            if self.recipe.search == "exact":
                return f.lowest_along((x, y), g, batch), 2
            t, trials = backtrack(
                lambda t: f.value(x - t * gx, y - t * gy, batch),
                f.value(x, y, batch),
                gx * gx + gy * gy,
            )
        return t, 1 + trials

    def verdict(self, x: float, y: float, speed: float) -> str:
        """Only a racer that sees every sample can know that it is done."""
        f, searches = self.f, self.recipe.search != "none"
        if searches:
            still = f.value(x, y) >= f.value(self.x, self.y)
        else:  # against the first gradient
            still = speed <= 1e-12 * sum(map(abs, self.log[9:11]))
        if not still:
            return ""
        first, now = f.gaps(np.array([self.start, (x, y)]))
        if now <= 1e-12 * max(first, f.least):
            return "rests"
        return "stuck" if searches else ""

    @property
    def rows(self) -> np.ndarray:
        return np.array(self.log).reshape(-1, 6)

    @property
    def answers(self) -> np.ndarray:
        """(steps + 1, 2): its point after each step, or its average so far."""
        path = self.rows[:, PLACE]
        if self.recipe.averaging == "none":
            return path
        sums, k = (path - path[0]).cumsum(axis=0), np.arange(1, len(path))
        skipped = k // 2 if self.recipe.averaging == "half" else 0 * k
        path[1:] = path[0] + (sums[k] - sums[skipped]) / (k - skipped)[:, None]
        return path


@dataclass
class State:
    f: Objective
    racers: dict[str, Racer]
    seed: int  # shared, so that racers with equal batch sizes see the same batches
    steps: int = 0

    @property
    def lead(self) -> Racer:
        return next(iter(self.racers.values()))

    @property
    def running(self) -> list[Racer]:
        return [racer for racer in self.racers.values() if not racer.fate]


Now = Moment[State, Params]


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    f, seed = objective_of(data, p), int(rng.integers(2**32))
    recipes = p.recipes(len(data)).items()
    return State(f, {n: Racer(f, r, origin(f, p), seed) for n, r in recipes}, seed)


def epoch(s: State) -> int:
    """The lead's completed passes over the data."""
    return s.steps // math.ceil(s.lead.sampler.n / s.lead.sampler.size)
