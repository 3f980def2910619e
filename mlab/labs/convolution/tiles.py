"""A matrix on the canvas: its place, its colours and its numbers."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mlab.core.figure import Boxes, Heat, Knobs, Layer, Note, Scale, Segments
from mlab.core.view import Limits, View
from mlab.core.words import num
from mlab.labs.convolution.sizes import Cell

Room = tuple[float, float, float, float]  # left, top, width, height; y points up
_LETTER, _LINE, _BACKED_LINE = 7, 13, 19  # pixels that a number needs
_MOST_NUMBERS = 900


@dataclass(frozen=True)
class Sight:
    """What is on screen, and at least how many pixels a unit has there."""

    zoom: float
    corners: np.ndarray | None = None


@dataclass(frozen=True)
class Tile:
    left: float
    top: float
    width: float  # of one cell
    height: float
    rows: int
    columns: int

    @classmethod
    def within(cls, room: Room, rows: int, columns: int, most: float = 56) -> Self:
        """Square cells, centred."""
        left, top, width, height = room
        side = min(width / columns, height / rows, most)
        left, top = (
            left + (width - side * columns) / 2,
            top - (height - side * rows) / 2,
        )
        return cls(left, top, side, side, rows, columns)

    def scaled(self, by: float) -> Self:
        lengths = ("left", "top", "width", "height")
        return replace(self, **{name: getattr(self, name) * by for name in lengths})

    def at(self, row: Any, column: Any) -> np.ndarray:
        """The top left corner of a cell, or of many."""
        x, y = self.left + self.width * column, self.top - self.height * row
        return np.stack(np.broadcast_arrays(x, y), axis=-1)

    def box(self, rows: slice, columns: slice) -> np.ndarray:
        return self.at(*np.array([(x.start, x.stop) for x in (rows, columns)]))

    def cell(self, row: int, column: int) -> np.ndarray:
        return self.box(slice(row, row + 1), slice(column, column + 1))

    def part(self, row: int, column: int, rows: int, columns: int) -> Self:
        left, top = self.at(row, column)
        return replace(self, left=left, top=top, rows=rows, columns=columns)

    @property
    def corners(self) -> np.ndarray:
        return self.box(slice(0, self.rows), slice(0, self.columns))

    @property
    def centres(self) -> np.ndarray:
        return self.at(*np.indices((self.rows, self.columns)).reshape(2, -1) + 0.5)

    def under(self, place: np.ndarray) -> tuple[float, float]:
        """The row and column at a place, with their fractions."""
        return (self.top - place[1]) / self.height, (place[0] - self.left) / self.width

    def above(self, text: str, colour: str = "muted", heading: bool = False) -> Note:
        return Note(self.at(0, self.columns / 2), text, colour, 11, heading, False)

    def below(self, text: str, colour: str = "muted", heading: bool = False) -> Note:
        place = self.at(self.rows, self.columns / 2)
        return Note(place, text, colour, -12, heading, False)

    def frame(self, colour: str = "faint", width: float = 1) -> Boxes:
        return Boxes(self.corners[None], 0, colour=colour, width=width)

    def roomy(self, sight: Sight) -> bool:
        return min(self.height, self.width) * sight.zoom >= _LINE

    def heat(
        self, values: np.ndarray, span: Limits, scale: Scale, sight: Sight
    ) -> Heat:
        pixels = self.width * sight.zoom
        skip = max(1, int(0.5 / pixels))  # finer than any screen shows
        values = values[::skip, ::skip]
        if min(values.shape) == 1:  # a grid needs two samples each way
            values = values.repeat(2, axis=0).repeat(2, axis=1)
        (left, top), (right, bottom) = self.corners
        rows, columns = values.shape
        dx, dy = (right - left) / columns / 2, (top - bottom) / rows / 2
        view = View((left + dx, right - dx), (bottom + dy, top - dy), columns, rows)
        return Heat.of(values[::-1], span, view, scale, cells=pixels >= 1.5)

    def rules(self, sight: Sight) -> list[Layer]:
        """The lines between cells that are large enough to count."""
        if not self.roomy(sight):
            return []
        rows, columns = (np.arange(1, n)[:, None] for n in (self.rows, self.columns))
        flat = self.at(rows, np.array([0, self.columns]))
        upright = self.at(np.array([0, self.rows]), columns)
        return [Segments(np.vstack([flat, upright]), colour="faint", opacity=0.45)]

    def numbers(
        self,
        values: np.ndarray,
        sight: Sight,
        colour: str = "ink",
        backed: bool = False,
    ) -> list[Layer]:
        """Those in sight, if all of them fit their cells. NaN is left out."""
        if not self.roomy(sight):
            return []
        places, flat = self.centres, values.ravel()
        seen = ~np.isnan(flat)
        if sight.corners is not None:
            low, high = sight.corners
            seen &= ((low < places) & (places < high)).all(axis=1)
        if seen.sum() > _MOST_NUMBERS:
            return []
        texts = _fitting(flat[seen].tolist(), self.width * sight.zoom)
        if not texts or (backed and self.height * sight.zoom < _BACKED_LINE):
            return []
        return [
            Note(place, text, colour, 0, backed=backed)
            for place, text in zip(places[seen].tolist(), texts, strict=True)
        ]

    def knobs(
        self,
        values: np.ndarray,
        name: str,
        sets: Callable[[Cell, float], Any],
        step: float,
    ) -> Knobs:
        rows, columns = np.indices((self.rows, self.columns)).reshape(2, -1)
        cells = list(zip(rows.tolist(), columns.tolist(), strict=True))
        return Knobs(
            self.at(rows + 0.5, columns + 0.5),
            values[rows, columns],
            [f"{name} {cell}" for cell in cells],
            lambda index, value: sets(cells[index], value),
            step,
            boxed=False,
            cell=(self.width, self.height),
        )


def short(value: float, decimals: int = 2) -> str:
    return num(round(value, decimals) if abs(value) < 10 else value, decimals + 1)


def _fitting(values: list[float], room: float) -> list[str]:
    """The fullest spelling in which all of them fit, if any."""
    full = [short(value) for value in values]
    spellings = [full, [re.sub(r"\b0\.", ".", text) for text in full]]
    if max(map(abs, values), default=0) >= 1:
        spellings.append([short(value, 1) for value in values])
    for texts in spellings:
        if all(_LETTER * len(text) - 4 * ("." in text) + 2 <= room for text in texts):
            return texts
    return []


def signed(values: np.ndarray, pale: float = 2.0) -> Limits:
    """A span round 0, wide enough that numbers stay readable on the colours."""
    reach = pale * float(abs(values).max()) or 1.0
    return -reach, reach


def gallery(
    room: Room, rows: int, columns: int, count: int, most: float = 56
) -> list[Tile]:
    """`count` equal tiles, in whichever arrangement makes them largest."""
    left, top, width, height = room
    gap = 6 if count <= 16 else 3

    def side(across: int) -> float:
        down = math.ceil(count / across)
        wide, high = (width + gap) / across - gap, (height + gap) / down - gap
        return min(wide / columns, high / rows, most)

    across = max(range(1, count + 1), key=side)
    cell = side(across)
    dx, dy = cell * columns + gap, cell * rows + gap
    left += (width + gap - dx * across) / 2
    top -= (height + gap - dy * math.ceil(count / across)) / 2
    return [
        Tile(left + k % across * dx, top - k // across * dy, cell, cell, rows, columns)
        for k in range(count)
    ]


def heading(tiles: list[Tile], text: str) -> Note:
    """Over a whole gallery."""
    right = max(tile.left + tile.columns * tile.width for tile in tiles)
    return Note(
        ((tiles[0].left + right) / 2, tiles[0].top), text, rise=13, heading=True
    )
