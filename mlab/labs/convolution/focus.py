"""The one cell whose arithmetic is on show."""

from dataclasses import dataclass

import numpy as np

from mlab.core.lab import LastPhase
from mlab.labs.convolution.algorithm import Now, activate
from mlab.labs.convolution.sizes import Cell
from mlab.labs.convolution.stack import Stack

_FEW = 144  # cells. In a larger map the last one is a dull corner


@dataclass(frozen=True)
class Focus:
    cell: Cell
    pooled_cell: Cell | None
    filter: int
    channel: int
    window: np.ndarray  # (a, b, channels)
    products: np.ndarray
    total: float  # with the bias
    value: float  # after any ReLU
    multiplied: bool  # whether the products are known yet
    summed: bool
    pooling: bool  # the pooling window is the one that has just moved


def focus(m: Now) -> Focus:
    s, p, stack = m.state, m.params, m.state.stack
    k = min(p.shown_filter, len(stack.filters) - 1)
    under_way = m.phase is not None and not isinstance(m.phase, LastPhase)
    ended, (rows, columns, _) = s.done == stack.all_cells, stack.shape
    row, column = p.cell or (rows // 2, columns // 2)
    chosen = int(np.clip(row, 0, rows - 1)), int(np.clip(column, 0, columns - 1))
    clicked = m.iteration == p.cell_step and p.cell is not None and not under_way
    index = s.done if under_way else max(s.done - 1, 0)
    summed = multiplied = True
    pooled = None
    if clicked or (ended and (p.cell or stack.cells > _FEW)):
        cell, pooled = chosen, _pooled_over(stack, chosen)
    elif index < stack.cells:
        cell = index // columns, chosen[1] if stack.by_rows else index % columns
        summed = s.done > index
        multiplied = summed or bool(m.phase and m.phase.name == "products")
    else:
        assert stack.pool
        i, j = divmod(index - stack.cells, stack.pooled_shape[1])
        if stack.by_rows:
            j = min(chosen[1] // stack.pool[1].stride, j)
        pooled = i, j
        cell = _winner(stack, s.output[..., k], pooled)
    window = stack.padded[stack.axes[0].span(cell[0]), stack.axes[1].span(cell[1])]
    products = window * stack.filters[k]
    total = products.sum() + stack.bias[k]
    if abs(total) < 1e-14 * abs(products).sum():  # what is left is only rounding
        total = 0 * total
    return Focus(
        cell,
        pooled,
        k,
        min(p.shown_channel, window.shape[2] - 1),
        window,
        products,
        float(total),
        float(activate(total, stack)),
        multiplied,
        summed,
        pooled is not None and s.done >= stack.cells,
    )


def _pooled_over(stack: Stack, cell: Cell) -> Cell | None:
    """The last pooling window that covers this cell."""
    if not stack.pool:
        return None
    found = []
    for axis, at in zip(stack.pool, cell, strict=True):
        found.append(min(at // axis.stride, axis.outputs - 1))
        if at >= axis.span(found[-1]).stop:
            return None
    return found[0], found[1]


def _winner(stack: Stack, values: np.ndarray, pooled: Cell) -> Cell:
    """The cell that holds a pooling window's largest value."""
    assert stack.pool
    down, across = (axis.span(at) for axis, at in zip(stack.pool, pooled, strict=True))
    i, j = divmod(int(values[down, across].argmax()), stack.pool[1].size)
    return down.start + i, across.start + j
