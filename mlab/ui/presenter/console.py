"""With two screens, what the laptop shows in the canvas's place."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from mlab.ui.panel.article import Article
from mlab.ui.presenter.audience import Audience
from mlab.ui.session import Session
from mlab.ui.widgets import ShrinkingLabel, column, row

_GAP = 100  # milliseconds between looks at the other screen


class Mirror(QWidget):
    """A small copy of the audience's screen. The mouse works on it too."""

    def __init__(self, audience: Audience) -> None:
        super().__init__()
        self.setAccessibleName("The audience's screen")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._audience, self._copy = audience, QPixmap()
        self._held: QWidget | None = None
        self._timer = QTimer(self, singleShot=True, interval=_GAP)
        self._timer.timeout.connect(self._look)
        audience.repainted.connect(self._soon)

    @property
    def box(self) -> QRectF:
        size = self._audience.size().scaled(
            self.size(), Qt.AspectRatioMode.KeepAspectRatio
        )
        box = QRectF(QPointF(), size.toSizeF())
        box.moveCenter(QRectF(self.rect()).center())
        return box

    def _soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _look(self) -> None:
        size = (self.box.size() * self.devicePixelRatioF()).toSize()
        if size.isEmpty():
            return
        self._copy = QPixmap(size)
        with QPainter(self._copy) as painter:
            painter.scale(*[size.width() / self._audience.width()] * 2)
            self._audience.render(painter, QPoint())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(self.box, self._copy, QRectF(self._copy.rect()))

    def _pass_on(self, event: QMouseEvent) -> None:
        audience, box = self._audience, self.box
        there = (event.position() - box.topLeft()) * (audience.width() / box.width())
        target = self._held or audience.childAt(there.toPoint())
        released = event.type() == QEvent.Type.MouseButtonRelease
        self._held = target if event.buttons() and not released else None
        if target:
            twin = QMouseEvent(
                event.type(),
                target.mapFrom(audience, there),
                audience.mapToGlobal(there),
                event.button(),
                event.buttons(),
                event.modifiers(),
            )
            QApplication.sendEvent(target, twin)

    mousePressEvent = mouseMoveEvent = mouseReleaseEvent = mouseDoubleClickEvent = (
        _pass_on
    )


class Console(QWidget):
    def __init__(self, session: Session, audience: Audience) -> None:
        super().__init__()
        self.mirror = Mirror(audience)
        self.notes = Article(session, "Your notes")
        self.notes.setObjectName("card")
        self.notes.setFixedHeight(104)
        self.coming = ShrinkingLabel("note")
        self.tools = row(self.coming)
        self.tools.setStretch(0, 1)
        self.setLayout(layout := column(self.mirror, self.tools, self.notes))
        layout.setStretch(0, 1)
