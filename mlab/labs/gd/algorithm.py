"""Optimisers racing down one surface."""

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlab.core.device import Device
from mlab.core.lab import Ending, LastPhase, Moment, Phase
from mlab.core.points import Points
from mlab.core.sheet import Columns
from mlab.core.view import View
from mlab.core.words import count, num, vector
from mlab.labs.gd.methods import Walker
from mlab.labs.gd.params import METHODS, WITH_MOMENTUM, Params

BUDGET = 500
MOST_STEPS = 50_000  # every point of every path is kept
FAR = 1e12  # times the start's distance from the origin, plus 1


@dataclass
class Racer:
    walker: Walker
    log: array  # x, y, f and the gradient at each point, flat
    fate: str = ""  # why it diverged

    @property
    def rows(self) -> np.ndarray:
        return np.array(self.log).reshape(-1, 5)


@dataclass
class State:
    racers: dict[str, Racer]
    far: float
    flat: float  # a gradient this small counts as zero
    steps: int = 0

    @property
    def running(self) -> list[Racer]:
        return [racer for racer in self.racers.values() if not racer.fate]


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    # Each racer knows ∇f where it stands, and nothing else of f.
    racers = s.running
    yield Phase("gradient")

    # A move is to the bottom of a quadratic model. For GD that is
    # f(x) + ∇f·d + ‖d‖²/(2t), whose bottom is at d = −t ∇f.
    moves = {}
    for racer in racers:
        method = racer.walker.method
        moves[method] = racer.walker.move(p.rate(method), p.momentum)
    yield Phase("model", moves=moves)

    for racer, (dx, dy) in zip(racers, moves.values(), strict=True):
        arrive(racer, racer.walker.x + dx, racer.walker.y + dy, s.far)
    s.steps += 1
    yield LastPhase("move", moves=moves)


def arrive(racer: Racer, x: float, y: float, far: float) -> None:
    """A path ends at its last finite point."""
    walker = racer.walker
    if not abs(x) + abs(y) < far:
        racer.fate = "ran off towards infinity"
        return
    walker.stand_at(x, y)
    if abs(walker.value) + abs(walker.gx) + abs(walker.gy) < 1e150:
        racer.log.extend((x, y, walker.value, walker.gx, walker.gy))
    else:
        racer.fate = "stepped to where f or its gradient is not finite"


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    x, y = p.origin
    racers = {n: Racer(Walker(n, p.landscape, x, y), array("d")) for n in p.optimizers}
    for racer in racers.values():
        arrive(racer, x, y, math.inf)
    slope = math.hypot(racer.walker.gx, racer.walker.gy)
    far = FAR * (1 + abs(x) + abs(y))
    return State(racers, far, 1e-13 * min(slope, 1) if slope < 1e150 else 0.0)


def ending(s: State, data: Points, p: Params) -> Ending | None:
    running = s.running
    if not running:
        return _all_diverged(s, p)
    if all(_at_rest(racer, s.flat) for racer in running):
        return Ending("converged", f"{_resting_places(running)} {losses(s)}".strip())
    if s.steps == MOST_STEPS:
        return Ending("stopped", f"A race is at most {count(MOST_STEPS, 'step')} long.")
    return None


def _at_rest(racer: Racer, flat: float) -> bool:
    """Momentum can carry a racer through a flat point, so it must have slowed too."""
    log = racer.log
    if abs(log[-1]) + abs(log[-2]) > flat:
        return False
    if racer.walker.method not in WITH_MOMENTUM or len(log) == 5:
        return True
    return abs(log[-5] - log[-10]) + abs(log[-4] - log[-9]) <= 1e-12


def kind_of_point(walker: Walker) -> str:
    a, b, c = walker.f.hessian(walker.x, walker.y)
    determinant = a * c - b * b
    if not math.hypot(*walker.newton()) < 1e-8 * (1 + math.hypot(walker.x, walker.y)):
        return "a place where f is all but level"
    if determinant > 0:
        return "a minimum" if a > 0 else "a peak"
    return "a saddle" if determinant < 0 else "a flat point"


def _resting_places(racers: list[Racer]) -> str:
    places: dict[str, list[str]] = {}
    for racer in racers:
        places.setdefault(kind_of_point(racer.walker), []).append(
            METHODS[racer.walker.method]
        )
    parts = [f"{', '.join(names)} at {kind}" for kind, names in places.items()]
    return f"The gradient has vanished: {'; '.join(parts)}."


def losses(s: State) -> str:
    lost = [METHODS[name] for name, racer in s.racers.items() if racer.fate]
    return f"{', '.join(lost)} diverged." if lost else ""


def _all_diverged(s: State, p: Params) -> Ending:
    name, racer = next(iter(s.racers.items()))
    if len(racer.log) == 0:
        message = (
            f"f or its gradient is not finite at {vector(p.origin)}. Move the start."
        )
        return Ending("diverged", message, headline="No start.")
    facts = p.landscape.facts
    if facts.least is not None and facts.smooth and p.rate(name) > 2 / facts.smooth:
        advice = f"The step is above 2/L = {num(2 / facts.smooth)}."
    elif racer.log[-3] < racer.log[2] and facts.least is None:
        advice = "f was still falling: it may have no minimum that way."
    else:
        advice = "Try a smaller step, or another start."
    others = " So did the others." if len(s.racers) > 1 else ""
    return Ending("diverged", f"{METHODS[name]} {racer.fate}.{others} {advice}")


RESULTS = ("paths", "values", "diverged")


def results(m: Now) -> dict[str, Any]:
    logs = {name: racer.rows for name, racer in m.state.racers.items()}
    return {
        "paths": {name: rows[:, :2] for name, rows in logs.items()},
        "values": {name: rows[:, 2] for name, rows in logs.items()},
        "diverged": [name for name, racer in m.state.racers.items() if racer.fate],
    }


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    return m.params.landscape.value(*x.T)[0].copy()


def field(m: Now, view: View) -> np.ndarray:
    return m.params.landscape.value(view.xs, view.ys[:, None])[0].copy()


def table(m: Now) -> Columns:
    """Every point of every path."""
    logs = {name: racer.rows for name, racer in m.state.racers.items()}
    names = [name for name, rows in logs.items() for _ in rows]
    steps = [step for rows in logs.values() for step in range(len(rows))]
    values = np.concatenate(list(logs.values())).T
    parts = zip(("x", "y", "f", "df/dx", "df/dy"), values, strict=True)
    return [("optimizer", names), ("step", steps), *parts]


def numbers(m: Now) -> dict[str, Any]:
    return {
        f"{name} {part}": value
        for name, racer in m.state.racers.items()
        if not racer.fate
        for part, value in zip("xyf", racer.log[-5:], strict=False)
    }
