"""Pictures in a grid, laid out and painted alike for the screen and for export."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPainterPath, QPen

from mlab.ui.compare.shots import Shot
from mlab.ui.export.page import legend_of
from mlab.ui.plots import furniture
from mlab.ui.plots.furniture import Words, length_of, width_of, write
from mlab.ui.theme import RADIUS, SMALL, TEXT, Theme, font

GAP, _HEAD, _LINE, _LEGEND = 8, 28, 16, 24
_WRAP = Qt.TextFlag.TextWordWrap
_ASPECT = 1.7  # that pictures are kept near

Show = Callable[[Shot, QRectF], None]  # puts a picture in a box


@dataclass(frozen=True)
class Tile:
    title: str
    shot: Shot | None = None
    score: Words = ()
    small_print: str = ""
    sentence: str = "Waiting…"  # over the picture, if there is no model to show
    badge: str = ""  # if it leads


def write_within(
    painter: QPainter, theme: Theme, at: QPointF, words: Words, size: int, room: float
) -> None:
    """The run of words that reaches the edge is cut short."""
    for text, colour, bold in words:
        if width_of(text, size, bold) > room:
            metrics = QFontMetricsF(font(size, bold=bold))
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        end = write(painter, theme, at, [(text, colour, bold)], size)
        at, room = QPointF(end, at.y()), room - (end - at.x())


def _outline(
    painter: QPainter, theme: Theme, box: QRectF, colour: str, width: float
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour(colour), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inset = width / 2
    painter.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), RADIUS, RADIUS)


def picture_box(tile: QRectF, lines: int) -> QRectF:
    return tile.adjusted(1, _HEAD, -1, -_HEAD - _LINE * lines)


def _badge(painter: QPainter, theme: Theme, tile: QRectF, word: str) -> float:
    """Returns the width that it takes."""
    words = [(f"★ {word}", "card", True)]
    width = length_of(words, SMALL) + 14
    pill, box = (
        QPainterPath(),
        QRectF(tile.right() - width - 6, tile.top() + 5, width, 19),
    )
    pill.addRoundedRect(box, 9, 9)
    painter.fillPath(pill, theme.colour("good"))
    write(painter, theme, box.topLeft() + QPointF(7, 14), words, SMALL)
    return width + 4


def paint_tile(
    painter: QPainter, theme: Theme, box: QRectF, tile: Tile, lines: int, show: Show
) -> None:
    """`lines` is the room for small print."""
    furniture.card(painter, theme, box, RADIUS)
    picture, room = picture_box(box, lines), box.width() - 20
    if tile.shot:
        show(tile.shot, picture)
    if tile.sentence:
        painter.fillRect(picture, theme.colour("card", 0.88))
        painter.setFont(font(TEXT))
        painter.setPen(theme.colour("ink" if tile.score else "muted"))
        flags = Qt.AlignmentFlag.AlignCenter | _WRAP
        painter.drawText(picture.adjusted(14, 0, -14, 0), flags, tile.sentence)
    taken = _badge(painter, theme, box, tile.badge) if tile.badge else 0
    at = box.topLeft() + QPointF(10, 19)
    write_within(
        painter, theme, at, [(tile.title, "ink", True)], TEXT + 1, room - taken
    )
    at.setY(picture.bottom() + 19)
    size = TEXT if length_of(tile.score, TEXT) <= room else SMALL - 1
    write_within(painter, theme, at, tile.score, size, room)
    painter.setFont(font(SMALL - 1))
    painter.setPen(theme.colour("muted"))
    small = QRectF(at.x(), at.y() + 4, room, _LINE * lines - 2)
    painter.drawText(small, _WRAP, tile.small_print)


@dataclass(frozen=True)
class Board:
    """A tile for each run. A cursor is the index of one."""

    tiles: Sequence[Tile]
    lines: int = 0  # of small print under each
    # It fills one more tile.
    chart: Callable[[QPainter, Theme, QRectF], None] | None = None

    @property
    def leader(self) -> int | None:
        return next((n for n, tile in enumerate(self.tiles) if tile.badge), None)

    def under(self, whole: QRectF, at: QPointF, cursor: int) -> int | None:
        boxes = enumerate(self.boxes(whole))
        return next((n for n, box in boxes if box.contains(at)), None)

    def columns(self, whole: QRectF) -> int:
        def size(columns: int) -> float:
            box = picture_box(self._grid(whole, columns)[0], self.lines)
            return min(box.width() / _ASPECT, box.height())

        return max(range(1, len(self.tiles) + bool(self.chart) + 1), key=size)

    def _grid(self, whole: QRectF, columns: int) -> list[QRectF]:
        slots = len(self.tiles) + bool(self.chart)
        across = (whole.width() + GAP) // columns
        down = (whole.height() - _LEGEND + GAP) // math.ceil(slots / columns)
        first = QRectF(whole.left(), whole.top(), across - GAP, down - GAP)
        return [
            first.translated(n % columns * across, n // columns * down)
            for n in range(slots)
        ]

    def boxes(self, whole: QRectF) -> list[QRectF]:
        """Where each run can be clicked."""
        return self._grid(whole, self.columns(whole))[: len(self.tiles)]

    def picture_box(self, whole: QRectF) -> QRectF:
        return picture_box(self.boxes(whole)[0], self.lines)

    def paint(
        self, painter: QPainter, theme: Theme, whole: QRectF, cursor: int, show: Show
    ) -> None:
        boxes = self._grid(whole, self.columns(whole))
        for tile, box in zip(self.tiles, boxes, strict=False):
            paint_tile(painter, theme, box, tile, self.lines, show)
        if self.chart:
            furniture.card(painter, theme, boxes[-1], RADIUS)
            self.chart(painter, theme, boxes[-1])
        self._legend(painter, theme, whole, cursor)

    def mark(self, painter: QPainter, theme: Theme, box: QRectF, colour: str) -> None:
        _outline(painter, theme, box, colour, 2)

    def paint_one(
        self, painter: QPainter, theme: Theme, whole: QRectF, cursor: int, show: Show
    ) -> None:
        box = whole.adjusted(0, 0, 0, -_LEGEND)
        paint_tile(painter, theme, box, self.tiles[cursor], self.lines, show)
        self._legend(painter, theme, whole, cursor)

    def _legend(
        self, painter: QPainter, theme: Theme, whole: QRectF, cursor: int
    ) -> None:
        tiles = (t for t in (self.tiles[cursor], *self.tiles) if not t.sentence)
        shot = next((tile.shot for tile in tiles if tile.shot), None)
        if shot is None or shot.plot:
            return
        at, picture = QPointF(whole.left() + 2, whole.bottom() - 9), shot.frame.picture
        across, up = picture.names or shot.frame.problem.data.names
        if picture.axes and across:
            names = furniture.elided(f"{across} →" + f"   {up} ↑" * bool(up), 360)
            words, left = [(names, "muted", False)], whole.right() - width_of(names)
            write(painter, theme, QPointF(left, at.y() + 4), words, SMALL)
            whole = whole.adjusted(0, 0, -width_of(names), 0)
        for layer in legend_of(shot.frame):
            if at.x() + (width := furniture.legend_width(layer)) < whole.right():
                furniture.legend_entry(painter, theme, at, layer)
                at += QPointF(width, 0)
