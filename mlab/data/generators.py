"""Synthetic data. Each shape maps class indices to clean points; noise comes after."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.random import Generator as Rng

from mlab.core.params import SEED, Number
from mlab.core.points import MAX_CLASSES, Kind, Points, Source

OPTIONS = {
    "count": Number(
        "Points",
        "How many points to draw.",
        min=0,
        max=1_000_000,
        span=(4, 2_000),
        log=True,
        whole=True,
    ),
    "noise": Number(
        "Noise",
        "The standard deviation of the Gaussian noise added to each point.",
        min=0,
        max=100,
        span=(0, 2),
    ),
    "classes": Number(
        "Classes",
        "How many classes to draw.",
        min=2,
        max=MAX_CLASSES,
        span=(2, MAX_CLASSES),
        whole=True,
    ),
}


def _polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blobs(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    ring = _polar(0.8 + 0.1 * classes, np.pi + 0.5 - 2 * np.pi * y / classes)
    return ring * (1.8, 0.9)  # screens are wide


def _moons(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    arc = _polar(1.0, rng.uniform(0, np.pi, len(y)))
    return np.where(y[:, None] == 0, arc, (1, 0.5) - arc)


def _circles(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    return _polar(0.6 + 0.9 * y, rng.uniform(0, 2 * np.pi, len(y)))


def _xor(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    side = np.where(np.arange(len(y)) // 2 % 2, 1.0, -1.0)
    return np.column_stack([side, np.where(y == 1, -side, side)])


def _spirals(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    along = np.sqrt(rng.uniform(0.02, 1, len(y)))
    return _polar(2 * along, (6 * along + 2 * y) * np.pi / classes)


def _checkerboard(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    row, half_column, across, up = rng.random((len(y), 4)).T
    row = np.floor(4 * row)
    column = 2 * np.floor(2 * half_column) + (row + y) % 2
    return np.column_stack([column + across, row + up]) - 2


# The conditional mean of y in each set for regression. x is uniform on ±CURVE_REACH.
CURVE_REACH = 3.0
CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "slope": lambda x: 0.6 * x + 1,
    "wave": lambda x: np.sin(1.5 * x) + 0.4 * x,
    "cubic": lambda x: 0.2 * x**3 - 1.1 * x,
    "peak": lambda x: 3 / (1 + 25 * (x / CURVE_REACH) ** 2),  # Runge's function
}


# The same over two inputs, each uniform on ±CURVE_REACH.
_HILLS = np.array([(-2, 1.2), (0, 1.2), (2, 1.2), (-2, -1.2), (0, -1.2), (2, -1.2)])
SURFACES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "plane": lambda x: x.sum(axis=1) / (2 * CURVE_REACH),
    "hills": lambda x: (
        np.exp(-np.square(x[:, None] - _HILLS).sum(axis=2)) @ np.resize([1, -1], 6)
    ),
}


def _on_surface(name: str, y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    x = rng.uniform(-CURVE_REACH, CURVE_REACH, (len(y), 2))
    return np.column_stack([x, SURFACES[name](x)])


def _on_curve(name: str, y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    x = rng.uniform(-CURVE_REACH, CURVE_REACH, len(y))
    return np.column_stack([x, CURVES[name](x)])


def _ring_of_modes(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    return _polar(2.0, np.arange(len(y)) % 8 * np.pi / 4)


def _grid_of_modes(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    return 2.0 * (np.column_stack(np.divmod(np.arange(len(y)) % 9, 3)) - 1)


def _ring(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    return _polar(2.0, rng.uniform(0, 2 * np.pi, len(y)))


def _line(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    return rng.uniform(-1, 1, (len(y), 1)) * (2, 1.2)


def _clumps(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    middles = np.array([(-3.4, 1.0), (-2.2, -1.3), (0.1, 1.2), (1.6, -1.2), (3.5, 0.9)])
    return middles[np.arange(len(y)) % 5]


def _stretched(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    across = (np.arange(len(y))[:, None] % 3 - 1) * (1.1, -0.7)
    return across + rng.standard_normal((len(y), 1)) * (1.3, 0.55)


def _uneven(y: np.ndarray, classes: int, rng: Rng) -> np.ndarray:
    """One wide cloud, with a small one and a slanted one at its edge."""
    which = np.array([0, 1, 0, 2])[np.arange(len(y)) % 4]
    middles = np.array([(0, 0), (-2.3, 0.6), (2.3, -0.1)])
    shapes = np.array([[(1, 0), (0, 0.7)], [(0.2, 0), (0, 0.2)], [(0.5, 0.6), (0, 0)]])
    draws = rng.standard_normal((len(y), 1, 2))
    return middles[which] + (draws @ shapes[which])[:, 0]


@dataclass(frozen=True)
class Generator:
    title: str
    shape: Callable[[np.ndarray, int, Rng], np.ndarray]
    count: int
    noise: float
    classes: int | None = None  # None: always two
    kind: Kind = "classes"  # for targets, the last coordinate is the target

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(name for name in OPTIONS if getattr(self, name) is not None)


GENERATORS = {
    "blobs": Generator("Blobs", _blobs, 60, 0.5, classes=2),
    "moons": Generator("Two moons", _moons, 100, 0.2),
    "circles": Generator("Circles", _circles, 120, 0.12, classes=2),
    "xor": Generator("XOR", _xor, 100, 0.35),
    "spirals": Generator("Spirals", _spirals, 200, 0.06, classes=2),
    "checkerboard": Generator("Checkerboard", _checkerboard, 300, 0.0),
    **{
        name: Generator(
            f"{name.title()} (regression)",
            partial(_on_curve, name),
            30,
            0.25,
            kind="targets",
        )
        for name in CURVES
    },
    **{
        name: Generator(
            f"{name.title()} (regression)",
            partial(_on_surface, name),
            500,
            0.05,
            kind="heights",
        )
        for name in SURFACES
    },
    "eight": Generator("Eight Gaussians", _ring_of_modes, 2_000, 0.12, kind="places"),
    "nine": Generator("Nine Gaussians", _grid_of_modes, 2_000, 0.12, kind="places"),
    "ring": Generator("Ring", _ring, 2_000, 0.08, kind="places"),
    "line": Generator("Line", _line, 2_000, 0.06, kind="places"),
    "clumps": Generator("Five clumps", _clumps, 200, 0.4, kind="places"),
    "stretched": Generator("Stretched clusters", _stretched, 240, 0.16, kind="places"),
    "uneven": Generator("Uneven clusters", _uneven, 240, 0.2, kind="places"),
}


def generate(name: str, seed: int, given: Mapping[str, Any]) -> Points:
    generator = GENERATORS[name]
    options: dict[str, Any] = {
        key: OPTIONS[key].parse(key, given.get(key, getattr(generator, key)))
        for key in generator.options
    }
    source = Source(name, **options)
    # Separate streams, so that raising the count keeps the points already there.
    shape_rng, noise_rng = np.random.default_rng(int(SEED.parse("seed", seed))).spawn(2)
    ids, classes = np.arange(options["count"]), source.classes or 2
    clean = generator.shape(ids % classes, classes, shape_rng)
    noisy = clean + options["noise"] * noise_rng.standard_normal(clean.shape)
    if generator.kind == "places":
        return Points(noisy, 0 * ids, ("A", "B"), ids, source=source)
    if generator.kind in ("targets", "heights"):
        return Points(clean[:, :-1], noisy[:, -1], (), ids, source=source)
    labels = tuple(ascii_uppercase[:classes])
    return Points(noisy, ids % classes, labels, ids, source=source)
