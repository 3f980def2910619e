"""The widget that shows a board. Its pictures are painted in a job's thread."""

from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlab.core.files import Progress
from mlab.ui.compare.boards import Board
from mlab.ui.compare.shots import Shot
from mlab.ui.jobs import Job, Jobs
from mlab.ui.plots import furniture
from mlab.ui.theme import Theme, painting, scale_of, theme_of

Finish = tuple[Theme, QSize, float]  # with the pixels to each of the size's units
Print = tuple[Finish, QImage]


def _developed(orders: dict[Shot, Finish], progress: Progress) -> dict[Shot, Print]:
    prints = {}
    for shot, finish in orders.items():
        progress(0)
        prints[shot] = finish, shot.image(*finish)
    return prints


class Easel(QWidget):
    moved = Signal()
    chosen = Signal(int)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.board: Board | None = None
        self.index, self.enlarged, self.prompt = 0, False, ""
        self._jobs, self._prints = jobs, dict[Shot, Print]()
        self._job: Job | None = None
        self.setAccessibleName("Runs")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMouseTracking(True)

    @property
    def whole(self) -> QRectF:
        scale = scale_of(self)
        return QRectF(0, 0, self.width() / scale, self.height() / scale)

    def show_board(self, board: Board | None, prompt: str = "") -> None:
        self.board, self.prompt = board, prompt
        tiles = board.tiles if board else ()
        shots = {tile.shot for tile in tiles}
        self._prints = {s: made for s, made in self._prints.items() if s in shots}
        self.index = min(self.index, len(tiles) - 1) if tiles else self.index
        if self._job and not board:
            self._job.cancelled, self._job = True, None
        self.update()

    def point_at(self, index: int) -> None:
        if index != self.index:
            self.index = index
            self.update()
            self.moved.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, board, orders = theme_of(self), self.board, dict[Shot, Finish]()

        def show(shot: Shot, box: QRectF) -> None:
            size = box.size().toSize().expandedTo(QSize(8, 8))
            wanted = theme, size, self.devicePixelRatioF() * theme.scale
            finish, image = self._prints.get(shot, (None, None))
            if finish != wanted:
                orders[shot] = wanted
            if image is not None:  # stretched, until one of the right size is here
                painter.drawImage(QRectF(box.topLeft(), size), image)

        with painting(self) as (painter, whole):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if board is None:
                furniture.prompt(painter, theme, whole, self.prompt)
            elif self.enlarged:
                board.paint_one(painter, theme, whole, self.index, show)
            else:
                board.paint(painter, theme, whole, self.index, show)
                colour = "accent" if self.hasFocus() else "faint"
                board.mark(painter, theme, board.boxes(whole)[self.index], colour)
        if orders and self._job is None:
            self._job = self._jobs.start("", partial(_developed, orders), self._arrived)

    def _arrived(self, prints: dict[Shot, Print]) -> None:
        self._job, self._prints = None, self._prints | prints
        self.update()

    def _under(self, event: QMouseEvent) -> int | None:
        if self.board is None or self.enlarged:
            return self.index if self.board else None
        at = event.position() / scale_of(self)
        return self.board.under(self.whole, at, self.index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under, shapes = self._under(event), Qt.CursorShape
        self.setCursor(
            shapes.ArrowCursor if under is None else shapes.PointingHandCursor
        )
        if under is not None:
            self.point_at(under)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        under = self._under(event)
        if under is not None and event.button() == Qt.MouseButton.LeftButton:
            self.point_at(under)
            self.chosen.emit(under)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has taken it."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.board is None:
            super().keyPressEvent(event)
            return
        keys, key, count = Qt.Key, event.key(), len(self.board.tiles)
        columns = self.board.columns(self.whole)
        steps: dict[int, int] = {
            keys.Key_Left: -1,
            keys.Key_Right: 1,
            keys.Key_PageUp: -1,  # a clicker's buttons
            keys.Key_PageDown: 1,
            keys.Key_Up: -columns,
            keys.Key_Down: columns,
            keys.Key_Home: -self.index,
            keys.Key_End: count - 1 - self.index,
        }
        if key in steps:
            if 0 <= self.index + steps[key] < count:
                self.point_at(self.index + steps[key])
        elif key in (keys.Key_Return, keys.Key_Enter):
            self.chosen.emit(self.index)
        elif key == keys.Key_Space or (key == keys.Key_Escape and self.enlarged):
            self.enlarged = not self.enlarged
            self.update()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        self.update()  # the theme may be another
