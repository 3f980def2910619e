"""Writing a challenge's conditions, by picking from the run's own numbers."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from mlab.classroom.challenge import RELATIONS, Condition
from mlab.classroom.wording import spec_of, title_of, value_in_words
from mlab.ui.widgets import Picker, button, column, described, empty, row

_LIKELY = "test_accuracy", "accuracy", "mse", "loss"  # for a first condition


def read_value(
    text: str, name: str, known: Mapping[str, Any], params: Any
) -> dict[str, Any]:
    """As people type it: 0,5 or 90%, on or off, a choice, or another quantity."""
    typed = text.strip().casefold()
    figures = typed.replace("−", "-").replace(",", ".").replace("∞", "inf")
    try:
        number = float(figures.removesuffix("%")) / (100 if typed.endswith("%") else 1)
        if number == number and not isinstance(known.get(name), str):
            return {"value": number}
    except ValueError:
        pass
    if typed in ("on", "off", "true", "false", "yes", "no") and isinstance(
        known.get(name), bool
    ):
        return {"value": typed in ("on", "true", "yes")}
    for value, word in getattr(spec_of(name, params), "choices", {}).items():
        if typed in (value.casefold(), word.casefold()):
            return {"value": value}
    for other in known:
        if typed in (other.casefold(), title_of(other, params).casefold()):
            return {"other": other}
    return {"value": text.strip()}


class ConditionRow(QFrame):
    changed = Signal()
    removed = Signal(object)

    def __init__(
        self, condition: Condition, known: Mapping[str, Any], params: Any
    ) -> None:
        super().__init__()
        self._known, self._params, self.condition = known, params, condition
        self.quantity = Picker("Quantity", "A result or a setting of the run.")
        self.quantity.setSizeAdjustPolicy(
            Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        titles = {n: title_of(n, params) for n in (*known, condition.quantity)}
        self.quantity.offer(titles, condition.quantity)
        self.quantity.view().setMinimumWidth(220)
        self.relation = Picker("Relation")
        self.relation.offer(
            {r: sign for r, (sign, _) in RELATIONS.items()}, condition.relation
        )
        self.value = described(
            QLineEdit(maxLength=100), "Value", "A number, a word, or another quantity."
        )
        self.value.setFixedWidth(64)
        other = condition.other and title_of(condition.other, params)
        self.value.setText(
            other
            or value_in_words(condition.quantity, condition.value, params).replace(
                ",", ""
            )
        )
        self.remove = button("✕", "Remove this condition.", "fold")
        self.remove.setAccessibleName("Remove")
        self.setLayout(
            layout := row(self.quantity, self.relation, self.value, self.remove, gap=3)
        )
        layout.setStretch(0, 1)
        self.quantity.activated.connect(self._quantity_picked)
        self.relation.activated.connect(self._read)
        self.value.textEdited.connect(self._read)
        self.remove.clicked.connect(self._remove)

    def _quantity_picked(self) -> None:
        """Its present value is a likely one to want."""
        name = self.quantity.currentData()
        now = self._known.get(name)
        self.value.setText(value_in_words(name, now, self._params).replace(",", ""))
        if isinstance(now, str | bool):
            self.relation.setCurrentIndex(self.relation.findData("=="))
        self._read()

    def _read(self) -> None:
        name = self.quantity.currentData()
        right = read_value(self.value.text(), name, self._known, self._params)
        self.condition = Condition(name, self.relation.currentData(), **right)
        self.changed.emit()

    def _remove(self) -> None:
        self.removed.emit(self)


class Conditions(QWidget):
    changed = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[ConditionRow] = []
        self._known: Mapping[str, Any] = {}
        self._params: Any = None
        self._list = column(gap=3)
        self.add = button("Add a condition", "All of them must hold at once.", "fold")
        self.add.clicked.connect(self._add)
        self.setLayout(column(self._list, self.add, gap=3))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(line.condition for line in self.rows)

    def show_conditions(
        self, conditions: tuple[Condition, ...], known: Mapping[str, Any], params: Any
    ) -> None:
        stale = (conditions, known.keys()) != (self.conditions, self._known.keys())
        self._known, self._params = known, params
        self.add.setEnabled(bool(known))
        if stale:
            empty(self._list)
            self.rows = [
                ConditionRow(condition, known, params) for condition in conditions
            ]
            for line in self.rows:
                line.changed.connect(self._emit)
                line.removed.connect(self._remove)
                self._list.addWidget(line)
        for line in self.rows:
            line._known = known

    def _emit(self) -> None:
        self.changed.emit(self.conditions)

    def _add(self) -> None:
        numbers = [n for n, value in self._known.items() if isinstance(value, float)]
        name = next((n for n in (*_LIKELY, *numbers) if n in numbers), "points")
        now = float(f"{self._known[name]:.3g}")
        self.changed.emit(
            (
                *self.conditions,
                Condition(
                    name,
                    "<=" if name in _LIKELY[2:] else ">=",
                    now if now == now else 0,
                ),
            )
        )

    def _remove(self, line: ConditionRow) -> None:
        self.changed.emit(tuple(r.condition for r in self.rows if r is not line))
