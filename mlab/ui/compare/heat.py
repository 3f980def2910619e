"""One result over two parameters, beside pictures of the cell in hand and the best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from mlab.ui.compare.boards import GAP, Board, Show, Tile, paint_tile, picture_box
from mlab.ui.plots import furniture
from mlab.ui.plots.furniture import elided, width_of, write
from mlab.ui.theme import RADIUS, SMALL, TEXT, Theme, font

_SHARE = 0.64  # of the width, for the map
_BAR = 104  # the room for the colour scale
_DECADES = 3  # values that span more are coloured by their logarithms
_NO_LEADER = Tile("", sentence="When every run is done, any that leads shows here.")


def shade(theme: Theme, level: float) -> QColor:
    """From near the paper to near the ink, so that it reads in greyscale too."""
    stops = np.array([theme.colour(r).getRgb() for r in ("wash", "accent", "ink")])
    mixed = (np.interp(level, (0, 0.7, 1.2), channel) for channel in stops.T[:3])
    return QColor(*map(round, mixed))


def luminance(colour: QColor) -> float:
    linear = np.array(colour.getRgbF())[:3] ** 2.2
    return float(linear @ (0.2126, 0.7152, 0.0722))


def _legible_on(colour: QColor) -> QColor:
    return QColor("black" if luminance(colour) > 0.18 else "white")


@dataclass(frozen=True)
class Side:
    title: str
    ticks: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class HeatMap(Board):
    down: Side
    across: Side
    measure: str
    values: np.ndarray  # (down, across), with NaN for none
    gaps: Sequence[str]  # what each cell says if it has no value
    worded: Callable[[float], str]
    way: int  # −1 if less is better, and so deeper in colour

    @cached_property
    def _scale(self) -> tuple[float, float, bool]:
        """The lowest and highest values, and whether it is logarithmic."""
        known = self.values[np.isfinite(self.values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
        return low, high, low > 0 and high > 10**_DECADES * low

    def level(self, value: float) -> float:
        low, high, log = self._scale
        low, high, value = np.log([low, high, value]) if log else (low, high, value)
        level = (value - low) / (high - low) if high > low else 0.5
        return 1 - level if self.way < 0 else level

    def _parts(self, whole: QRectF) -> tuple[QRectF, QRectF, QRectF, QRectF]:
        """The map's card, its cells, and the tiles of the cursor and the leader."""
        card = QRectF(whole)
        card.setWidth(round(_SHARE * whole.width()))
        ticks = min(max(map(width_of, self.down.ticks)), 120)
        tile = whole.adjusted(card.width() + GAP, 0, 0, 0)
        tile.setHeight((whole.height() - GAP) // 2)
        area = card.adjusted(44 + round(ticks), 38, -_BAR, -50)
        return card, area, tile, tile.translated(0, whole.height() - tile.height())

    def under(self, whole: QRectF, at: QPointF, cursor: int) -> int | None:
        upper, lower = self._parts(whole)[2:]
        if upper.contains(at) or lower.contains(at):
            return cursor if upper.contains(at) else self.leader
        return super().under(whole, at, cursor)

    def columns(self, whole: QRectF) -> int:
        return len(self.across.ticks)

    def boxes(self, whole: QRectF) -> list[QRectF]:
        area, (rows, columns) = self._parts(whole)[1], self.values.shape
        xs = np.rint(np.linspace(area.left(), area.right(), columns + 1)).tolist()
        ys = np.rint(np.linspace(area.top(), area.bottom(), rows + 1)).tolist()
        return [
            QRectF(QPointF(xs[c], ys[r]), QPointF(xs[c + 1] - 2, ys[r + 1] - 2))
            for r, c in np.ndindex(rows, columns)
        ]

    def picture_box(self, whole: QRectF) -> QRectF:
        return picture_box(self._parts(whole)[2], self.lines)

    def paint(
        self, painter: QPainter, theme: Theme, whole: QRectF, cursor: int, show: Show
    ) -> None:
        (card, area, upper, lower), boxes = self._parts(whole), self.boxes(whole)
        furniture.card(painter, theme, card, RADIUS)
        title = [(self.measure, "ink", True)]
        title += [("   on a logarithmic scale", "muted", False)] * self._scale[2]
        write(painter, theme, card.topLeft() + QPointF(12, 23), title, TEXT + 1)
        texts = [
            gap if math.isnan(value) else self.worded(value)
            for value, gap in zip(self.values.ravel().tolist(), self.gaps, strict=True)
        ]
        widest = max(width_of(text, TEXT, True) for text in texts) + 1
        size = int(np.clip(TEXT * (boxes[0].width() - 6) / widest, 9, TEXT + 1))
        for index, (box, text) in enumerate(zip(boxes, texts, strict=True)):
            self._cell(painter, theme, box, index, text, size)
        self._sides(painter, theme, card, area, boxes)
        self._bar(painter, theme, area)
        paint_tile(painter, theme, upper, self.tiles[cursor], self.lines, show)
        leader = _NO_LEADER if self.leader is None else self.tiles[self.leader]
        paint_tile(painter, theme, lower, leader, self.lines, show)

    def _cell(
        self, painter: QPainter, theme: Theme, box: QRectF, n: int, text: str, size: int
    ) -> None:
        value, leads = float(self.values.flat[n]), bool(self.tiles[n].badge)
        if math.isfinite(value):
            painter.fillRect(box, fill := shade(theme, self.level(value)))
            ink = _legible_on(fill)
        else:
            ink = theme.colour("bad" if self.tiles[n].score else "muted")
            painter.setPen(QPen(theme.colour("line"), 1, Qt.PenStyle.DashLine))
            painter.drawRect(box.adjusted(0.5, 0.5, -0.5, -0.5))
        painter.setPen(QPen(ink, 2))
        painter.setFont(font(size, bold=leads))
        if leads:
            painter.drawRoundedRect(box.adjusted(3, 3, -3, -3), 4, 4)
            text = f"★\n{text}" if box.height() > 3 * size else text
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _sides(
        self,
        painter: QPainter,
        theme: Theme,
        card: QRectF,
        area: QRectF,
        boxes: list[QRectF],
    ) -> None:
        def centred(x: float, y: float, text: str, bold: bool = False) -> None:
            at = QPointF(x - width_of(text, SMALL, bold) / 2, y)
            write(painter, theme, at, [(text, "ink", bold)], SMALL)

        for box, tick in zip(boxes, self.across.ticks, strict=False):
            centred(box.center().x(), area.bottom() + 15, elided(tick, box.width()))
        firsts = boxes[:: len(self.across.ticks)]
        for box, tick in zip(firsts, self.down.ticks, strict=True):
            text = elided(tick, 122)
            centred(area.left() - 8 - width_of(text) / 2, box.center().y() + 4, text)
        centred(area.center().x(), card.bottom() - 13, self.across.title, True)
        painter.save()
        painter.translate(card.left() + 22, area.center().y())
        painter.rotate(-90)
        centred(0, 0, self.down.title, True)
        painter.restore()

    def _bar(self, painter: QPainter, theme: Theme, area: QRectF) -> None:
        if not np.isfinite(self.values).any():
            return
        low, high, log = self._scale
        bar = QRectF(area.right() + 10, area.top(), 14, area.height() - 2)
        between = np.geomspace if log else np.linspace
        ramp = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for share, value in zip(
            np.linspace(0, 1, 11), between(low, high, 11), strict=True
        ):
            ramp.setColorAt(share, shade(theme, self.level(value)))
        painter.fillRect(bar, ramp)
        ticks = between(low, high, 5) if high > low else [low]
        ys = (
            np.linspace(bar.bottom() - 1, bar.top(), 5)
            if high > low
            else [bar.center().y()]
        )
        for y, value in zip(ys, ticks, strict=True):
            painter.fillRect(QRectF(bar.right(), y, 3, 1), theme.colour("muted"))
            words = [(self.worded(float(value)), "muted", False)]
            write(painter, theme, QPointF(bar.right() + 6, y + 4), words, SMALL)

    def mark(self, painter: QPainter, theme: Theme, box: QRectF, colour: str) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme.colour("warn" if colour == "accent" else colour), 3))
        painter.drawRoundedRect(box.adjusted(-1, -1, 1, 1), 2, 2)
