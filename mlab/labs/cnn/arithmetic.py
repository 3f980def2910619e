"""Beside the canvas: the sum that makes one cell."""

from typing import Any

import numpy as np

from mlab.core.figure import Boxes, Layer, Note, Plot, Zone
from mlab.core.words import count
from mlab.labs.cnn.algorithm import Now
from mlab.labs.cnn.stages import Cell
from mlab.labs.cnn.tiles import Tiles, box

_WIDTH, _HEIGHT = 200, 300
_MIDDLE = _WIDTH / 2


def short(value: float, places: int = 2) -> str:
    """Few enough digits for a cell of a small table."""
    size = abs(value)
    places -= (size >= 9.995) + (size >= 99.95)
    text = (
        f"{size:.{max(places, 0)}f}" if size < 1e4 else f"{size:.0e}".replace("+", "")
    )
    return f"−{text}" if value < 0 < float(text) else text


def arithmetic(m: Now, cell: Cell) -> Plot:
    title, subtitle = f"Map {cell.map}", f"row {cell.row}, column {cell.column}"
    if cell.stage.kind == "Scores":
        title, subtitle = f"Score of {m.data.classes[cell.map]}", ""
    layers = _largest(cell) if cell.stage.kind == "Pooling" else _weighted_sum(cell)
    limits = (0, _WIDTH), (0, _HEIGHT)
    return Plot(title, subtitle, tuple(layers), *limits, {}, {}, True, share=0.3)


def _line(height: float, text: str, across: float = _MIDDLE, **style: Any) -> Note:
    style = {"colour": "ink" if style else "muted", "backed": False} | style
    return Note((across, height), text, rise=0, **style)


def _table(place: np.ndarray, values: np.ndarray, tips: list[str]) -> list[Layer]:
    """Numbers on a tint of their sign, pale enough to read through."""
    side, reach = len(values), float(np.abs(values).max()) or 1.0
    size = (place[1] - place[0]) / side
    layers: list[Layer] = []
    for ((row, column), value), tip in zip(np.ndenumerate(values), tips, strict=True):
        corner = place[0] + size * (column, side - 1 - row)
        corners, colour = (
            np.array([corner, corner + size]),
            "primal" if value > 0 else "dual",
        )
        text = short(float(value), 2 if side <= 5 else 1) if value else "0"
        layers += [
            Boxes(corners[None], 0.5 * abs(value) / reach, colour=colour, width=0),
            Note(corner + size / 2, text, "ink" if value else "faint", 0, backed=False),
            Zone(corners, lambda stroke: {}, tip),
        ]
    return [*layers, Boxes(place[None], 0, colour="line")]


def _weighted_sum(cell: Cell) -> list[Layer]:
    windows, weights, products = cell.windows, cell.weights, cell.products
    maps, scores = len(windows), cell.stage.kind == "Scores"
    left, right = (Tiles.within(box(x, 194, x + 90, 284), maps) for x in (0, 110))
    top = float(cell.stage.source.max()) if cell.layer else 1.0
    tips = [
        f"{short(a)} × {short(b)}" if maps == 1 else f"The sum of {maps} products"
        for a, b in zip(windows[0].flat, weights[0].flat, strict=True)
    ]
    total = float(products.sum())
    sign = "−" if cell.bias < 0 else "+"
    read = count(maps, "map" if scores else "window") if maps > 1 else "Window"
    return [
        *left.painted(windows, (0, top or 1.0), "ink"),
        *right.signed(weights),
        _line(293, read, 45),
        _line(293, "Weights" if scores else "Filter", 155),
        _line(239, "×", heading=True),
        _line(178, "Products" + f", added over {maps} maps" * (maps > 1)),
        *_table(box(0, 54, _WIDTH, 168), products.sum(axis=0), tips),
        _line(
            38, f"sum {short(total)} {sign} bias {short(abs(cell.bias))}", colour="ink"
        ),
        _line(
            16,
            f"score = {short(cell.by_hand())}"
            if scores
            else f"ReLU({short(total + cell.bias)}) = {short(cell.by_hand())}",
            heading=True,
        ),
    ]


def _largest(cell: Cell) -> list[Layer]:
    (window,) = cell.windows
    return [
        _line(264, "The 2 × 2 window"),
        *_table(box(30, 110, 170, 250), window, [""] * 4),
        _line(86, f"max = {short(cell.by_hand())}", heading=True),
        _line(62, "Pooling has no weights"),
    ]
