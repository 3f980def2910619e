"""The two pictures in the preview: the table's first rows, and its points."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QWidget

from mlab.core.figure import Dots, Plot
from mlab.core.points import Points, kind_of
from mlab.core.view import Home
from mlab.data.tables.table import Column, Table
from mlab.ui.plots import furniture
from mlab.ui.plots.side import paint_plot
from mlab.ui.plots.surface import marker_scale
from mlab.ui.theme import RADIUS, SMALL, theme_of
from mlab.ui.widgets import described

_ROWS, _COLUMNS, _DOTS = 30, 40, 3_000


def _shown(column: Column, value: float) -> str:
    if math.isnan(value):
        return "missing"
    return f"{value:.10g}" if column.words is None else str(column.label(value))[:200]


class Grid(QTableWidget):
    """The cells as they were understood, so that a misreading shows."""

    def __init__(self) -> None:
        super().__init__()
        described(self, "The first rows")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(22)
        self.horizontalHeader().setMaximumSectionSize(190)

    def show_table(self, table: Table, roles: dict[str, str]) -> None:
        """`roles` says what each chosen column is used as."""
        theme, rows = theme_of(self), min(len(table), _ROWS)
        columns = [
            c for i, c in enumerate(table.columns) if i < _COLUMNS or c.name in roles
        ]
        self.setRowCount(rows)
        self.setColumnCount(len(columns))
        for place, column in enumerate(columns):
            role, missing = roles.get(column.name), len(table) - int(column.known.sum())
            facts = [
                f"▸ {role}" if role else column.kind,
                *[f"{missing:,} missing"] * bool(missing),
            ]
            self.setHorizontalHeaderItem(
                place, QTableWidgetItem(f"{column.title}\n{', '.join(facts)}")
            )
            side = (
                Qt.AlignmentFlag.AlignLeft
                if column.words
                else Qt.AlignmentFlag.AlignRight
            )
            for row, value in enumerate(column.values[:rows].tolist()):
                item = QTableWidgetItem(_shown(column, value))
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                item.setBackground(theme.colour("wash" if role else "card"))
                item.setForeground(theme.colour("warn" if math.isnan(value) else "ink"))
                self.setItem(row, place, item)
        self.resizeColumnsToContents()
        spare = (self.window().width() - 50 - self.horizontalHeader().length()) // len(
            columns
        )
        for place in range(len(columns) * (spare > 0)):
            self.setColumnWidth(place, self.columnWidth(place) + spare)


def _coloured(data: Points) -> tuple[Dots, dict[int, str]]:
    """The dots, and the name of each colour. Heights are split at their median."""
    if kind_of(data) == "heights":
        median = np.median(data.y)
        names = {0: f"≤ {median:.4g}", 1: f"> {median:.4g}"}
        return Dots(data.plane, (data.y > median).astype(int)), names
    present = data.present if len(data.present) > 1 else []
    return Dots.of(data), {index: data.class_name(index) for index in present}


class Scatter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The points")
        self.setMinimumSize(380, 230)
        self.data: Points | None = None

    def show_points(self, data: Points | None) -> None:
        self.data = data
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box, data = theme_of(self), QRectF(self.rect()), self.data
        with QPainter(self) as painter:
            furniture.card(painter, theme, box, RADIUS)
            if data is None:
                return
            dots, named = _coloured(data)
            for row, (index, name) in enumerate(named.items()):
                name = furniture.elided(name, 84)
                entry = Dots(np.zeros((1, 2)), np.array([index]), label=name)
                at = QPointF(box.right() - 116, 42 + 18 * row)
                furniture.legend_entry(painter, theme, at, entry)
            some = slice(None, None, 1 + len(data) // _DOTS)
            size = 0.8 * marker_scale(len(data))
            view = Home(data.plane, None, tools=False).view(400, 300)
            across, up = (
                furniture.elided(n, box.width() - 140, bold=True) for n in data.names
            )
            layers = (Dots(dots.places[some], dots.classes[some], size=size),)
            plot = Plot(up, "", layers, view.xlim, view.ylim, yticks=None if up else {})
            area = box.adjusted(0, 0, -110 * bool(named), -18)
            paint_plot(painter, theme, area, plot)
            at = QPointF(
                area.right() - 12 - furniture.width_of(across, bold=True),
                box.bottom() - 9,
            )
            furniture.write(painter, theme, at, [(across, "ink", True)], SMALL)
