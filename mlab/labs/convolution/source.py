"""The input on the canvas: its pixels, its padding, and what no window reads."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlab.core.figure import Boxes, Knobs, Layer, Pad, Photo, Picture
from mlab.core.points import Points
from mlab.labs.convolution.inputs import image_of
from mlab.labs.convolution.layout import input_tile
from mlab.labs.convolution.params import LARGEST, Params, is_drawing, is_numbers
from mlab.labs.convolution.sizes import Cell
from mlab.labs.convolution.stack import Pair, axes_of, by
from mlab.labs.convolution.tiles import Sight, Tile, heading, signed

_MOST_TYPED = 1_024  # pixels. Each edit of one logs them all


def changed(values: np.ndarray, where: tuple[Any, ...], value: float) -> np.ndarray:
    copy = values.copy()
    copy[where] = np.clip(value, -LARGEST, LARGEST)
    return copy


def input_layers(
    data: Points,
    p: Params,
    image: np.ndarray,
    axes: Pair,
    padded: Tile,
    sight: Sight,
    channel: int = 0,
) -> list[Layer]:
    (down, across), plane = axes, image[..., channel]
    tile = padded.part(down.padding, across.padding, *plane.shape)
    layers: list[Layer] = [heading([padded], f"Input  {by(*image.shape)}")]
    if down.padding or across.padding:
        layers += _padding(padded, axes, sight)
    if is_numbers(data, p):
        layers += [tile.heat(plane, signed(image), "signed", sight)]
        layers += tile.numbers(plane, sight)
        if tile.roomy(sight) and plane.size <= _MOST_TYPED:
            layers.append(_knobs(image, channel, tile))
    else:
        colours = np.zeros((*plane.shape, 3), np.uint8)
        colours[..., : image.shape[2] if image.shape[2] > 1 else 3] = 255 * image + 0.5
        layers.append(Photo(colours, tile.corners))
        if tile.width * sight.zoom > 36:
            layers += tile.numbers(plane, sight, backed=True)
    layers += [*padded.rules(sight), tile.frame()]
    if is_drawing(data) and p.pixels is None:
        layers.append(Pad(tile.corners.mean(axis=0) - 0.5))
    return layers


def _padding(padded: Tile, axes: Pair, sight: Sight) -> list[Layer]:
    rows, columns = (slice(a.padding, a.padding + a.length) for a in axes)
    whole = slice(0, padded.columns)
    strips = [
        padded.box(slice(0, rows.start), whole),
        padded.box(slice(rows.stop, padded.rows), whole),
        padded.box(rows, slice(0, columns.start)),
        padded.box(rows, slice(columns.stop, padded.columns)),
    ]
    zeros = np.zeros((padded.rows, padded.columns))
    zeros[rows, columns] = np.nan
    return [
        Boxes(np.array(strips), 0.3, colour="faint", width=0, label="Padding"),
        *padded.numbers(zeros, sight, "muted"),
    ]


def _knobs(image: np.ndarray, channel: int, tile: Tile) -> Knobs:
    def sets(cell: Cell, value: float) -> Mapping[str, Any]:
        return {"pixels": changed(image, (*cell, channel), value)}

    return tile.knobs(image[..., channel], "Pixel", sets, 0.1)


def unread_layers(axes: Pair, padded: Tile, label: str = "Never read") -> list[Layer]:
    down, across = axes
    tile = padded.part(down.padding, across.padding, down.length, across.length)
    rows, columns = slice(0, tile.rows), slice(0, tile.columns)
    strips = [tile.box(run, columns) for run in _runs(down.unread)]
    strips += [tile.box(rows, run) for run in _runs(across.unread)]
    if not strips:
        return []
    return [Boxes(np.array(strips), 0.3, colour="bad", width=0, label=label)]


def _runs(indices: np.ndarray) -> list[slice]:
    parts = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
    return [slice(part[0], part[-1] + 1) for part in parts if len(part)]


def waiting(data: Points, p: Params) -> Picture:
    """The input, under a window that may overhang it."""
    image = image_of(data, p)
    down, across = axes = axes_of(image, p)
    padded, unit = input_tile(data, axes)
    layers = input_layers(data, p, image, axes, padded, Sight(1 / unit))
    box = padded.box(down.span(0), across.span(0))
    layers.append(Boxes(box[None], 0.08, colour="bad", width=2, label="The window"))
    return Picture(tuple(layers), None, axes=False)
