"""Pictures of attention and of chances, which the language labs draw alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mlab.core.figure import Boxes, Heat, Layer, Note, Plot, Segments, Zone
from mlab.core.view import View
from mlab.core.words import percent

QUERY, KEY, VALUE = "class1", "class0", "class2"  # their colours
Pick = Callable[[int], Mapping[str, Any]]


def attention_matrix(
    title: str,
    subtitle: str,
    weights: np.ndarray,  # (m, n): each row is a query's
    queries: Sequence[str],
    keys: Sequence[str],
    chosen: int | None = None,
    pick: Pick | None = None,  # the parameters for a click on a row
    crowd: tuple[int, int] = (24, 22),  # rows and columns from which labels thin out
) -> Plot:
    """It needs the height of the canvas, so it goes beside that."""
    m, n = weights.shape
    words = max(map(len, [*queries, *keys])) > 1  # single letters stand upright
    left, top = (0.26 * n, 0.24 * m) if words else (0.1 * n, 0.08 * m)  # their room
    fine = weights[::-1].repeat(2, axis=0).repeat(2, axis=1)
    view = View((0.25, n - 0.25), (0.25, m - 0.25), 2 * n, 2 * m)
    layers: list[Layer] = [
        Heat.of(fine, (-1, 1), view, "signed", cells=True),
        Boxes(np.array([[(0, 0), (n, m)]]), 0, colour="line"),
    ]
    for i in range(0, m, 1 + m // crowd[0]):
        colour, place = "ink" if i == chosen else "muted", (0, m - i - 0.5)
        layers.append(Note(place, queries[i], colour, 0, False, False, 1, room=left))
    for j in range(0, n, 1 + n // crowd[1]):
        note = Note((j + 0.5, m), keys[j], "muted", 0, False, False, 0, True, top)
        layers.append(
            note if words else Note(note.place, keys[j], "muted", 10, False, False)
        )
    if chosen is not None:
        row = np.array([[(0, m - chosen - 1), (n, m - chosen)]])
        layers.append(Boxes(row, 0, colour="ink", width=1.5))
    if pick:
        layers.append(
            Zone(
                np.array([(-left, 0), (n, m)]),
                lambda at: pick(int(np.clip(m - at[-1, 1], 0, m - 1))),
                "Click a row to follow that token.",
            )
        )
    return Plot(title, subtitle, tuple(layers), (-left, n), (0, m + top), {}, {})


def chance_bars(
    labels: Sequence[str],
    chances: np.ndarray,
    corners: np.ndarray,  # (2, 2): lower left and upper right
    colour: str = "accent",
    before: np.ndarray | None = None,  # other chances of the same tokens, as ticks
    whole: float | None = None,  # the chance that fills the width; None: the largest
) -> list[Layer]:
    """A row for each token, from the top down: its label, its bar and its chance."""
    (x0, y0), (x1, y1) = corners
    start, length = x0 + 0.3 * (x1 - x0), 0.52 * (x1 - x0)
    pitch = (y1 - y0) / max(len(labels), 1)
    middles = y1 - pitch * (np.arange(len(labels)) + 0.5)
    furthest = chances if before is None else np.maximum(chances, before)
    scale = length / (whole or furthest.max(initial=0) or 1)

    def spans(lefts: Any, rights: np.ndarray, half: float) -> np.ndarray:
        ends = np.broadcast_arrays(lefts, middles - half, rights, middles + half)
        return np.stack(ends, axis=1).reshape(-1, 2, 2)

    bars = spans(start, start + scale * chances, 0.34 * pitch)
    layers: list[Layer] = [Boxes(bars, 0.85, colour=colour, width=0)]
    if before is not None:
        ticks = spans(at := start + scale * before, at, 0.44 * pitch)
        layers.append(Segments(ticks, width=1.5))
    for label, chance, far, y in zip(labels, chances, furthest, middles, strict=True):
        name = Note((start, y), label, "ink", 0, False, False, 1, room=start - x0)
        words = "<0.1%" if 0 < chance < 0.0005 else percent(float(chance))
        layers += [
            name,
            Note((start + scale * far, y), words, "muted", 0, False, False, 0),
        ]
    return layers


def likeliest(chances: np.ndarray, count: int) -> np.ndarray:
    """The tokens to show, the likeliest first."""
    top = np.argpartition(-chances, min(count, len(chances) - 1))[:count]
    return top[np.lexsort((top, -chances[top]))]
