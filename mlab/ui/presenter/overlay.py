"""What lies over the audience's screen: the pen's strokes, the spotlight, or black."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QWidget

from mlab.ui.theme import theme_of

TOOLS = {"pen": "Pen", "spotlight": "Spotlight", "blank": "Blank"}
_SPOT = 95  # its radius, before scaling


class Overlay(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Pen and spotlight")
        self.setMouseTracking(True)
        self.tool = ""
        self.strokes: list[list[QPointF]] = []
        self.spared: QWidget | None = None  # it can still be clicked while a tool is on
        self._spot = QPointF()
        self.hide()

    def toggle(self, tool: str) -> None:
        self.tool = "" if tool == self.tool else tool
        at = self.mapFromGlobal(QCursor.pos())
        self._spot = QPointF(at if self.rect().contains(at) else self.rect().center())
        self._refresh()

    def wipe(self) -> None:
        self.strokes = []
        self._refresh()

    def _refresh(self) -> None:
        self.setAttribute(
            Qt.WidgetAttribute.WA_TransparentForMouseEvents, not self.tool
        )
        shapes = Qt.CursorShape
        self.setCursor(shapes.CrossCursor if self.tool == "pen" else shapes.BlankCursor)
        self.setVisible(bool(self.tool or self.strokes))
        self.raise_()
        if self.spared and self.tool == "pen":
            self.spared.raise_()
        self.update()
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool != "pen":
            self.toggle(self.tool)
        elif event.button() == Qt.MouseButton.RightButton:
            self.wipe()
        else:
            self.strokes.append([event.position()])
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, scale = event.position(), theme_of(self).scale
        if self.tool == "spotlight":
            touched, reach, self._spot = QRectF(self._spot, at), _SPOT + 2, at
        elif self.strokes and event.buttons() & Qt.MouseButton.LeftButton:
            touched, reach = QRectF(self.strokes[-1][-1], at), 5
            self.strokes[-1].append(at)
        else:
            return
        edge = reach * scale  # only this much is painted again, which matters at 4K
        self.update(
            touched.normalized().adjusted(-edge, -edge, edge, edge).toAlignedRect()
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = theme_of(self)
        with QPainter(self) as painter:
            if self.tool == "blank":
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width in ("card", 6), ("bad", 3.5):
                pen = QPen(theme.colour(colour), width * theme.scale)
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                painter.setPen(pen)
                for stroke in self.strokes:
                    painter.drawPolyline([*stroke, stroke[-1] + QPointF(0.01, 0)])
            if self.tool == "spotlight":
                shade, radius = QPainterPath(), _SPOT * theme.scale
                shade.addRect(QRectF(self.rect()))
                shade.addEllipse(self._spot, radius, radius)
                painter.fillPath(shade, QColor(0, 0, 0, 165))
