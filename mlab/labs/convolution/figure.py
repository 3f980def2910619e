"""The canvas: the input, one window's arithmetic, and the maps."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from mlab.core.figure import Boxes, Layer, Picture, Scale, Segments, Zone
from mlab.core.view import Limits, View
from mlab.core.words import num
from mlab.labs.convolution.algorithm import Now, computed, finished
from mlab.labs.convolution.filters import bank
from mlab.labs.convolution.focus import Focus, focus
from mlab.labs.convolution.layout import Layout, layout, sight_of
from mlab.labs.convolution.params import COLOURS, FILTERS, is_numbers
from mlab.labs.convolution.sizes import Cell
from mlab.labs.convolution.source import changed, input_layers, unread_layers
from mlab.labs.convolution.stack import Stack, by
from mlab.labs.convolution.tiles import Sight, Tile, heading, signed

WINDOW, POOL = "class1", "accent"


def picture(m: Now, view: View) -> Picture:
    stack, f, sight = m.state.stack, m.once(focus), sight_of(view)
    plan = layout(m.data, stack)
    (down, across), padded = stack.axes, plan.padded

    def centred(path: np.ndarray) -> Mapping[str, Any]:
        cell = [
            round((at - axis.size / 2) / axis.stride)
            for at, axis in zip(padded.under(path[-1]), stack.axes, strict=True)
        ]
        return _choice(m, f.filter, cell)

    window = padded.box(down.span(f.cell[0]), across.span(f.cell[1]))
    layers: list[Layer] = [
        Zone(padded.corners, centred),
        *input_layers(
            m.data, m.params, stack.image, stack.axes, padded, sight, f.channel
        ),
        *unread_layers(stack.axes, padded),
        *_arithmetic(m, f, plan, sight),
        *_maps(m, f, plan, sight),
        *_marked(window, sight, WINDOW, "Window"),
        _rays(window, plan.sums[0].corners),
    ]
    if is_numbers(m.data, m.params) and stack.image.shape[2] > 1:
        layers.append(padded.below(f"Showing {channel_name(m, f.channel)}"))
    return Picture(tuple(layers), None, axes=False)


def channel_name(m: Now, channel: int) -> str:
    return f"channel {channel}" if is_numbers(m.data, m.params) else COLOURS[channel]


def _choice(m: Now, filter: int, cell: list[int]) -> Mapping[str, Any]:
    inside = np.clip(cell, 0, np.array(m.state.stack.shape[:2]) - 1)
    return {"cell": inside.tolist(), "cell_step": m.iteration, "shown_filter": filter}


def _marked(box: np.ndarray, sight: Sight, colour: str, label: str = "") -> list[Layer]:
    """A frame, never too small to find."""
    centre = box.mean(axis=0)
    half = np.maximum(abs(box[1] - centre), 3 / sight.zoom)
    corners = np.array([[centre - half, centre + half]])
    return [Boxes(corners, 0, colour=colour, width=2.4, label=label)]


def _rays(left: np.ndarray, right: np.ndarray) -> Segments:
    """From the right side of one box to the left side of another."""
    ends = [[(left[1, 0], left[n, 1]), (right[0, 0], right[n, 1])] for n in (0, 1)]
    return Segments(np.array(ends), colour=WINDOW, opacity=0.6)


def matrix(
    tile: Tile, values: np.ndarray, span: Limits, sight: Sight, scale: Scale = "signed"
) -> list[Layer]:
    return [
        tile.heat(values, span, scale, sight),
        *tile.rules(sight),
        tile.frame(),
        *tile.numbers(values, sight, backed=scale == "ink"),
    ]


def _filter_name(m: Now, k: int) -> str:
    stack, p = m.state.stack, m.params
    if p.weights is not None:
        usual = replace(p, weights=None, size=p.sizes[0], size_across=p.sizes[1])
        if (
            bank(usual, stack.image.shape[2], m.state.key)[k] != stack.filters[k]
        ).any():
            return "your filter"
    return FILTERS[p.names[k]].lower().replace("gauss", "Gauss")


def _arithmetic(m: Now, f: Focus, plan: Layout, sight: Sight) -> list[Layer]:
    stack, (window, weights, products) = m.state.stack, plan.sums
    own, deep = stack.filters[f.filter], f.window.shape[2] > 1
    pixels = f.window[..., f.channel]
    if is_numbers(m.data, m.params):
        layers = matrix(window, pixels, signed(stack.image), sight)
    else:
        layers = matrix(window, pixels, (0, 1), sight, "ink")
    known = (
        f.products[..., f.channel] if f.multiplied else np.full(pixels.shape, np.nan)
    )

    def sets(cell: Cell, value: float) -> Mapping[str, Any]:
        where = f.filter, *cell, f.channel
        kept = max(f.filter + 1, 0 if (typed := m.params.typed) is None else len(typed))
        return {"weights": changed(stack.filters[:kept], where, value)}

    values = own[..., f.channel]
    layers += [
        *matrix(weights, values, signed(own), sight),
        *matrix(products, known, signed(f.products), sight),
        window.frame(WINDOW, 2),
        weights.frame("accent", 2),
        weights.knobs(values, "Weight", sets, 0.05),
        window.above("window" + f", {channel_name(m, f.channel)}" * deep),
        weights.above(f"× {_filter_name(m, f.filter)}", "accent"),
        products.above("= products"),
    ]
    if f.summed:
        said = ("all channels" if deep else "sum") + " + bias" * bool(
            stack.bias[f.filter]
        )
        layers.append(products.below(f"{said} = {num(f.total)}", "ink", True))
    return layers


@lru_cache(1)
def _foreseen(stack: Stack) -> np.ndarray:
    return finished(stack).output


def _colouring(m: Now, k: int, numbered: bool) -> tuple[Limits, Scale]:
    """A map's own scale, which holds still while it fills."""
    s, stack = m.state, m.state.stack
    gain, plain = float(stack.filters[k].sum()), is_numbers(m.data, m.params)
    if not (plain or stack.bias[k]) and gain > 0.9 and m.params.names[k] != "random":
        return (0, gain), "ink"  # it keeps the brightness, so it is still a picture
    whole = (s.output if s.done >= stack.cells else _foreseen(stack))[..., k]
    if plain or numbered:
        return signed(whole), "signed"
    skip = 1 + int((whole.size / 2_000) ** 0.5)
    sample = np.sort(abs(whole[::skip, ::skip]), axis=None)
    reach = sample[int(0.99 * sample.size)]  # or the strongest edges would dim the rest
    return signed(reach if reach > 1e-9 else whole.round(9), 1), "signed"


def _legend(values: np.ndarray, span: Limits, several: bool) -> str:
    if np.isnan(values).all():
        return ""
    ends = np.round([np.nanmin(values), np.nanmax(values)], 9)
    low, high = (num(end, 2) for end in ends.clip(*span))
    beyond = ends[0] < span[0] - 1e-6 or ends[1] > span[1] + 1e-6
    return (
        f"{'Framed map' if several else 'Map'}: {low} to {high}"
        + " and beyond" * int(beyond)
    )


def _maps(m: Now, f: Focus, plan: Layout, sight: Sight) -> list[Layer]:
    s, stack, shown = m.state, m.state.stack, plan.maps[f.filter]
    known, pooled = computed(s)

    def drawn(tile: Tile, values: np.ndarray, k: int, stride: int) -> list[Layer]:
        def pick(path: np.ndarray) -> Mapping[str, Any]:
            return _choice(m, k, [int(at) * stride for at in tile.under(path[-1])])

        span, scale = colourings[k]
        heat, *rest = matrix(tile, values, span, sight, scale)
        if tile is shown:
            heat = replace(heat, label=_legend(values, span, len(plan.maps) > 1))
        return [heat, *rest, Zone(tile.corners, pick)]

    colourings = [_colouring(m, k, shown.roomy(sight)) for k in range(len(plan.maps))]
    layers: list[Layer] = []
    for k, tile in enumerate(plan.maps):
        values = np.where(known, s.output[..., k], np.nan)
        if tile is shown and f.summed:
            values[f.cell] = f.value
        layers += drawn(tile, values, k, 1)
        if stack.pool:
            values = np.where(pooled, s.pooled[..., k], np.nan)
            layers += drawn(plan.pooled[k], values, k, stack.pool[0].stride)
    title = "After ReLU" if stack.relu else "Output"
    layers.append(heading(plan.maps, f"{title}  {by(*stack.shape)}"))
    if len(plan.maps) > 1:
        layers.append(shown.frame("accent", 2))
    cell = shown.cell(*f.cell)
    layers += [*_pooling(m, f, plan, sight), *_marked(cell, sight, WINDOW)]
    if f.summed:
        layers.append(_rays(plan.sums[2].corners, cell))
    return layers


def _pooling(m: Now, f: Focus, plan: Layout, sight: Sight) -> list[Layer]:
    stack, shown = m.state.stack, plan.maps[f.filter]
    if not stack.pool:
        return []
    title = heading(plan.pooled, f"Pooled  {by(*stack.pooled_shape)}")
    layers: list[Layer] = [title, *unread_layers(stack.pool, shown, "Never pooled")]
    if f.pooled_cell:
        (down, across), (i, j) = stack.pool, f.pooled_cell
        box = shown.box(down.span(i), across.span(j))
        layers += _marked(box, sight, POOL, "Pooling window")
        layers += _marked(plan.pooled[f.filter].cell(i, j), sight, POOL)
    return layers
