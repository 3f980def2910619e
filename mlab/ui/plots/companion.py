"""The pane beside the canvas: a second plot, or a 3-D scene to rotate."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from mlab.core.figure import Plot, Solid
from mlab.ui.plots import furniture
from mlab.ui.plots.side import Picking, paint_plot
from mlab.ui.plots.solid import Camera, SolidPainter
from mlab.ui.session import Session
from mlab.ui.theme import SMALL, TEXT, TOOLBAR_HEIGHT, Theme, painting, theme_of

_KEYS = {
    Qt.Key.Key_Left: (-15, 0),
    Qt.Key.Key_Right: (15, 0),
    Qt.Key.Key_Up: (0, -15),
    Qt.Key.Key_Down: (0, 15),
}


def paint_solid(
    painter: QPainter,
    theme: Theme,
    box: QRectF,
    solid: Solid,
    solids: SolidPainter,
    camera: Camera,
) -> QPointF:
    """With its title. Returns where that ends."""
    solids.paint(painter, theme, box.adjusted(0, 22, 0, 0), solid, camera)
    at = box.topLeft() + QPointF(12, 21)
    at.setX(furniture.write(painter, theme, at, [(solid.title, "ink", True)], TEXT))
    return at


class Companion(Picking):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view: Plot | Solid | None = None
        self.camera = Camera()
        self.under_tools = False  # the tool bar reaches over its top
        self._solids = SolidPainter()
        self._last = QPointF()
        self.setAccessibleName("Second view")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()

    def show_view(self, view: Plot | Solid | None) -> None:
        if type(view) is not type(self.view):
            turns = isinstance(view, Solid)
            self.setCursor(
                Qt.CursorShape.OpenHandCursor if turns else Qt.CursorShape.ArrowCursor
            )
        self.view = view
        self.setVisible(view is not None)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        travel, self._last = event.position() - self._last, event.position()
        if event.buttons():
            self._turn(travel.x(), travel.y())
        super().mouseMoveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in _KEYS:
            self._turn(*_KEYS[key])
        else:
            super().keyPressEvent(event)

    def _turn(self, across: float, down: float) -> None:
        if isinstance(self.view, Solid):
            tilt = float(np.clip(self.camera.tilt + down / 120, -np.pi / 2, np.pi / 2))
            self.camera = Camera(self.camera.turn + across / 120, tilt)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, view = theme_of(self), self.view
        self.painted = []
        with painting(self) as (painter, whole):
            box = whole.adjusted(0, (TOOLBAR_HEIGHT - 8) * self.under_tools, 0, 0)
            painter.fillRect(whole, theme.colour("card"))
            if isinstance(view, Plot):
                self.painted.append((view, paint_plot(painter, theme, box, view)))
            elif view is not None:
                at = paint_solid(painter, theme, box, view, self._solids, self.camera)
                hint = [("  drag to rotate", "muted", False)]
                furniture.write(painter, theme, at, hint, SMALL)
            edge = theme.colour("accent" if self.hasFocus() else "line")
            painter.fillRect(QRectF(0, 0, 1, whole.height()), edge)
            furniture.round_top_corners(painter, theme, whole, left=False, right=True)
