"""The list of labs, with search."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem

from mlab.core.info import LabInfo
from mlab.labs import catalogue
from mlab.ui.theme import SIDEBAR_WIDTH, SMALL, font
from mlab.ui.widgets import column, described, label, row

_ID = Qt.ItemDataRole.UserRole


def matches(info: LabInfo, query: str) -> bool:
    scenes = (scene.title for scene in info.scenes.values())
    text = " ".join([info.id, info.title, info.group, *info.search, *scenes]).casefold()
    return all(word in text for word in query.casefold().split())


class Sidebar(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(SIDEBAR_WIDTH)
        self._current = ""
        self.search = described(QLineEdit(), "Find a lab", "By title or idea (Ctrl+K).")
        self.search.setPlaceholderText("Find a lab")
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._open_first)
        self.list = described(QListWidget(), "Labs")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemSelectionChanged.connect(self._selected)
        name = row(label("mlab", "title"), margins=(8, 0, 0, 0))
        self.setLayout(
            column(name, self.search, self.list, gap=6, margins=(10, 10, 10, 8))
        )

    def show_current(self, lab: str) -> None:
        if lab != self._current:
            self._current = lab
            self._fill()

    def found(self) -> list[LabInfo]:
        return [i for i in catalogue().values() if matches(i, self.search.text())]

    def _fill(self) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            group = None
            for info in self.found():
                if info.group != group:
                    self._add_heading(group := info.group)
                item = QListWidgetItem(info.title, self.list)
                item.setData(_ID, info.id)
                if info.id == self._current:
                    self.list.setCurrentItem(item)
            if group is None:
                self._add_heading("No lab matches")

    def _add_heading(self, text: str) -> None:
        item = QListWidgetItem(text, self.list)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(font(SMALL, bold=True))

    def _selected(self) -> None:
        for item in self.list.selectedItems():
            self._current = item.data(_ID)
            self.chosen.emit(self._current)

    def _open_first(self) -> None:
        query = self.search.text().strip().casefold()
        found = sorted(
            self.found(), key=lambda i: (query != i.id, query not in i.title.casefold())
        )
        if found:
            self.search.clear()
            self.search.clearFocus()
            self.chosen.emit(found[0].id)
