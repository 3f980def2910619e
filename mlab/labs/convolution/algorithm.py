"""A window slides over the input, and then a pooling window over the maps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mlab.core.device import Device
from mlab.core.lab import Ending, LastPhase, Moment, Phase
from mlab.core.points import Points
from mlab.labs.convolution.inputs import image_of
from mlab.labs.convolution.params import Params
from mlab.labs.convolution.stack import Pair, Stack


@dataclass
class State:
    stack: Stack
    key: int  # the seed of random filters
    output: np.ndarray  # (rows, columns, filters)
    pooled: np.ndarray
    done: int = 0  # cells so far, in reading order: the output's, then the pooled


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    """One cell of every map. If the maps are large, one row."""
    if s.stack.by_rows:
        next_row(s)
        yield LastPhase("row")
    elif s.done < s.stack.cells:
        yield from convolve_cell(s, s.stack)
    else:
        yield from pool_cell(s, s.stack)


def convolve_cell(s: State, stack: Stack) -> Iterator[Phase]:
    down, across = stack.axes
    i, j = divmod(s.done, across.outputs)
    window = stack.padded[down.span(i), across.span(j)]  # (a, b, channels)
    yield Phase("window")
    products = stack.filters * window  # (filters, a, b, channels); nothing is flipped
    yield Phase("products")
    sums = products.sum(axis=(1, 2, 3)) + stack.bias  # (filters,)
    s.output[i, j] = activate(sums, stack)
    s.done += 1
    yield LastPhase("sum")


def pool_cell(s: State, stack: Stack) -> Iterator[Phase]:
    assert stack.pool
    down, across = stack.pool
    i, j = divmod(s.done - stack.cells, across.outputs)
    window = s.output[down.span(i), across.span(j)]  # (size, size, filters)
    yield Phase("window")
    s.pooled[i, j] = pool(window, stack)
    s.done += 1
    yield LastPhase("pool")


def activate(sums: np.ndarray, stack: Stack) -> np.ndarray:
    return np.maximum(sums, 0) if stack.relu else sums


def pool(windows: np.ndarray, stack: Stack) -> np.ndarray:
    """Each map is pooled by itself."""
    reduce = np.max if stack.pooling == "max" else np.mean
    return reduce(windows, axis=(-3, -2))


def windows_of(x: np.ndarray, axes: Pair) -> np.ndarray:
    """(rows, columns, a, b, channels): every window, without copying."""
    down, across = axes
    every = sliding_window_view(x, (down.size, across.size), axis=(0, 1))
    return every[:: down.stride, :: across.stride].transpose(0, 1, 3, 4, 2)


def convolve_row(windows: np.ndarray, stack: Stack) -> np.ndarray:
    """With each window and each filter flattened, the sums are a matrix product."""
    flat = stack.filters.reshape(len(stack.filters), -1)
    return activate(windows.reshape(len(windows), -1) @ flat.T + stack.bias, stack)


def next_row(s: State) -> None:
    stack = s.stack
    if s.done < stack.cells:
        i = s.done // stack.shape[1]
        s.output[i] = convolve_row(windows_of(stack.padded, stack.axes)[i], stack)
        s.done += stack.shape[1]
    elif stack.pool:
        i = (s.done - stack.cells) // stack.pooled_shape[1]
        s.pooled[i] = pool(windows_of(s.output, stack.pool)[i], stack)
        s.done += stack.pooled_shape[1]


def finished(stack: Stack, key: int = 0) -> State:
    """Every cell at once."""
    s = _blank(stack, key)
    for i, row in enumerate(windows_of(stack.padded, stack.axes)):
        s.output[i] = convolve_row(row, stack)
    if stack.pool:
        s.pooled[:] = pool(windows_of(s.output, stack.pool), stack)
    s.done = stack.all_cells
    return s


def _blank(stack: Stack, key: int) -> State:
    return State(stack, key, np.zeros(stack.shape), np.zeros(stack.pooled_shape))


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    key = int(rng.integers(2**32))
    return _blank(Stack.of(image_of(data, p), p, key), key)


def resume(old: State, data: Points, p: Params) -> State:
    """The window stays where it is, and what lies behind it is computed afresh."""
    stack = Stack.of(image_of(data, p), p, old.key)
    if old.done == old.stack.all_cells:
        return finished(stack, old.key)
    if stack.shape != old.stack.shape:
        return _blank(stack, old.key)
    s = finished(stack, old.key)
    s.done = old.done
    for maps, known in zip((s.output, s.pooled), computed(s), strict=True):
        maps[~known] = 0
    return s


def computed(s: State) -> tuple[np.ndarray, np.ndarray]:
    """Which cells of a map, and of a pooled map, the window has reached."""
    known = np.arange(s.stack.all_cells) < s.done
    first, second = np.split(known, [s.stack.cells])
    return first.reshape(s.output.shape[:2]), second.reshape(s.pooled.shape[:2])


def ending(s: State, data: Points, p: Params) -> Ending | None:
    return (
        Ending("converged", headline="Done.") if s.done == s.stack.all_cells else None
    )


def budget(s: State) -> int:
    stack = s.stack
    return stack.shape[0] + stack.pooled_shape[0] if stack.by_rows else stack.all_cells
