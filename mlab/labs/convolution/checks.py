"""The lab's own loops and formulas, against torch in float64."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch

from mlab.core.checks import Check, Theorem
from mlab.core.device import Device
from mlab.core.words import count, num
from mlab.labs.convolution.algorithm import Now, computed
from mlab.labs.convolution.answers import module
from mlab.labs.convolution.stack import Stack, by

SIZE = Theorem("The size formula gives the real shape")
LOOPS = Theorem("The sliding window equals conv2d")
COUNT = Theorem("The formula counts every parameter")
SHIFT = Theorem("Shifting the input shifts the output")
POOL = Theorem("The pooled maps equal torch's")
_WAITING = "No cell is computed yet."


@dataclass(frozen=True)
class Reference:
    output: np.ndarray
    pooled: np.ndarray
    shifted: np.ndarray  # the output, once the input has moved a stride down and right
    parameters: int
    rounding: float  # the most that rounding can explain


@lru_cache(1)
def _reference(stack: Stack, device: Device) -> Reference:
    place = device.for_doubles(stack.cells * stack.filters.size)
    layers, last = module(stack, torch.float64).to(place), 1 + stack.relu
    moved = np.roll(stack.image, [axis.stride for axis in stack.axes], axis=(0, 1))
    maps = []
    with torch.no_grad():
        for image in (stack.image, moved):
            maps.append(layers[:last](torch.tensor(image).permute(2, 0, 1).to(place)))
        maps.append(layers[last:](maps[0]))
    output, shifted, pooled = (x.permute(1, 2, 0).cpu().numpy() for x in maps)
    largest = abs(stack.filters).sum(axis=(1, 2, 3)).max() * abs(stack.image).max()
    rounding = 1e-12 * (largest + abs(stack.bias).max()) + 1e-300
    parameters = sum(weights.numel() for weights in layers.parameters())
    return Reference(output, pooled, shifted, parameters, rounding)


def checks(m: Now) -> list[Check]:
    s, stack = m.state, m.state.stack
    real, (known, pooled) = _reference(stack, m.device), computed(s)
    size = SIZE.test(
        stack.shape == real.output.shape,
        f"{by(*stack.shape)}; conv2d gives {by(*real.output.shape)}",
    )
    if size.state == "violated":
        return [size]
    found = [
        size,
        _agree(LOOPS, s.output, real.output, known, real),
        COUNT.test(
            stack.parameters == real.parameters,
            f"{stack.parameters:,}; torch's layer holds {real.parameters:,}",
        ),
        _shift(m, known, real),
    ]
    if stack.pool:
        found.append(_agree(POOL, s.pooled, real.pooled, pooled, real))
    return found


def _agree(
    theorem: Theorem,
    ours: np.ndarray,
    theirs: np.ndarray,
    where: np.ndarray,
    real: Reference,
) -> Check:
    if ours.shape != theirs.shape:
        return theorem.test(False, f"{by(*ours.shape)} against {by(*theirs.shape)}")
    if not where.any():
        return theorem.pending(_WAITING)
    gap = float(abs(ours - theirs).max(where=where[..., None], initial=0))
    cells = count(int(where.sum()) * ours.shape[2], "cell")
    said = f"Within {num(gap, 2)}" if gap else "Equal"
    return theorem.test(gap <= real.rounding, f"{said} in {cells}")


def _shift(m: Now, known: np.ndarray, real: Reference) -> Check:
    """One stride of the input is one cell of the output."""
    down, across = (axis.inside[:-1] & axis.inside[1:] for axis in m.state.stack.axes)
    clear = np.outer(down, across)
    if not clear.any():
        return SHIFT.not_applicable("No window is clear of the borders after a shift.")
    before, after = m.state.output[:-1, :-1], real.shifted[1:, 1:]
    if not (where := clear & known[:-1, :-1]).any():
        return SHIFT.pending("No cell away from the borders is computed yet.")
    return _agree(SHIFT, before, after, where, real)
