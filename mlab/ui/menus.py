"""The menu bar, which also holds every shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton

from mlab.core.edits import Duplicate
from mlab.core.points import MAX_CLASSES
from mlab.labs import catalogue
from mlab.ui import about, theme
from mlab.ui.panel.tabs import TABS
from mlab.ui.plots.toolbar import TOOLS

if TYPE_CHECKING:
    from mlab.ui.window import Window

_EDITS = (
    ("undo", "&Undo", "Ctrl+Z"),
    ("redo", "&Redo", "Ctrl+Shift+Z; Ctrl+Y"),
    ("clear", "&Clear the points", "Ctrl+Del"),
)
_MOVES = (
    ("play", "&Play or pause", "Space"),
    ("step", "&Step", "Right"),
    ("phase", "Step one p&hase", "Shift+Right"),
    ("epoch", "Step one &epoch", "Ctrl+Right"),
    ("back", "&Back", "Left"),
    ("reset", "&Reset", "R"),
)


class Menus(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._effects: dict[QAction, Callable[[], object]] = {}
        self._twins: dict[QAction, QPushButton] = {}
        stage, bar = window.stage, window.menuBar()

        self._add(bar.addMenu("&File"), "&Quit", "Ctrl+Q", window.close)

        menu = bar.addMenu("&Edit")
        for name, text, keys in _EDITS:
            self._twins[self._add(menu, text, keys, stage.moves[name])] = stage.buttons[
                name
            ]
        duplicate = partial(window.session.edit, [Duplicate()])
        self._add(menu, "&Duplicate the points", "", duplicate)
        menu.addSeparator()
        for index in range(MAX_CLASSES):
            choose = partial(stage.toolbar.choose_class, index)
            self._add(menu, f"Draw class {index + 1}", str((index + 1) % 10), choose)
        for tool, word in TOOLS.items():
            self._add(menu, word, word[0], partial(stage.toolbar.toggle_tool, tool))

        menu = bar.addMenu("&Lab")
        self._add(menu, "&Find a lab", "Ctrl+K", window.find_lab)
        menu.addSeparator()
        for info in catalogue().values():
            self._add(menu, info.title, "", partial(window.open_lab, info.id))

        menu, transport = bar.addMenu("&Run"), stage.transport
        for name, text, keys in _MOVES:
            action = self._add(menu, text, keys, transport.moves[name])
            self._twins[action] = transport.buttons[name]

        menu = bar.addMenu("&View")
        self._add(menu, "&Fit the points", "F", stage.canvas.fit)
        self._add(menu, "Zoom &in", "+; =", partial(stage.canvas.zoom, 1.25))
        self._add(menu, "Zoom &out", "-", partial(stage.canvas.zoom, 0.8))
        menu.addSeparator()
        for number, (tab, word) in enumerate(TABS.items(), 1):
            self._add(menu, word, f"Ctrl+{number}", partial(window.panel.show_tab, tab))
        menu.addSeparator()
        self.themes, group = {}, QActionGroup(self)
        for choice, word in theme.CHOICES.items():
            action = self._add(menu, word, "", partial(window.set_theme, choice))
            action.setCheckable(True)
            self.themes[choice] = group.addAction(action)

        menu = bar.addMenu("&Help")
        self._add(menu, "&Mouse and keys", "F1", self._show_keys)
        self._add(menu, "&About mlab", "", partial(about.show_about, window))

    def refresh(self) -> None:
        """An entry is live when its button is."""
        for action, twin in self._twins.items():
            action.setEnabled(twin.isEnabled() and twin.isVisibleTo(self._window))

    def _add(
        self, menu: QMenu, text: str, keys: str, effect: Callable[[], object]
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys.split("; ") if key])
        action.triggered.connect(self._triggered)
        self._effects[action] = effect
        return action

    def _triggered(self) -> None:
        action = self.sender()
        assert isinstance(action, QAction)
        self._effects[action]()

    def _show_keys(self) -> None:
        native = QKeySequence.SequenceFormat.NativeText
        keys = {
            action.text().replace("&", ""): action.shortcut().toString(native)
            for action in self._effects
            if action.shortcuts()
        }
        about.show_keys(self._window, keys)
