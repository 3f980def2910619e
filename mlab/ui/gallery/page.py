"""The gallery."""

from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGridLayout,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from mlab.core.words import count
from mlab.ui.gallery import contents
from mlab.ui.gallery.cards import Card
from mlab.ui.lessons.files import drafts
from mlab.ui.widgets import (
    Buttons,
    button,
    column,
    described,
    holder,
    label,
    literal,
    row,
)
from mlab.ui.worker import Trouble

if TYPE_CHECKING:
    from mlab.ui.window import Window

_SHELVES = {"labs": "Labs", "lessons": "Lessons", "goals": "Challenges"}
_LEAST_WIDTH, _GAP, _MARGIN = 225, 14, 28


class Gallery(QFrame):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.setObjectName("stage")
        self._window, self._shelf, self._columns = window, "labs", 0
        self.cards: list[Card] = []
        self.search = described(
            QLineEdit(), "Search", "A lab, a lesson or an idea (Ctrl+K)."
        )
        self.search.setPlaceholderText("Search: KKT, dropout, mode collapse…")
        self.search.setMaximumWidth(330)
        self.shelves = Buttons("Shelves", "segments")
        self.shelves.offer(_SHELVES)
        self.shelves.setFixedWidth(270)
        self.draw = button(
            "Draw your own points", "An empty canvas: just click.", "primary"
        )
        self.resume = button("Continue", "Back to your last work (Esc).")
        self.open = button(
            "Open…", "A table, a picture, a saved run or a lesson (Ctrl+O)."
        )
        self.write = button("Write a lesson", "From any state of any lab.")
        self.drafts = button("Unsaved lessons", "Kept as drafts.", "offer")
        self.news = label(style="trouble", wrap=True)
        self.news.hide()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        top = row(
            label("mlab", "title"),
            self.shelves,
            self.search,
            None,
            self.open,
            self.write,
            gap=10,
        )
        top.insertSpacing(1, 10)
        top.setStretch(3, 9)
        head = column(
            top,
            row(self.draw, self.resume, self.drafts, self.news, None, gap=10),
            gap=12,
            margins=(_MARGIN, 14, _MARGIN, 8),
        )
        self.setLayout(column(head, self._scroll, gap=0))

        self.search.textChanged.connect(self.refill)
        self.search.returnPressed.connect(self._open_first)
        self.shelves.chosen.connect(self.show_shelf)
        self.draw.clicked.connect(window.start_drawing)
        self.resume.clicked.connect(window.show_lab)
        self.drafts.clicked.connect(self._show_drafts)
        self.open.clicked.connect(window.choose_file)
        self.write.clicked.connect(window.lessons.new)
        window.session.troubled.connect(self._troubled)
        QApplication.instance().focusChanged.connect(self._follow_focus)  # type: ignore[union-attr]

    def enter(self, last_work: str) -> None:
        self.resume.setText(literal(f"Continue: {last_work}"))
        self.resume.setVisible(bool(last_work))
        self.drafts.setText(
            count(unsaved := len(drafts(self._window.autosaves)), "unsaved lesson")
        )
        self.drafts.setVisible(unsaved > 0)
        self.news.hide()
        self.show_shelf(self._shelf)
        self.search.setFocus()

    def _show_drafts(self) -> None:
        self.show_shelf("lessons")

    def show_shelf(self, name: str) -> None:
        self._shelf = name
        self.search.clear() if self.search.text() else self.refill()

    def refill(self) -> None:
        window, query = self._window, self.search.text().strip()
        self.shelves.select(None if query else self._shelf)
        shelf = getattr(contents, self._shelf)
        found = list(contents.found(window, query) if query else shelf(window))
        self.cards, self._columns = [card for _, card in found], self._fitting
        body = column(gap=8, margins=(_MARGIN, 0, 0, 20))
        for heading, group in groupby(found, key=lambda entry: entry[0]):
            grid = QGridLayout()
            grid.setSpacing(_GAP)
            for number, (_, card) in enumerate(group):
                grid.addWidget(card, *divmod(number, self._columns))
            grid.setColumnStretch(self._columns, 1)
            body.addWidget(label(heading, "heading"))
            body.addLayout(grid)
        if not found:
            body.addWidget(label(f"Nothing matches “{query}”.", "heading"))
        body.addStretch(1)
        self._fit_cards()
        if old := self._scroll.takeWidget():
            old.deleteLater()  # a card's own click may have led here
        self._scroll.setWidget(holder(body, "stage"))

    @property
    def _fitting(self) -> int:
        return max(
            1, min(6, (self.width() - 2 * _MARGIN + _GAP) // (_LEAST_WIDTH + _GAP))
        )

    def _fit_cards(self) -> None:
        width = (self.width() - 2 * _MARGIN + _GAP) // self._columns - _GAP
        for card in self.cards:
            card.fit(width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_cards() if self._columns == self._fitting else self.refill()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.cards:
            self.cards[0].setFocus()
        elif event.key() == Qt.Key.Key_Escape:
            self.search.clear() if self.search.text() else self._window.show_lab()
        else:
            super().keyPressEvent(event)

    def _open_first(self) -> None:
        if self.cards and self.search.text().strip():
            self.cards[0].click()

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new in self.cards:
            self._scroll.ensureWidgetVisible(new, 0, 30)

    def _troubled(self, trouble: Trouble) -> None:
        if self.isVisible() and not trouble.good:
            self.news.setText(trouble.message)
            self.news.show()
