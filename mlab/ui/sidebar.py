"""The list of labs, with search."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem

from mlab.classroom.search import Hit, search
from mlab.ui.theme import SIDEBAR_WIDTH, SMALL, font
from mlab.ui.widgets import column, described, label, row

_ID = Qt.ItemDataRole.UserRole


class Sidebar(QFrame):
    chosen = Signal(str, object)  # a lab, and one of its scenes or None

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(SIDEBAR_WIDTH)
        self._current = ""
        self.search = described(QLineEdit(), "Find a lab", "By title or idea (Ctrl+K).")
        self.search.setPlaceholderText("Find a lab or an idea")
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

    def found(self) -> list[Hit]:
        return search(self.search.text())

    def _fill(self) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            heading, searching = None, bool(self.search.text().strip())
            for hit in self.found():
                lab, scene = hit.lab, hit.scene
                under = lab.title if scene else "Labs" if searching else lab.group
                if under != heading:
                    self._add_heading(heading := under)
                item = QListWidgetItem((scene or lab).title, self.list)
                item.setData(_ID, f"{lab.id}/{scene.name if scene else ''}")
                if lab.id == self._current and not searching:
                    self.list.setCurrentItem(item)
            if heading is None:
                self._add_heading("Nothing matches")
        self.list.scrollToItem(self.list.currentItem())

    def _add_heading(self, text: str) -> None:
        item = QListWidgetItem(text, self.list)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(font(SMALL, bold=True))

    def _selected(self) -> None:
        for item in self.list.selectedItems():
            self._current, _, scene = item.data(_ID).partition("/")
            self.chosen.emit(self._current, scene or None)

    def _open_first(self) -> None:
        for hit in self.found()[:1]:
            self.search.clear()
            self.search.clearFocus()
            self.chosen.emit(hit.lab.id, hit.scene and hit.scene.name)
