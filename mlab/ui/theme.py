"""Every colour, size and font."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QGuiApplication,
    QPainter,
    QPalette,
)
from PySide6.QtWidgets import QWidget

TEXT, SMALL, TITLE, CODE = 13, 12, 20, 12  # pixels
RADIUS = 10
WINDOW_SIZE = QSize(1440, 900)
SIDEBAR_WIDTH = 204
EDITOR_WIDTH = 296
THUMBNAIL = QSize(460, 276)  # twice the usual size on screen
SIDE_PLOT_HEIGHTS = (124, 200)  # least and most
TOOLBAR_HEIGHT = 44
PANEL_WIDTHS = (316, 356, 600)  # Controls, Theory, Code
LESSON_WIDTH = 400  # of the Controls tab, with a lesson's text in it
DOT = 10.0  # the diameter of a point
SHAPES = (  # by class
    *("circle", "diamond", "triangle", "square", "plus", "wedge"),
    *("star", "cross", "left", "right"),
)


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    colours: Mapping[str, str]
    tint: float  # how strongly a region takes its class's colour
    weight: float = 1.0  # of lines
    scale: float = 1.0  # of everything, for the presenter

    def colour(self, role: str, opacity: float = 1.0) -> QColor:
        colour = QColor(self.colours[role])
        colour.setAlphaF(opacity)
        return colour

    @property
    def style_sheet(self) -> str:
        template = Template((files("mlab.ui") / "style.qss").read_text("utf-8"))
        sizes = {"text": TEXT, "small": SMALL, "title": TITLE, "radius": RADIUS}
        sheet = template.substitute(self.colours, **sizes)
        return re.sub(
            r"(\d+)px", lambda px: f"{round(int(px[1]) * self.scale)}px", sheet
        )

    @property
    def on_paper(self) -> str:
        """The name of the theme to export in."""
        return "dark" if self.name == "dark" else "light"

    @property
    def palette(self) -> QPalette:
        """For the little that the style sheet leaves to Qt."""
        palette = QPalette(self.colour("card"), self.colour("page"))
        palette.setColor(QPalette.ColorRole.Link, self.colour("accent"))
        return palette


def _theme(name: str, tint: float, classes: str, **roles: str) -> Theme:
    by_class = {f"class{i}": colour for i, colour in enumerate(classes.split())}
    return Theme(name, roles | by_class, tint)


LIGHT = _theme(
    "light",
    0.22,
    "#2563eb #e8720c #0d9b73 #c8489b #6b5b3e #2fb3dc #d1352b #8aa316 #7a4bd1 #55657d",
    page="#f4f6fa",
    card="#ffffff",
    well="#eceff5",
    line="#d9dfe9",
    ink="#1b2230",
    muted="#626d82",
    faint="#a3acbd",
    accent="#2563eb",
    on_accent="#ffffff",
    wash="#e6eeff",
    good="#13804a",
    bad="#d12d3a",
    warn="#a86200",
    primal="#7c3aed",
    dual="#0b7f7c",
)
DARK = _theme(
    "dark",
    0.28,
    "#5b9bff #ff9b3d #35d0a0 #f07cc6 #d9cc7a #8be3fa #ff6b62 #a9d92e #b08cff #aab6c9",
    page="#10141c",
    card="#1a202c",
    well="#262e3e",
    line="#323c4f",
    ink="#e8ecf4",
    muted="#9aa6bb",
    faint="#5d6980",
    accent="#6ba3ff",
    on_accent="#0c1322",
    wash="#233454",
    good="#4fd68d",
    bad="#ff7580",
    warn="#f5b84f",
    primal="#b494ff",
    dual="#3fd4cf",
)
# For a dim projector, or poor sight: black on white, and no colour that is pale.
CONTRAST = replace(
    _theme(
        "contrast",
        0.3,
        "#0030c8 #d95f00 #007a52 #b0208a #4d3800 "
        "#007fa8 #c00000 #5f7300 #5a1fb8 #303c50",
        page="#ffffff",
        card="#ffffff",
        well="#dcdcdc",
        line="#4a4a4a",
        ink="#000000",
        muted="#242424",
        faint="#6e6e6e",
        accent="#0030c8",
        on_accent="#ffffff",
        wash="#dbe5ff",
        good="#00602d",
        bad="#b00016",
        warn="#7a4300",
        primal="#5a12c9",
        dual="#00615e",
    ),
    weight=1.4,
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK, CONTRAST)}
CHOICES = {
    "system": "Follow the system",
    "light": "Light",
    "dark": "Dark",
    "contrast": "High contrast",
}


def system_is_dark() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


def resolve(choice: str) -> Theme:
    return THEMES.get(choice) or (DARK if system_is_dark() else LIGHT)


def theme_of(widget: QWidget) -> Theme:
    window = widget.window()  # a dialog takes its parent's
    return getattr((window.parentWidget() or window).window(), "theme", LIGHT)


def scale_of(widget: QWidget) -> float:
    """A canvas with too little room for its diagram has a `shrink` of its own."""
    return theme_of(widget).scale * getattr(widget, "shrink", 1)


@contextmanager
def painting(widget: QWidget) -> Iterator[tuple[QPainter, QRectF]]:
    """A magnified painter, and the widget's box in its units."""
    scale = scale_of(widget)
    with QPainter(widget) as painter:
        painter.scale(scale, scale)
        yield painter, QRectF(0, 0, widget.width() / scale, widget.height() / scale)


@cache
def load_fonts() -> None:
    for file in (files("mlab.resources") / "fonts").iterdir():
        if file.name.endswith((".otf", ".ttf")):
            QFontDatabase.addApplicationFontFromData(file.read_bytes())


def forget_fonts() -> None:
    """They die with the application that loaded them."""
    load_fonts.cache_clear()
    font.cache_clear()


@cache
def font(size: int = TEXT, *, bold: bool = False, mono: bool = False) -> QFont:
    chosen = QFont("JetBrains Mono" if mono else "Inter")
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    chosen.setFeature(QFont.Tag("calt"), 0)  # it would redraw <= and -> as other signs
    return chosen
