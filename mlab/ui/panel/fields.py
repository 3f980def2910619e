"""One control for each kind of parameter."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout

from mlab.core.params import (
    Choice,
    ClassPair,
    Number,
    Numbers,
    Proportions,
    Several,
    Spec,
    Switch,
    Typed,
    Words,
)
from mlab.core.points import Points
from mlab.data.models import Model, titles
from mlab.ui.panel.entries import Field, NumberField, NumbersField, TypedField
from mlab.ui.panel.writing import WordsField
from mlab.ui.widgets import (
    Buttons,
    Picker,
    Toggle,
    button,
    column,
    described,
    label,
    row,
)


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


class SegmentsField(Field):
    def __init__(self, name: str, spec: Choice) -> None:
        super().__init__(name, spec)
        self.segments = Buttons(spec.label, "segments")
        tips = dict.fromkeys(spec.choices, f"{spec.label}. {spec.help}")
        self.segments.offer(spec.choices, tips)
        self.segments.chosen.connect(self._emit)
        if sum(len(word) + 3 for word in (spec.label, *spec.choices.values())) < 36:
            layout = row(label(spec.label), self.segments, gap=10)
            layout.setStretch(1, 1)
            self.setLayout(layout)
        else:
            self.setLayout(column(label(spec.label), self.segments, gap=3))

    def show_value(self, value: str, data: Points) -> None:
        self.segments.select(value)


class PickerField(Field):
    def __init__(self, name: str, spec: Choice) -> None:
        super().__init__(name, spec)
        self._choices = spec.choices
        self.picker = Picker(spec.label, spec.help)
        self.picker.activated.connect(self._picked)
        self.setLayout(layout := row(label(spec.label), self.picker, gap=10))
        layout.setStretch(1, 1)

    def show_value(self, value: str, data: Points) -> None:
        self.picker.offer(self._choices, value)

    def _picked(self) -> None:
        self._emit(self.picker.currentData())


class ModelField(PickerField):
    folder_wanted = Signal(str)

    def show_value(self, value: str, data: Points) -> None:
        own = {} if value in self._choices else titles(value)
        self.picker.offer({**self._choices, **own, "": "From a folder…"}, value)

    def _picked(self) -> None:
        if self.picker.currentData():
            super()._picked()
        else:
            self.folder_wanted.emit(self.name)


def _choice_field(name: str, spec: Choice) -> Field:
    return (SegmentsField if len(spec.choices) <= 3 else PickerField)(name, spec)


class SeveralField(Field):
    def __init__(self, name: str, spec: Several) -> None:
        super().__init__(name, spec)
        self._chosen: tuple[str, ...] = ()
        self.buttons = {
            key: button(w, spec.help, "chip") for key, w in spec.choices.items()
        }
        grid = QGridLayout()
        grid.setSpacing(4)
        for number, made in enumerate(self.buttons.values()):
            made.setCheckable(True)
            made.clicked.connect(self._clicked)
            grid.addWidget(made, *divmod(number, 3))
        self.setLayout(column(label(spec.label), grid, gap=3))

    def show_value(self, value: tuple[str, ...], data: Points) -> None:
        self._chosen = value
        for key, made in self.buttons.items():
            made.setChecked(key in value)

    def _clicked(self) -> None:
        order = dict.fromkeys((*self._chosen, *self.buttons))
        self._emit([key for key in order if self.buttons[key].isChecked()])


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


# A spec with no entry here, such as a Position, has its control on the canvas.
FIELDS: dict[type[Spec], Callable[[str, Any], Field]] = {
    Number: NumberField,
    Switch: SwitchField,
    Choice: _choice_field,
    Several: SeveralField,
    Numbers: NumbersField,
    Proportions: NumbersField,
    Typed: TypedField,
    ClassPair: PairField,
    Model: ModelField,
    Words: WordsField,
}
