"""Choosing what to export, beside a picture of it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from mlab.core.errors import InputError
from mlab.ui.export.page import SIDE, Look, usual_size
from mlab.ui.jobs import Job
from mlab.ui.widgets import (
    Buttons,
    Toggle,
    button,
    column,
    holder,
    label,
    row,
    whole_number,
)

_KINDS = {
    ".png": ("PNG", "A picture of any size. Text and lines scale with it."),
    ".svg": ("SVG", "Vector lines and text, for editing and for the web."),
    ".pdf": ("PDF", "Vector lines and text, for slides and papers."),
    ".gif": ("GIF", "The whole timeline, as an animation that loops."),
    ".mp4": ("MP4", "The whole timeline, as a video. It needs ffmpeg."),
    ".csv": ("CSV", "The data and predictions, with the history in a second file."),
    ".py": ("Script", "Python that repeats this run without mlab, from the same code."),
}
_PREVIEW = QSize(560, 360)


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        draw: Callable[[Look, Callable[[QImage], None]], Job],
        export: Callable[[str, str, Look], None],
        copy: Callable[[Look], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._draw, self._export, self._copy = draw, export, copy
        self._suffix, self._theme = ".png", "light"
        self._job: Job | None = None
        self.kinds = Buttons("Format", "segments")
        self.kinds.offer({suffix: word for suffix, (word, _) in _KINDS.items()})
        self.kinds.chosen.connect(self.choose)
        self.about = label(style="note")
        self.picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setObjectName("well")
        self.picture.setAccessibleName("Preview")
        self.picture.setFixedSize(_PREVIEW + QSize(16, 16))
        self.sides = [
            whole_number(name, int(SIDE.min), int(SIDE.max))
            for name in ("Width", "Height")
        ]
        self.themes = Buttons("Theme", "segments")
        self.themes.offer({"light": "Light", "dark": "Dark"})
        self.themes.setFixedWidth(120)
        self.themes.chosen.connect(self._choose_theme)
        self.plots = Toggle("Side plots")
        self.plots.setChecked(True)
        self.plots.clicked.connect(self._refresh)
        for side in self.sides:
            side.valueChanged.connect(self._refresh)
        size = row(label("Size"), self.sides[0], label("×"), self.sides[1])
        self.options = holder(row(size, None, self.themes, None, self.plots))
        self.copy = button("Copy picture", "To the clipboard (Ctrl+Shift+C).")
        self.copy.clicked.connect(self._copy_clicked)
        cancel, self.save = button("Cancel"), button("Export…", "", "primary")
        cancel.clicked.connect(self.reject)
        self.save.clicked.connect(self._export_clicked)
        self.save.setDefault(True)
        foot = row(self.copy, None, cancel, self.save)
        parts = self.kinds, self.about, self.picture, self.options, foot
        self.setLayout(column(*parts, gap=10, margins=(16, 16, 16, 14)))
        self.choose(".png")

    def offer(self, theme: str) -> None:
        self.open()
        self._choose_theme(theme)

    def choose(self, suffix: str) -> None:
        shown = tuple(side.value() for side in self.sides)
        if shown in (usual_size(self._suffix), (SIDE.min, SIDE.min)):
            for side, length in zip(self.sides, usual_size(suffix), strict=True):
                side.setValue(length)
        self._suffix = suffix
        self.kinds.select(suffix)
        for part in (self.options, self.picture, self.copy):
            part.setEnabled(suffix not in (".csv", ".py"))
        self._refresh()

    def _choose_theme(self, theme: str) -> None:
        self._theme = theme
        self.themes.select(theme)
        self._refresh()

    def _look(self) -> Look:
        width, height = (side.value() for side in self.sides)
        return Look((width, height), self._theme, self.plots.isChecked())

    def _refresh(self) -> None:
        try:
            look, fault = self._look(), ""
        except InputError as error:
            fault = str(error)
        self.about.setText(fault or _KINDS[self._suffix][1])
        self.save.setEnabled(not fault)
        if self._job:
            self._job.cancelled = True
        if self.isVisible() and not fault:
            room = _PREVIEW * self.devicePixelRatioF()
            small = QSize(*look.size).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
            size = max(small.width(), 16), max(small.height(), 16)
            self._job = self._draw(replace(look, size=size), self._drawn)

    def _drawn(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(QPixmap.fromImage(image))

    def _copy_clicked(self) -> None:
        if self.save.isEnabled():
            self.accept()
            self._copy(self._look())

    def _export_clicked(self) -> None:
        self.accept()
        self._export(self._suffix, _KINDS[self._suffix][0], self._look())
