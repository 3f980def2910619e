"""An input and the layer that reads it, with every size worked out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlab.core.edits import Offer, Set
from mlab.core.frozen import Frozen
from mlab.core.lab import Ending
from mlab.core.points import Points
from mlab.labs.convolution.filters import bank, biases
from mlab.labs.convolution.inputs import image_of
from mlab.labs.convolution.params import Params
from mlab.labs.convolution.sizes import Axis

MOST_SINGLY = 1_024  # cells in a map. A larger one is computed a row to a step
Pair = tuple[Axis, Axis]  # down, across


def axes_of(image: np.ndarray, p: Params) -> Pair:
    down, across = map(Axis, image.shape, p.sizes, p.strides, p.paddings)
    return down, across


def pool_axes(axes: Pair, p: Params) -> Pair:
    stride = p.pool_stride or p.pool_size
    down, across = (Axis(axis.outputs, p.pool_size, stride) for axis in axes)
    return down, across


def by(*lengths: int) -> str:
    return " × ".join(map(str, lengths))


@dataclass(frozen=True, eq=False)
class Stack(Frozen):
    image: np.ndarray  # (rows, columns, channels)
    filters: np.ndarray  # (filters, a, b, channels)
    bias: np.ndarray  # (filters,)
    axes: Pair
    relu: bool
    pooling: str
    pool: Pair | None

    @classmethod
    def of(cls, image: np.ndarray, p: Params, key: int) -> "Stack":
        axes, filters = axes_of(image, p), bank(p, image.shape[2], key)
        pool = None if p.pooling == "none" else pool_axes(axes, p)
        return cls(image, filters, biases(p), axes, p.relu, p.pooling, pool)

    @cached_property
    def padded(self) -> np.ndarray:
        return np.pad(
            self.image, [(a.padding, a.padding) for a in self.axes] + [(0, 0)]
        )

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return self.axes[0].outputs, self.axes[1].outputs, len(self.filters)

    @cached_property
    def pooled_shape(self) -> tuple[int, int, int]:
        rows, columns = (axis.outputs for axis in self.pool) if self.pool else (0, 0)
        return rows, columns, len(self.filters)

    @property
    def cells(self) -> int:
        """In one map."""
        return self.shape[0] * self.shape[1]

    @property
    def all_cells(self) -> int:
        return self.cells + self.pooled_shape[0] * self.pooled_shape[1]

    @property
    def by_rows(self) -> bool:
        return self.cells > MOST_SINGLY

    @property
    def parameters(self) -> int:
        filters, a, b, channels = self.filters.shape
        return (a * b * channels + 1) * filters

    @property
    def dense_parameters(self) -> int:
        """Of a dense layer from the same input to as many outputs."""
        return (self.image.size + 1) * self.cells * len(self.filters)


def needs(data: Points, p: Params) -> Ending | None:
    image = image_of(data, p)
    axes, channels, typed = axes_of(image, p), image.shape[2], p.typed
    if typed is not None and typed.shape[3] not in (1, channels):
        return _no_output(
            f"The weights have {typed.shape[3]} channels, the input {channels}.",
            Offer("Use a named filter", Set({"weights": None})),
        )
    if min(axis.outputs for axis in axes) < 1:
        enough = max((axis.size - axis.length + 1) // 2 for axis in axes)
        return _no_output(
            f"A {by(*p.sizes)} filter does not fit into the padded input, which is "
            f"{by(*(axis.padded for axis in axes))}.",
            Offer(f"Pad by {enough}", Set({"padding": enough, "padding_across": None})),
        )
    if p.pooling != "none" and min(axis.outputs for axis in axes) < p.pool_size:
        return _no_output(
            f"A {by(p.pool_size, p.pool_size)} pooling window does not fit into a map "
            f"of {by(*(axis.outputs for axis in axes))}.",
            Offer("No pooling", Set({"pooling": "none"})),
        )
    return None


def _no_output(why: str, offer: Offer) -> Ending:
    return Ending("infeasible", why, (offer,), "No output.")
