"""The controls that take typed values."""

import math
import re
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mlab.core.errors import InputError
from mlab.core.params import (
    Number,
    Numbers,
    Proportions,
    Spec,
    Typed,
)
from mlab.core.points import Points
from mlab.ui.widgets import (
    Picker,
    ShrinkingLabel,
    Slider,
    Toggle,
    column,
    described,
    holder,
    label,
    row,
)


class Field(QWidget):
    # The parameter's name, the value as given, and the gesture that it is part of.
    changed = Signal(str, object, object)

    def __init__(self, name: str, spec: Spec) -> None:
        super().__init__()
        self.name, self.spec = name, spec
        described(self, spec.label, spec.help)

    def show_value(self, value: Any, data: Points) -> None:
        raise NotImplementedError

    def show_context(self, params: Any, data: Points) -> None:
        """Whatever it shows that depends on the other parameters."""

    def _emit(self, value: Any, gesture: object = None) -> None:
        self.changed.emit(self.name, value, gesture)


class Entry(QLineEdit):
    """Never overwrites what the user is typing."""

    entered = Signal(str)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        described(self, spec.label, spec.help)
        self.refused = False  # its text is being corrected
        self._by_mouse = False
        self.editingFinished.connect(self._finished)

    def show_text(self, text: str) -> None:
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def _finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        done = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.refused
        if done and self._by_mouse:
            self.clearFocus()  # so that Space plays again

    def event(self, event: QEvent) -> bool:
        """On Linux a line edit would take Ctrl+E and Ctrl+K from the menus."""
        asks = (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
        )
        if asks and event.text() in ("\x05", "\x0b"):  # type: ignore[attr-defined]
            return False
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._by_mouse = event.reason() == Qt.FocusReason.MouseFocusReason
        super().focusInEvent(event)


def _number(text: str) -> float | str:
    try:
        return float(text.replace("−", "-").replace("∞", "inf"))
    except ValueError:
        return text  # the run refuses it, and says why


def stops(spec: Number) -> list[float]:
    """The round values that a slider visits."""
    if spec.log:
        rough = np.geomspace(*spec.span, 400)
        rounded = {float(f"{round(v) if spec.whole else v:.2g}") for v in rough}
        return sorted(rounded | {0.0} if spec.zero else rounded)
    low, high = spec.span
    step = 1 if spec.whole else 10 ** math.floor(math.log10((high - low) / 100))
    return [round(low + i * step, 9) for i in range(round((high - low) / step) + 1)]


class NumberField(Field):
    def __init__(self, name: str, spec: Number) -> None:
        super().__init__(name, spec)
        self._stops = np.array(stops(spec))
        self._gesture: object = None
        self._special = math.inf if spec.infinity else None
        # What to return to from ∞ or None.
        self._ordinary = (
            1.0 if spec.infinity or spec.whole else float(np.median(self._stops))
        )
        self.hint = ShrinkingLabel("note")
        self.entry = Entry(spec)
        self.entry.setObjectName("value")
        self.entry.setProperty("roomy", True)
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.entry.entered.connect(self._typed)
        self.slider = Slider(spec.label, spec.help)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(self._grabbed)
        top = row(label(spec.label), self.hint, self.entry, gap=7)
        top.setStretch(1, 1)
        self._number = holder(column(top, self.slider, gap=0))
        self.setLayout(layout := column(self._number, gap=4))
        words = spec.infinity or spec.none
        self.switch = described(Toggle(words), words, spec.help) if words else None
        if self.switch:
            self.switch.clicked.connect(self._switched)
            layout.insertWidget(0, self.switch)

    def show_value(self, value: float | None, data: Points) -> None:
        if self.switch:
            self.switch.setChecked(value == self._special)
            self._number.setVisible(value != self._special)
        if value is None or math.isinf(value):
            return
        self._ordinary = value
        self._write(value)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(np.abs(self._stops - value).argmin()))

    def show_context(self, params: Any, data: Points) -> None:
        self.hint.setText(self.spec.hint(params, data))

    def _write(self, value: float) -> None:
        digits = 10 if value % 1 == 0 and abs(value) < 1e7 else 6
        self.entry.show_text(f"{value:.{digits}g}")

    def _grabbed(self) -> None:
        self._gesture = object()

    def _slid(self, index: int) -> None:
        self._write(value := float(self._stops[index]))
        self._emit(value, self._gesture if self.slider.isSliderDown() else None)

    def _switched(self, on: bool) -> None:
        self._emit(self._special if on else self._ordinary)

    def _typed(self, text: str) -> None:
        self._emit(_number(text))


class NumbersField(Field):
    def __init__(self, name: str, spec: Numbers | Proportions) -> None:
        super().__init__(name, spec)
        self.entry = Entry(spec)
        self.entry.setPlaceholderText(getattr(spec, "none", ""))
        self.entry.entered.connect(self._typed)
        self.setLayout(row(label(spec.label), self.entry, gap=10))

    def show_value(self, value: tuple[float, ...] | None, data: Points) -> None:
        self.entry.show_text(", ".join(f"{part:g}" for part in value or ()))

    def _typed(self, text: str) -> None:
        self._emit(
            [_number(part) for part in re.findall(r"[^\s,;\[\]]+", text)] or None
        )


class TypedField(Field):
    """A list of names, over the formula that the choice comes to."""

    def __init__(self, name: str, spec: Typed) -> None:
        super().__init__(name, spec)
        self._typed_spec = spec
        self.picker = Picker(spec.label, spec.help)
        self.picker.setPlaceholderText("Your formula")
        self.picker.activated.connect(self._picked)
        self.entry = Entry(spec)
        self.entry.entered.connect(self._typed)
        top = row(label(spec.label), self.picker, gap=10)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.entry, gap=4))

    def show_value(self, value: str, data: Points) -> None:
        self.picker.offer(self._typed_spec.names, value)

    def show_context(self, params: Any, data: Points) -> None:
        if not (self.entry.refused and self.entry.hasFocus()):
            self.entry.show_text(self._typed_spec.formula_of(params))

    def _picked(self) -> None:
        self.entry.refused = False
        self._emit(self.picker.currentData())

    def _typed(self, text: str) -> None:
        """A bad formula stays in the box, with the cursor at the fault."""
        try:
            self.spec.parse(self.name, text)
            self.entry.refused = False
        except InputError as error:
            self.entry.refused = True
            self.entry.setCursorPosition(getattr(error, "place", 0))
        self._emit(text)
