"""Tokens in a box. Qt lays them out as one text, so every script joins and turns."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTextLayout, QTextLine, QTextOption

from mlab.core.figure import Tokens
from mlab.ui.theme import TEXT, Theme, font

_SHOWN = {9: "⇥", 10: "↵", 13: "↵"} | {c: 0x2400 + c for c in range(9)}
_CHIP = {**_SHOWN, 32: "␣"}
_PAD, _GAP = "\u202f", " "  # inside a chip, and between two
_LEADING = 1.55


@dataclass(frozen=True)
class _Flow:
    layout: QTextLayout
    pitch: float  # of its lines
    patches: list[tuple[int, int, float, float]]  # token, line, left, right


@lru_cache(64)
def _flow(pieces: tuple[str, ...], apart: bool, width: int, size: int) -> _Flow:
    if apart:
        texts = [
            f"{_PAD}{piece.translate(_CHIP) or '…'}{_PAD}{_GAP}" for piece in pieces
        ]
    else:
        texts = [piece.translate(_SHOWN) for piece in pieces]
    layout = QTextLayout("".join(texts), font(size))
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    pitch = round(_LEADING * size)
    lines: list[tuple[QTextLine, int, int]] = []
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, (len(lines) + 0.5) * pitch - line.height() / 2))
        lines.append((line, line.textStart(), line.textStart() + line.textLength()))
    layout.endLayout()

    ends = list(accumulate((len(t.encode("utf-16-le")) // 2 for t in texts), initial=0))
    patches, row = [], 0
    for token in range(len(texts)):
        start, end = ends[token], ends[token + 1] - apart
        while start < end:
            while start >= lines[row][2]:
                row += 1
            line, _, last = lines[row]
            stop = min(end, last)
            edges = line.cursorToX(start), line.cursorToX(stop - 1, line.Edge.Trailing)
            left, right = sorted(edge[0] for edge in edges)  # type: ignore[index]
            patches.append((token, row, left, right))
            start = stop
    return _Flow(layout, pitch, patches)


class Prose:
    """Where each token of a layer falls, in a box of pixels."""

    def __init__(
        self, layer: Tokens, corners: np.ndarray, on_screen: bool = True
    ) -> None:
        # A layout dies with its thread or application, so only the screen's are kept.
        flow = _flow if on_screen else _flow.__wrapped__
        (left, top), (right, bottom) = np.sort(corners, axis=0).tolist()
        self.layer, self.box = layer, QRectF(left, top, right - left, bottom - top)
        width = int(min(max(right - left, 20), 1e5))
        # Type shrinks a little before any text is hidden.
        for size in range(round(TEXT * layer.size), TEXT - 2, -2) or [TEXT - 1]:
            self.flow = flow(tuple(layer.pieces), layer.apart, width, size)
            room, count = (
                int(self.box.height() / self.flow.pitch),
                self.flow.layout.lineCount(),
            )
            if count <= room:
                break
        first = max(count - max(room, 1), 0) * layer.follows
        self.lines = range(first, min(first + max(room, 1), count))
        self.cut = len(self.lines) < count

    def patches(self) -> list[tuple[int, QRectF]]:
        pitch, x = self.flow.pitch, self.box.left()
        y = self.box.top() - self.lines.start * pitch
        return [
            (token, QRectF(x + left, y + row * pitch + 1.5, right - left, pitch - 3))
            for token, row, left, right in self.flow.patches
            if row in self.lines
        ]

    def token_at(self, pixel: np.ndarray) -> int | None:
        at = QPointF(*pixel)
        return next((token for token, box in self.patches() if box.contains(at)), None)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        layer, patches = self.layer, self.patches()
        shades = np.broadcast_to(layer.shades, len(layer.pieces)).clip(0, 1).tolist()
        painter.setPen(Qt.PenStyle.NoPen)
        for token, box in patches if layer.colours else ():
            if colour := layer.colours[token]:
                tint = theme.colour(colour, shades[token])
                if layer.apart:
                    painter.setBrush(tint)
                    painter.drawRoundedRect(box, 4, 4)
                else:  # there may be hundreds, and square ones are far quicker
                    painter.fillRect(box.adjusted(0.3, 0, -0.3, 0), tint)
        painter.setPen(theme.colour("ink"))
        corner = self.box.topLeft() - QPointF(0, self.lines.start * self.flow.pitch)
        for row in self.lines:
            self.flow.layout.lineAt(row).draw(painter, corner)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme.colour("ink"), 1.3))
        struck, marked = set(layer.struck), set(layer.marked)
        for token, box in patches:
            if token in struck:
                painter.drawLine(QLineF(box.bottomLeft(), box.topRight()))
            if token in marked:
                painter.drawRoundedRect(box, 3, 3)
        if self.cut and patches:
            end = patches[0 if layer.follows else -1][1]
            x = self.box.left() - 13 if layer.follows else self.box.right() + 2
            painter.setFont(font(TEXT))
            painter.setPen(theme.colour("muted"))
            painter.drawText(QPointF(x, end.center().y() + 4), "…")
