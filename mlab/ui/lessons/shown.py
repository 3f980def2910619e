"""Choosing which controls show, for a lesson's step or for the presenter."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidgetAction

from mlab.core.edits import Problem
from mlab.core.params import specs
from mlab.ui.panel.fields import FIELDS
from mlab.ui.widgets import Toggle, column, described, literal


def controls_of(problem: Problem, always: Collection[str] = ()) -> dict[str, str]:
    """The labels of those that apply now, by name."""
    params: Any = problem.params
    return {
        name: spec.label
        for name, spec in specs(params.__class__).items()
        if name in always or (type(spec) in FIELDS and spec.when(params, problem.data))
    }


class Shown(QPushButton):
    """A button whose menu is a list of switches, and stays open."""

    chosen = Signal(tuple)

    def __init__(self, text: str) -> None:
        super().__init__(literal(text))
        described(self, text, "Choose the controls that show.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setObjectName("menu")
        self.switches: dict[str, Toggle] = {}
        self._labels: Mapping[str, str] = {}
        self.setMenu(QMenu(self))

    def offer(self, labels: Mapping[str, str], chosen: Collection[str]) -> None:
        if labels != self._labels:
            self._labels = labels
            self.menu().clear()
            self.switches = {
                n: described(Toggle(text), text) for n, text in labels.items()
            }
            for switch in self.switches.values():
                switch.clicked.connect(self._switched)
            page, action = QFrame(), QWidgetAction(self.menu())
            page.setLayout(column(*self.switches.values(), gap=2, margins=(8, 4, 8, 4)))
            page.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if self.switches:
                page.setFocusProxy(next(iter(self.switches.values())))
            action.setDefaultWidget(page)
            self.menu().addAction(action)
        for name, switch in self.switches.items():
            switch.setChecked(name in chosen)

    def _switched(self) -> None:
        self.chosen.emit(tuple(n for n, s in self.switches.items() if s.isChecked()))
