"""What to draw, as immutable data. Colours are the names of roles in the theme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from mlab.core.frozen import Frozen
from mlab.core.points import Points
from mlab.core.view import Limits, View

Place = Sequence[float] | np.ndarray

SCORE_RANGE = 2.0  # a score field's colour stops deepening at ± this
EDGE_LEVELS = 9  # a region's pixel has 0 to 8 neighbours of another class


def class_colour(index: int) -> str:
    return f"class{index}"


@dataclass(frozen=True, eq=False)
class Layer(Frozen):
    label: str = field(default="", kw_only=True)  # its entry in the legend


@dataclass(frozen=True, eq=False)
class Scores(Layer):
    """A two-class score over the plane, as 256 levels."""

    codes: np.ndarray
    view: View
    classes: tuple[int, int]  # negative, positive

    @classmethod
    def of(cls, scores: np.ndarray, view: View, classes: tuple[int, int]) -> Self:
        levels = np.clip(scores, -SCORE_RANGE, SCORE_RANGE)
        levels *= 127 / SCORE_RANGE
        levels += 128
        return cls(levels.astype(np.uint8), view, classes)


@dataclass(frozen=True, eq=False)
class Regions(Layer):
    """The predicted class over the plane, with soft borders."""

    codes: np.ndarray  # class × EDGE_LEVELS + neighbours that differ
    view: View

    @classmethod
    def of(cls, classes: np.ndarray, view: View) -> Self:
        inner = classes.astype(np.uint8)
        height, width = inner.shape
        padded = np.pad(inner, 1, mode="edge")
        codes = inner * np.uint8(EDGE_LEVELS)
        for row, column in np.ndindex(3, 3):
            other = padded[row : row + height, column : column + width] != inner
            codes += other.view(np.uint8)
        return cls(codes, view)


@dataclass(frozen=True, eq=False, kw_only=True)
class Stroke(Layer):
    colour: str = "ink"
    width: float = 1.0
    dashed: bool = False
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Curves(Stroke):
    paths: tuple[np.ndarray, ...]  # each (m, 2)


@dataclass(frozen=True, eq=False)
class Segments(Stroke):
    ends: np.ndarray  # (m, 2, 2)


@dataclass(frozen=True, eq=False)
class Level(Stroke):
    """A line across the whole plot, where coordinate `axis` equals `value`."""

    value: float
    axis: Literal[0, 1] = 1


@dataclass(frozen=True, eq=False)
class Area(Stroke):
    outline: np.ndarray  # (m, 2)
    fill: float = 0.12  # opacity


@dataclass(frozen=True, eq=False)
class Arrow(Stroke):
    tail: Place
    head: Place
    text: str = ""
    side: int = 1  # of the text: 1 is to the left of the arrow, −1 to its right


@dataclass(frozen=True, eq=False)
class Dots(Layer):
    """Data points. Each class has its own colour and shape."""

    places: np.ndarray  # (n, 2)
    classes: np.ndarray  # (n,)
    opacity: float = 1.0

    @classmethod
    def of(cls, data: Points) -> Self:
        return cls(data.plane, np.zeros(len(data), int) if data.regression else data.y)


@dataclass(frozen=True, eq=False)
class Rings(Stroke):
    places: np.ndarray  # (n, 2)
    size: float | np.ndarray = 20.0  # diameter in pixels
    fill: float = 0.0  # opacity


@dataclass(frozen=True, eq=False)
class Bars(Layer):
    """One bar at each of x = 0, 1, 2, ..., in the colour of its class."""

    heights: np.ndarray
    classes: np.ndarray


@dataclass(frozen=True, eq=False)
class Note(Layer):
    place: Place
    text: str
    colour: str = "ink"


@dataclass(frozen=True, eq=False)
class Handle(Layer):
    """Dragging it sets the Position parameter named `param`."""

    place: Place
    param: str
    text: str = ""
    colour: str = "ink"


@dataclass(frozen=True, eq=False)
class Picture(Frozen):
    """The canvas."""

    layers: tuple[Layer, ...]
    places: np.ndarray  # (n, 2): where each data point can be grabbed
    readout: tuple[tuple[str, str], ...] = ()  # (value, what it is)
    names: tuple[str, str] | None = None  # of the axes, if not the data's


@dataclass(frozen=True, eq=False)
class Plot(Frozen):
    """A side plot."""

    title: str
    subtitle: str
    layers: tuple[Layer, ...]
    xlim: Limits
    ylim: Limits
    # None gives round numbers; otherwise value → text.
    xticks: Mapping[float, str] | None = None
    yticks: Mapping[float, str] | None = None
    equal_scales: bool = False
    whole_x: bool = False  # x counts something, so its ticks are whole numbers


@dataclass(frozen=True)
class Formula:
    latex: str  # typeset once and cached, so it holds no changing numbers
    filled: str  # the same with the user's numbers, as plain text


@dataclass(frozen=True, eq=False)
class Details(Frozen):
    """What surrounds the canvas. It refreshes less often while things move."""

    plots: tuple[Plot, ...] = ()
    formulas: tuple[Formula, ...] = ()
    # Shown on hovering: a caption for each point, and named numbers (NaN to omit).
    captions: np.ndarray | None = None
    numbers: tuple[tuple[str, np.ndarray], ...] = ()
