from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlab.core.params import Choice, Number, Numbers, Position, Spec, Switch, param
from mlab.core.points import Images, Points
from mlab.data.images import DRAWING, NUMBERS, PHOTO_SIDE

FILTERS = {
    "vertical": "Vertical edges",
    "horizontal": "Horizontal edges",
    "rising": "Rising edges",
    "falling": "Falling edges",
    "outline": "Outline",
    "blur": "Box blur",
    "gaussian": "Gaussian blur",
    "sharpen": "Sharpen",
    "identity": "Identity",
    "redness": "Red minus blue",
    "random": "Random",
}
COLOURS = ("red", "green", "blue")
MAX_SIZE, MAX_FILTERS = 11, 64
LARGEST = 1e6


@dataclass(frozen=True)
class Grid(Spec):
    """Nested lists of numbers, or None. Its controls are Knobs."""

    # For each depth of nesting that is allowed, the greatest lengths.
    shapes: tuple[tuple[int, ...], ...] = field(kw_only=True)

    def parse(self, name: str, value: Any) -> Any:
        if value is None or (isinstance(value, list) and not value):  # TOML has no null
            return None
        try:
            array = np.asarray(value)
        except (TypeError, ValueError):
            raise self._refuse(name, value) from None
        fits = any(
            array.ndim == len(most) and np.less_equal(array.shape, most).all()
            for most in self.shapes
        )
        numeric = array.size and array.dtype.kind in "iuf"
        if not (fits and numeric and (abs(array.astype(float)) <= LARGEST).all()):
            raise self._refuse(name, value)
        return _nested(array.astype(float))

    @property
    def wanted(self) -> str:
        shapes = " or ".join(" × ".join(map(str, most)) for most in self.shapes)
        return f"a grid of numbers within ±10⁶, no larger than {shapes}"


def _nested(array: np.ndarray) -> tuple[Any, ...]:
    return tuple(map(_nested, array) if array.ndim > 1 else array.tolist())


@dataclass(frozen=True)
class Pixels(Grid):
    of_the_data: bool = field(default=True, kw_only=True)


def _whole(label: str, help: str, low: int, high: int, top: int, **more: Any) -> Number:
    more.setdefault("effect", "restart")
    return Number(label, help, min=low, max=high, span=(low, top), whole=True, **more)


def _across(what: str, low: int, high: int, top: int, **more: Any) -> Number:
    help = f"The {what} from left to right, where it differs from that downwards."
    label, same = f"{what.capitalize()} across", f"The same {what} across"
    return _whole(label, help, low, high, top, none=same, advanced=True, **more)


def _forgets(*names: str) -> Any:
    return lambda value, data: dict.fromkeys(names)


def _size_hint(p: "Params", data: Points) -> str:
    return "{} × {}".format(*p.sizes)


def _padding_hint(p: "Params", data: Points) -> str:
    rows, columns = p.sizes
    if p.strides != (1, 1) or rows != columns:
        return "on each side"
    return f"{rows // 2 if rows % 2 else 'none'} keeps the size"


def _channels_hint(p: "Params", data: Points) -> str:
    if is_numbers(data, p) or not p.channels:
        return ""
    return ", ".join(COLOURS[: p.channels]) if p.channels > 1 else "grey"


def is_numbers(data: Points, p: "Params") -> bool:
    """Whether the input is plain numbers, and not a picture in [0, 1]."""
    return p.pixels is not None or bool(data.source and data.source.name == NUMBERS)


def _is_set(data: Points) -> bool:
    return isinstance(data, Images) and data.photo is None and not is_drawing(data)


def is_drawing(data: Points) -> bool:
    return data.source is not None and data.source.name == DRAWING


@dataclass(frozen=True)
class Params:
    index: int = param(
        0,
        _whole(
            "Test image",
            "Which of the bundled test images is the input.",
            *(0, 999, 99),
            effect="refit",
            when=lambda p, data: _is_set(data),
        ),
    )
    filter: str = param(
        "vertical",
        Choice(
            "Filter",
            "The first filter. Further ones take the names after it, then are random.",
            FILTERS,
            suits=_forgets("weights"),
        ),
    )
    size: int = param(
        3,
        _whole(
            "Filter size",
            "Its rows, and its columns unless those are set apart under More.",
            *(1, MAX_SIZE, 7),
            suits=_forgets("weights"),
            hint=_size_hint,
        ),
    )
    stride: int = param(
        1, _whole("Stride", "How many pixels the window moves at a time.", 1, 32, 5)
    )
    padding: int = param(
        0,
        _whole(
            "Padding",
            "The rows and columns of zeros that are added on each side.",
            *(0, 16, 5),
            hint=_padding_hint,
            reframes=True,
        ),
    )
    filters: int = param(
        1,
        _whole("Filters", "Each makes one map of the output.", 1, MAX_FILTERS, 16),
    )
    pooling: str = param(
        "none",
        Choice(
            "Pooling",
            "Shrink each map, to the largest value or the mean of each window.",
            {"none": "None", "max": "Max", "mean": "Mean"},
            effect="restart",
        ),
    )
    shape: tuple[int, ...] | None = param(
        None,
        Numbers(
            "Input size",
            "Rows and columns, or one number for a square. A picture is resampled.",
            _whole("Side", "", 1, PHOTO_SIDE, PHOTO_SIDE),
            2,
            none="As it comes",
            effect="restart",
            reframes=True,
            suits=_forgets("pixels"),
        ),
    )
    channels: int | None = param(
        None,
        _whole(
            "Channels",
            "The input's depth. One is grey; otherwise they are red, green and blue.",
            *(1, 3, 3),
            none="The picture's own channels",
            hint=_channels_hint,
            suits=_forgets("pixels", "weights"),
        ),
    )
    size_across: int | None = param(
        None, _across("filter size", 1, MAX_SIZE, 7, suits=_forgets("weights"))
    )
    stride_across: int | None = param(None, _across("stride", 1, 32, 5))
    padding_across: int | None = param(
        None, _across("padding", 0, 16, 5, reframes=True)
    )
    bias: tuple[float, ...] = param(
        (0.0,),
        Numbers(
            "Bias",
            "One for every filter, or a list with one for each. Those left out are 0.",
            Number("Bias", "", min=-LARGEST, max=LARGEST, span=(-1, 1)),
            MAX_FILTERS,
            advanced=True,
        ),
    )
    relu: bool = param(
        False, Switch("ReLU", "Replace each negative sum by 0.", advanced=True)
    )
    pool_size: int = param(
        2,
        _whole(
            "Pooling size",
            "The side of the pooling window.",
            *(1, 16, 5),
            advanced=True,
            when=lambda p, data: p.pooling != "none",
        ),
    )
    pool_stride: int | None = param(
        None,
        _whole(
            "Pooling stride",
            "How many cells the pooling window moves at a time.",
            *(1, 16, 5),
            none="Pooling windows just touch",
            advanced=True,
            when=lambda p, data: p.pooling != "none",
        ),
    )
    pixels: tuple[Any, ...] | None = param(
        None,
        Pixels(
            "Pixels",
            "The input itself, in place of the data: rows, columns and any channels.",
            shapes=((PHOTO_SIDE, PHOTO_SIDE), (PHOTO_SIDE, PHOTO_SIDE, 3)),
        ),
    )
    weights: tuple[Any, ...] | None = param(
        None,
        Grid(
            "Weights",
            "The first filter, or the first few, with or without channels.",
            shapes=(
                (MAX_SIZE, MAX_SIZE),
                (MAX_FILTERS, MAX_SIZE, MAX_SIZE),
                (MAX_FILTERS, MAX_SIZE, MAX_SIZE, 3),
            ),
        ),
    )
    cell: tuple[float, float] | None = param(
        None,
        Position("Cell", "The output's row and column to explain.", effect="view"),
    )
    cell_step: int | None = param(
        None,
        _whole(
            "Step of the cell",
            "The chosen cell shows at this step, and once the run has ended.",
            *(0, 10**9, 1),
            none="Only at the end",
            effect="view",
            when=lambda p, data: False,
        ),
    )
    shown_filter: int = param(
        0,
        _whole(
            "Filter shown",
            "Whose arithmetic is on the canvas, from 0. Or click its map.",
            *(0, MAX_FILTERS - 1, 15),
            effect="view",
            when=lambda p, data: False,
        ),
    )
    shown_channel: int = param(
        0,
        _whole(
            "Channel shown",
            "Whose arithmetic is on the canvas, from 0. Or click it under Channels.",
            *(0, 2, 2),
            effect="view",
            when=lambda p, data: False,
        ),
    )

    @property
    def typed(self) -> np.ndarray | None:
        """`weights` as (filters, rows, columns, channels)."""
        if self.weights is None:
            return None
        given = np.array(self.weights)
        given = given[None] if given.ndim == 2 else given
        return given[..., None] if given.ndim == 3 else given

    @property
    def sizes(self) -> tuple[int, int]:
        if (typed := self.typed) is not None:
            return typed.shape[1], typed.shape[2]
        return self.size, self.size_across or self.size

    @property
    def strides(self) -> tuple[int, int]:
        return self.stride, self.stride_across or self.stride

    @property
    def paddings(self) -> tuple[int, int]:
        across = self.padding_across
        return self.padding, self.padding if across is None else across

    @property
    def names(self) -> list[str]:
        """Of the filters, in turn."""
        order = [name for name in FILTERS if name not in ("redness", "random")]
        at = order.index(self.filter) + 1 if self.filter in order else 0
        others = [name for name in order[at:] + order[:at] if name != self.filter]
        named = [self.filter, *others] * (self.filter != "random")
        return (named + ["random"] * self.filters)[: self.filters]

    @property
    def random(self) -> bool:
        return "random" in self.names
