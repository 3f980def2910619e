"""One control for each kind of parameter."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mlab.core.params import Choice, ClassPair, Number, Spec, Switch
from mlab.core.points import Points
from mlab.ui.widgets import (
    Buttons,
    Picker,
    ShrinkingLabel,
    Slider,
    Toggle,
    column,
    described,
    label,
    row,
)


class Field(QWidget):
    # The parameter's name, the value as given, and the gesture that it is part of.
    changed = Signal(str, object, object)

    def __init__(self, name: str, spec: Spec) -> None:
        super().__init__()
        self.name = name
        described(self, spec.label, spec.help)

    def show_value(self, value: Any, data: Points) -> None:
        raise NotImplementedError

    def show_hint(self, hint: str) -> None:
        """Only numbers have room for one."""

    def _emit(self, value: Any, gesture: object = None) -> None:
        self.changed.emit(self.name, value, gesture)


def stops(spec: Number) -> list[float]:
    """The round values that a slider visits."""
    if spec.log:
        rough = np.geomspace(*spec.span, 400)
        return sorted({float(f"{round(v) if spec.whole else v:.2g}") for v in rough})
    low, high = spec.span
    step = 1 if spec.whole else 10 ** math.floor(math.log10((high - low) / 100))
    return [round(low + i * step, 9) for i in range(round((high - low) / step) + 1)]


class NumberField(Field):
    def __init__(self, name: str, spec: Number) -> None:
        super().__init__(name, spec)
        self._stops = np.array(stops(spec))
        self._gesture: object = None
        self._finite = 1.0  # what to return to from ∞
        self._shown: object = None
        self.hint = ShrinkingLabel("note")
        self.entry = described(QLineEdit(), spec.label, spec.help)
        self.entry.setObjectName("value")
        self.entry.setFixedWidth(70)
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.entry.editingFinished.connect(self._typed)
        self.slider = Slider(spec.label, spec.help)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(self._grabbed)
        top = row(label(spec.label), self.hint, self.entry, gap=7)
        layout = column(top, self.slider, gap=0)
        self.infinity = Toggle(spec.infinity) if spec.infinity else None
        if self.infinity:
            self.infinity.clicked.connect(self._switched)
            layout.addSpacing(4)
            layout.addWidget(described(self.infinity, spec.infinity))
        self.setLayout(layout)

    def show_value(self, value: float, data: Points) -> None:
        if value == self._shown:
            return
        self._shown = value
        if not self.entry.isModified():
            self._write(value)
        finite = math.isfinite(value)
        self._finite = value if finite else self._finite
        self.slider.setEnabled(finite)
        if self.infinity:
            self.infinity.setChecked(not finite)
        if not self.slider.isSliderDown():
            nearest = np.abs(self._stops - min(value, self._stops[-1])).argmin()
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(nearest))

    def show_hint(self, hint: str) -> None:
        self.hint.setText(hint)

    def _write(self, value: float) -> None:
        digits = 10 if value % 1 == 0 and abs(value) < 1e7 else 6
        self.entry.setText("∞" if math.isinf(value) else f"{value:.{digits}g}")
        self.entry.setCursorPosition(0)

    def _grabbed(self) -> None:
        self._gesture = object()

    def _slid(self, index: int) -> None:
        self._shown = None
        self._write(value := float(self._stops[index]))
        self._emit(value, self._gesture if self.slider.isSliderDown() else None)

    def _switched(self, on: bool) -> None:
        self._shown = None
        self._emit(math.inf if on else self._finite)

    def _typed(self) -> None:
        if not self.entry.isModified():
            return
        self.entry.setModified(False)
        self._shown = None
        text = self.entry.text().strip().replace("−", "-").replace("∞", "inf")
        try:
            value: float | str = float(text)
        except ValueError:
            value = text  # the run refuses it, and says why
        self._emit(value)


class SwitchField(Field):
    def __init__(self, name: str, spec: Switch) -> None:
        super().__init__(name, spec)
        self.toggle = described(Toggle(spec.label), spec.label, spec.help)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggle.clicked.connect(self._clicked)
        self.setLayout(column(self.toggle))

    def show_value(self, value: bool, data: Points) -> None:
        self.toggle.setChecked(value)

    def _clicked(self, on: bool) -> None:
        self._emit(on)


class ChoiceField(Field):
    def __init__(self, name: str, spec: Choice) -> None:
        super().__init__(name, spec)
        self.segments = Buttons(spec.label, "segments")
        tips = dict.fromkeys(spec.choices, f"{spec.label}. {spec.help}")
        self.segments.offer(spec.choices, tips)
        self.segments.chosen.connect(self._chosen)
        self.setLayout(column(label(spec.label), self.segments, gap=3))

    def show_value(self, value: str, data: Points) -> None:
        self.segments.select(value)

    def _chosen(self, key: str) -> None:
        self._emit(key)


class PairField(Field):
    def __init__(self, name: str, spec: ClassPair) -> None:
        super().__init__(name, spec)
        self._pairs: list[tuple[Any, ...]] = []
        self.picker = Picker(spec.label, spec.help)
        self.picker.setPlaceholderText("Choose a pair")
        self.picker.setMinimumWidth(100)
        self.picker.activated.connect(self._picked)
        self.setLayout(column(label(spec.label), self.picker, gap=3))

    def show_value(self, value: Any, data: Points) -> None:
        self._pairs = list(combinations([data.classes[c] for c in data.present], 2))
        words = {str(i): f"{a} and {b}" for i, (a, b) in enumerate(self._pairs)}
        same = [
            str(i) for i, pair in enumerate(self._pairs) if {*pair} == {*(value or ())}
        ]
        self.picker.offer(words, same[0] if same else None)

    def _picked(self, index: int) -> None:
        self._emit(self._pairs[index])


# A Position has no entry here: its control is a handle on the canvas.
FIELDS: dict[type[Spec], Callable[[str, Any], Field]] = {
    Number: NumberField,
    Switch: SwitchField,
    Choice: ChoiceField,
    ClassPair: PairField,
}
