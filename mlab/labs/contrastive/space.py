"""The embeddings, beside the canvas: on a circle, on a sphere, or flattened."""

import numpy as np

from mlab.core.charts import some_rows
from mlab.core.figure import Arrow, Curves, Dots, Layer, Plot, Rings, Solid
from mlab.labs.contrastive.measures import Standing

ANCHOR, POSITIVE, NEGATIVE = "ink", "good", "bad"
MOST_DOTS = 1_000
_MOST_PAIRS = 64
_PILES, _LEVELS, _RISE = 90, 7, 0.06
_TURN = np.linspace(0, 2 * np.pi, 97)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def dot_size(count: int) -> float:
    return 0.75 if count <= 400 else 0.55


def some(count: int) -> slice | np.ndarray:
    return some_rows(count, MOST_DOTS)


def embeddings(now: Standing, flat: bool) -> Plot | Solid:
    rows = some(len(now.embeddings))
    u, classes = now.embeddings[rows], now.classes[rows]
    if u.shape[1] == 2:
        return _circle(now, u, classes)
    if u.shape[1] == 3:
        return (_map if flat else _sphere)(now, u, classes)
    return _shadow(now, u, classes)


def _pairs(u: np.ndarray) -> np.ndarray:
    return np.stack(np.split(u, 2), axis=1)[:_MOST_PAIRS]


def _marks(anchor: np.ndarray, positive: np.ndarray) -> list[Layer]:
    return [
        Rings(positive[None], 14, 0.3, colour=POSITIVE, width=2),
        Rings(anchor[None], 14, 0.3, colour=ANCHOR, width=2),
    ]


def _piled(u: np.ndarray, classes: np.ndarray) -> Dots:
    """Each at its true angle, and further out if others are there already.

    Tall piles are scaled to fit, and each place in them then shows one of its dots.
    """
    pile = (np.arctan2(u[:, 1], u[:, 0]) * _PILES / (2 * np.pi)).round() % _PILES
    rows = np.lexsort([np.random.default_rng(0).random(len(u)), pile])
    rank = np.arange(len(u)) - np.searchsorted(pile[rows], pile[rows])
    level = rank * _LEVELS // max(_LEVELS, rank.max() + 1)
    first = np.unique(pile[rows] * _LEVELS + level, return_index=True)[1]
    radius = 1 + _RISE * level[first, None]
    return Dots(u[rows[first]] * radius, classes[rows[first]], size=0.8)


def _circle(now: Standing, u: np.ndarray, classes: np.ndarray) -> Plot:
    c = now.contest
    layers = (
        Curves((CIRCLE,), colour="faint"),
        Curves(tuple(_pairs(c.u)), colour=POSITIVE, opacity=0.45),
        _piled(u, classes),
        Arrow((0, 0), 0.97 * c.u[c.positive], colour=POSITIVE, width=2),
        Arrow((0, 0), 0.97 * c.u[c.anchor], colour=ANCHOR, width=2),
    )
    reach = -1 - _LEVELS * _RISE, 1 + _LEVELS * _RISE
    return Plot(
        "Embeddings", "piled where they meet", layers, reach, reach, {}, {}, True
    )


def _sphere(now: Standing, u: np.ndarray, classes: np.ndarray) -> Solid:
    c, (cos, sin) = now.contest, CIRCLE.T
    parallels = [
        np.column_stack([CIRCLE * np.cos(a), 0 * cos + np.sin(a)])
        for a in np.radians([-60, -30, 0, 30, 60])
    ]
    meridians = [
        np.column_stack([np.outer(cos, (np.cos(a), np.sin(a))), sin])
        for a in np.radians([0, 45, 90, 135])
    ]
    layers = (
        Curves((*parallels, *meridians), colour="faint", opacity=0.4),
        Dots(u, classes, size=dot_size(len(u))),
        Curves((np.outer((0, 1), c.u[c.positive]),), colour=POSITIVE, width=2),
        Curves((np.outer((0, 1), c.u[c.anchor]),), colour=ANCHOR, width=2),
        *_marks(c.u[c.anchor], c.u[c.positive]),
    )
    return Solid("Embeddings", layers, np.outer((-1, 1), np.ones(3)), None)


def _map(now: Standing, u: np.ndarray, classes: np.ndarray) -> Plot:
    """Lambert's equal-area disc, centred on the north pole."""

    def flat(v: np.ndarray) -> np.ndarray:
        return v[..., :2] / np.sqrt(np.maximum(2 + 2 * v[..., 2:], 1e-30))

    c = now.contest
    layers = (
        Curves((CIRCLE, CIRCLE * 0.5**0.5), colour="faint"),
        Dots(flat(u), classes, size=dot_size(len(u))),
        *_marks(flat(c.u[c.anchor]), flat(c.u[c.positive])),
    )
    subtitle = "the rim is the south pole"
    return Plot("Embeddings", subtitle, layers, (-1, 1), (-1, 1), {}, {}, True)


def _shadow(now: Standing, u: np.ndarray, classes: np.ndarray) -> Plot:
    c, middle = now.contest, u.mean(axis=0)
    axes = np.linalg.eigh((u - middle).T @ (u - middle))[1][:, :-3:-1]
    axes *= np.where(axes.sum(axis=0) < 0, -1, 1)  # or it would flip between frames
    layers = (
        Curves((CIRCLE,), colour="faint"),
        Dots(u @ axes, classes, size=0.55),
        *_marks(c.u[c.anchor] @ axes, c.u[c.positive] @ axes),
    )
    subtitle = f"the 2 widest of {u.shape[1]} directions"
    return Plot("Embeddings", subtitle, layers, (-1, 1), (-1, 1), {}, {}, True)
