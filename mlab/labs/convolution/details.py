"""Under the canvas: the size formula drawn, the channels, and the parameter count."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from mlab.core.figure import Boxes, Details, Formula, Layer, Note, Plot, Zone
from mlab.core.words import num
from mlab.labs.convolution.algorithm import Now
from mlab.labs.convolution.figure import WINDOW, channel_name, matrix
from mlab.labs.convolution.focus import Focus, focus
from mlab.labs.convolution.sizes import Axis
from mlab.labs.convolution.stack import Stack, by
from mlab.labs.convolution.tiles import Sight, Tile, gallery, signed

_WIDTH, _HEIGHT = 212, 80  # of a side plot's inside, in the smallest window
_SIGHT = Sight(1)
_MOST_DRAWN = 30  # pixels along an axis


def details(m: Now) -> Details:
    stack, f = m.state.stack, m.once(focus)
    down, across = stack.axes
    if f.window.shape[2] > 1:
        middle = _channels(m, f)
    elif len(stack.filters) > 1:
        middle = _filters(stack, f)
    else:
        middle = _axis("Rows", down, f.cell[0])
    plots = _axis("Columns", across, f.cell[1]), middle, _parameters(stack)
    return Details(plots, _formulas(stack))


def filled(axis: Axis) -> str:
    top = f"{axis.length} + 2·{axis.padding} − {axis.size}"
    return f"⌊({top}) / {axis.stride}⌋ + 1 = {axis.outputs}"


def _formulas(stack: Stack) -> tuple[Formula, ...]:
    (down, across), (filters, a, b, channels) = stack.axes, stack.filters.shape
    sizes = f"{filled(down)} down\n{filled(across)} across"
    if stack.pool:
        sizes += f"\nPooled by the same rule: {by(*stack.pooled_shape[:2])}"
    return (
        Formula(r"\lfloor (n + 2p - f) / s \rfloor + 1", sizes),
        Formula(
            r"(a \cdot b \cdot c_{in} + 1) \cdot c_{out}",
            f"({a}·{b}·{channels} + 1)·{filters} = {stack.parameters:,} parameters",
        ),
    )


def _diagram(title: str, subtitle: str, layers: list[Layer]) -> Plot:
    limits = (0, _WIDTH), (-_HEIGHT, 0)
    return Plot(title, subtitle, tuple(layers), *limits, {}, {}, True, share=1)


def _axis(title: str, axis: Axis, current: int) -> Plot:
    """The pixels in a line, and under them every window. A long one shows its end."""
    first = max(0, axis.padded - _MOST_DRAWN)
    pitch = min(_WIDTH / (axis.padded - first), 26)
    left = (_WIDTH - pitch * (axis.padded + first)) / 2
    line = Tile(left, -2, pitch, 14, 1, axis.padded)

    def cells(indices: Any, colour: str, fill: float) -> Boxes:
        boxes = [line.cell(0, i) + [(0.7, 0), (-0.7, 0)] for i in indices if i >= first]
        return Boxes(np.reshape(boxes, (-1, 2, 2)), fill, colour=colour, width=0)

    own = np.arange(axis.length) + axis.padding
    unread = axis.unread + axis.padding
    layers: list[Layer] = [
        cells(np.setdiff1d(range(axis.padded), own), "faint", 0.3),
        cells(np.setdiff1d(own, unread), "muted", 0.75),
        cells(unread, "bad", 0.75),
    ]
    levels = min(axis.size // axis.stride + 1, axis.outputs)
    lanes = Tile(left, -20, pitch, min(36 / levels, 11), levels, axis.padded)
    inset = np.array([(1, 0), (-1, 0.25 * lanes.height)])
    seen = [i for i in range(axis.outputs) if axis.span(i).start >= first]
    for indices, fill in ((seen, 0.35), ([current] * (current in seen), 1)):
        boxes = [
            lanes.box(slice(i % levels, i % levels + 1), axis.span(i)) + inset
            for i in indices
        ]
        layers.append(
            Boxes(np.reshape(boxes, (-1, 2, 2)), fill, colour=WINDOW, width=0)
        )
    layers.append(Note((_WIDTH / 2, -70), filled(axis), rise=0, backed=False))
    part = f"the last {_MOST_DRAWN}" if first else "and where a window fits"
    return _diagram(title, part, layers)


def _sets(name: str, value: int, path: np.ndarray) -> Mapping[str, Any]:
    return {name: value}


def _channels(m: Now, f: Focus) -> Plot:
    rows, columns, channels = f.products.shape
    layers: list[Layer] = []
    numbers = []
    for c in range(channels):
        left = _WIDTH * (c + 0.5) / channels
        tile = Tile(left - 33, -16, 66 / columns, 46 / rows, rows, columns)
        products = (
            f.products[..., c] if f.multiplied else np.full((rows, columns), np.nan)
        )
        name = channel_name(m, c)
        layers += [
            tile.heat(products, signed(f.products), "signed", _SIGHT),
            *tile.rules(_SIGHT),
            tile.frame(),
            Note((left, -6), name, "muted", 0, backed=False),
            Zone(tile.corners, partial(_sets, "shown_channel", c), f"Show {name}"),
        ]
        numbers.append(tile.numbers(products, _SIGHT))
        layers += [tile.frame(WINDOW, 2)] * (c == f.channel)
        if f.summed:
            total = num(round(float(products.sum()), 9))
            layers.append(Note((left, -73), total, rise=0, backed=False))
            layers += [Note((_WIDTH * c / channels, -73), "+", rise=0)] * (c > 0)
    if all(numbers):
        layers += [note for notes in numbers for note in notes]
    return _diagram("Channels", "products; click one", layers)


def _filters(stack: Stack, f: Focus) -> Plot:
    count, rows, columns, _ = stack.filters.shape
    tiles = gallery((0, -2, _WIDTH, _HEIGHT - 4), rows, columns, count, 20)
    layers: list[Layer] = []
    for k, (tile, weights) in enumerate(zip(tiles, stack.filters[..., 0], strict=True)):
        layers += matrix(tile, weights, signed(weights, 1.6), _SIGHT)
        layers.append(Zone(tile.corners, partial(_sets, "shown_filter", k)))
    layers.append(tiles[f.filter].frame("accent", 2))
    return _diagram("Filters", "click one to edit it", layers)


def _parameters(stack: Stack) -> Plot:
    counts = {
        "Convolution": stack.parameters,
        "Unshared": stack.parameters * stack.cells,
        "Dense layer": stack.dense_parameters,
    }
    layers: list[Layer] = []
    longest = np.log10(max(counts.values()))
    for row, (name, number) in enumerate(counts.items()):
        y, colour = -27 * row, "muted" if row else "accent"
        bar = np.array([[(0, y - 17), (_WIDTH * np.log10(number) / longest, y - 24)]])
        layers += [
            Boxes(bar, 0.45 if row else 1, colour=colour, width=0),
            Note(
                (_WIDTH / 2, y - 8),
                f"{name}: {number:,}",
                "muted" if row else "ink",
                0,
                backed=False,
            ),
        ]
    return _diagram("Parameters", "log scale", layers)
