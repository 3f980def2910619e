"""Keys that work a focused control are not shortcuts while it has the focus."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QSlider,
    QWidget,
)

from mlab.ui.plots.companion import Companion


def claims(window: QWidget, event: QEvent) -> bool:
    """Whether this event asks about such a key. If so, it has been accepted."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    focus, key = window.focusWidget(), event.key()
    if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
        wanted = isinstance(focus, QSlider | QAbstractButton | Companion)
    else:
        pressable = QAbstractButton | QComboBox | QAbstractItemView
        wanted = key == Qt.Key.Key_Space and isinstance(focus, pressable)
    if wanted:
        event.accept()
    return wanted
