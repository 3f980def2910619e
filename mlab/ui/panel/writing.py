"""The control for text that the user types."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from mlab.core.params import Words
from mlab.core.points import Points
from mlab.ui.panel.entries import Field
from mlab.ui.theme import scale_of
from mlab.ui.widgets import column, described, label

_PAUSE = 300  # milliseconds without a key, after which the text counts


class Page(QPlainTextEdit):
    finished = Signal()

    def __init__(self, spec: Words) -> None:
        super().__init__(tabChangesFocus=True)
        described(self, spec.label, spec.help)
        self.setObjectName("page")
        self._listed, self._rows = spec.listed, spec.rows
        self.setAcceptDrops(False)  # the window takes them
        self.document().setDocumentMargin(2)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    @property
    def text(self) -> str:
        """`toPlainText` would change no-break spaces."""
        return self.document().toRawText().replace("\u2029", "\n")

    def sizeHint(self) -> QSize:
        lines = self._rows * self.fontMetrics().lineSpacing()
        return QSize(100, lines + round(6 * scale_of(self)) + 6)

    minimumSizeHint = sizeHint

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape or (enter and not self._listed):
            self.finished.emit()
            self.clearFocus()  # so that Space plays again
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.finished.emit()


class WordsField(Field):
    """The run follows the typing. All of one visit to the box is undone together."""

    def __init__(self, name: str, spec: Words) -> None:
        super().__init__(name, spec)
        self._gesture = object()
        self.page = Page(spec)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._send)
        self.page.textChanged.connect(self._timer.start)
        self.page.finished.connect(self._finish)
        self.setLayout(column(label(spec.label), self.page, gap=3))
        self._shown: str | None = None

    def show_value(self, value: str, data: Points) -> None:
        # Text that was refused stays in the box, to be corrected.
        typing = self._timer.isActive() or (
            self.page.hasFocus() and value == self._shown
        )
        if not typing and value != self.page.text:
            with QSignalBlocker(self.page):
                self.page.setPlainText(value)
        self._shown = value

    def _send(self) -> None:
        self._timer.stop()
        self._emit(self.page.text, self._gesture)

    def _finish(self) -> None:
        if self._timer.isActive():
            self._send()
        self._gesture = object()
