"""The controls for one swept parameter: which it is, over what range, in how many."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from mlab.classroom.sweep import USUAL_COUNT, scale_of, usual_range, values_of
from mlab.core.errors import InputError
from mlab.core.params import specs
from mlab.ui.widgets import Picker, described, holder, label, row, whole_number

MOST_VALUES = 12


class Axis(QFrame):
    changed = Signal()

    def __init__(self, word: str, scale: float) -> None:
        super().__init__()
        self.params: Any = None  # the lab's class of them
        self._ends = "", ""  # as last entered, so that typing starts no runs
        self.picker = Picker(word, "The parameter to vary.")
        self.picker.setMaximumWidth(round(160 * scale))
        self.picker.activated.connect(self._picked)
        self.ends = [described(QLineEdit(), name) for name in ("From", "To")]
        for end in self.ends:
            end.setFixedWidth(round(66 * scale))
            end.setAlignment(Qt.AlignmentFlag.AlignRight)
            end.editingFinished.connect(self._entered)
        self.count = whole_number("How many values", 2, MOST_VALUES, USUAL_COUNT)
        self.count.setFixedWidth(round(40 * scale))
        self.count.valueChanged.connect(self.changed)
        parts = self.ends[0], label("to"), self.ends[1], label("in"), self.count
        self._range = holder(row(*parts))
        self.setLayout(row(label(word), self.picker, self._range))

    @property
    def name(self) -> str:
        return self.picker.currentData() or ""

    def offer(self, params: Any, names: list[str]) -> None:
        """The choice stays while the lab does. The name "" stands for none."""
        known, same = specs(params), params is self.params
        chosen, self.params = self.name if same else names[0], params
        listed = dict.fromkeys([*names, chosen])
        self.picker.offer(
            {n: known[n].label if n else "Nothing" for n in listed}, chosen
        )
        if not same:
            self._fill()

    def set_count(self, count: int) -> None:
        with QSignalBlocker(self.count):
            self.count.setValue(count)

    def values(self, params: Any) -> list[Any]:
        if not scale_of(specs(self.params)[self.name]):
            return values_of(self.name, params)
        try:
            first, last = (float(end.replace("−", "-")) for end in self._ends)
        except ValueError:
            name = self.picker.currentText()
            raise InputError(
                f"Each end of the range of {name} must be a number."
            ) from None
        return values_of(self.name, params, (first, last), self.count.value())

    def _fill(self) -> None:
        scale = scale_of(specs(self.params)[self.name]) if self.name else None
        self._range.setVisible(scale is not None)
        if scale:
            first, last = usual_range(scale)
            self._ends = f"{first:g}", f"{last:g}"
            for end, text in zip(self.ends, self._ends, strict=True):
                end.setText(text)

    def _picked(self) -> None:
        self._fill()
        self.changed.emit()

    def _entered(self) -> None:
        self._ends = self.ends[0].text(), self.ends[1].text()
        self.changed.emit()
