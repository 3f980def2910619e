"""A board as a figure, in PNG, SVG or PDF."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from mlab.core.files import replacing
from mlab.ui.compare.boards import Board, write_within
from mlab.ui.export import films
from mlab.ui.export.page import THEMES, Look
from mlab.ui.export.pictures import as_pdf, as_svg
from mlab.ui.theme import TEXT, font

_MARGIN, _TITLE, _SENTENCE = 12, 30, 40
_SHARPNESS = 2  # pixels of a PNG, to each on screen


@dataclass(frozen=True)
class Poster:
    """To the writers of pictures, it is both the page and the frame."""

    board: Board
    size: QSizeF  # of the board
    cursor: int
    theme: str
    title: str
    subtitle: str
    message: str

    @property
    def _whole(self) -> QRectF:
        around = QSizeF(2 * _MARGIN, 2 * _MARGIN + _TITLE + _SENTENCE)
        return QRectF(QPointF(), self.size + around)

    @property
    def look(self) -> Look:
        size = (self._whole.size() * _SHARPNESS).toSize()
        return Look((size.width(), size.height()), self.theme)

    def paint(self, painter: QPainter, frame: object) -> None:
        theme, board = THEMES[self.theme], QRectF(QPointF(), self.size)
        board.translate(_MARGIN, _MARGIN + _TITLE)
        painter.scale(_SHARPNESS, _SHARPNESS)
        painter.fillRect(self._whole.adjusted(0, 0, 1, 1), theme.colour("card"))
        words = [(self.title, "ink", True), (f"   {self.subtitle}", "muted", False)]
        at = board.topLeft() - QPointF(0, 12)
        write_within(painter, theme, at, words, TEXT + 1, board.width())
        self.board.paint(
            painter,
            theme,
            board,
            self.cursor,
            lambda shot, box: shot.paint(painter, theme, box),
        )
        painter.setFont(font(TEXT))
        painter.setPen(theme.colour("ink"))
        below = QRectF(board.left(), board.bottom() + 8, board.width(), _SENTENCE)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, self.message)

    def image(self) -> QImage:
        page: Any = self
        return films.painted(page, page)

    def write(self, path: Path) -> None:
        page: Any = self
        with replacing(path) as draft:
            if (suffix := path.suffix.lower()) == ".png":
                films.to_pillow(self.image()).save(draft, compress_level=3)
            else:
                draft.write_bytes((as_svg if suffix == ".svg" else as_pdf)(page, page))
