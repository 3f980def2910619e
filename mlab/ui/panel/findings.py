"""The formulas filled in with the user's numbers, and the live checks."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFontMetricsF,
    QImage,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from mlab.core.checks import Check
from mlab.core.figure import Formula
from mlab.ui.panel.typeset import to_image, to_svg
from mlab.ui.session import Session
from mlab.ui.theme import SMALL, TEXT, Theme, font, painting, scale_of, theme_of

_INDENT = 26
# Each state has a sign as well as a colour.
_BADGES: dict[str, tuple[str, list[list[tuple[float, float]]]]] = {
    "holds": ("good", [[(-3.5, 0), (-1, 2.5), (3.5, -2.5)]]),
    "violated": ("bad", [[(-3, -3), (3, 3)], [(-3, 3), (3, -3)]]),
    "pending": ("warn", [[(0, -4), (0, 0.5), (3, 2)]]),
    "not-applicable": ("muted", [[(-3, 0), (3, 0)]]),
}


class Findings(QWidget):
    """Painted by hand: labels would lay the whole panel out again on every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Formulas and checks")
        self.formulas: tuple[Formula, ...] = ()
        self.checks: tuple[Check, ...] = ()
        self._session = session
        self._svgs: dict[str, str | None] = {}
        self._images: dict[tuple[str, Theme, float], QImage] = {}

    def show_findings(
        self, formulas: tuple[Formula, ...], checks: tuple[Check, ...]
    ) -> None:
        self.formulas = formulas
        self.checks = tuple(sorted(checks, key=lambda c: c.state == "not-applicable"))
        for formula in formulas:
            if formula.latex not in self._svgs:
                self._svgs[formula.latex] = None
                self._session.later(
                    partial(to_svg, formula.latex),
                    partial(self._typeset, formula.latex),
                )
        said = [f"{c.name}: {c.state}. {c.detail}" for c in self.checks]
        self.setAccessibleDescription("\n".join([*(f.filled for f in formulas), *said]))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as (painter, _):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._lay_out(painter)

    def _typeset(self, latex: str, svg: str) -> None:
        self._svgs[latex] = svg
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(round(self._lay_out(None) * scale_of(self)))
        self.update()

    def _image(self, latex: str) -> QImage | None:
        theme, ratio = theme_of(self), self.devicePixelRatioF() * scale_of(self)
        if (svg := self._svgs[latex]) and (latex, theme, ratio) not in self._images:
            self._images[latex, theme, ratio] = to_image(
                svg, theme.colours["ink"], ratio
            )
        return self._images.get((latex, theme, ratio))

    def _lay_out(self, painter: QPainter | None) -> float:
        """Returns the height. Without a painter it only measures."""
        theme, y = theme_of(self), 0.0

        def say(
            text: str, colour: str, size: int, x: float = 0, bold: bool = False
        ) -> None:
            nonlocal y
            chosen, wrap = font(size, bold=bold), Qt.TextFlag.TextWordWrap
            box = QRectF(x, y, self.width() / theme.scale - x, 200)
            if painter:
                painter.setFont(chosen)
                painter.setPen(theme.colour(colour))
                painter.drawText(box, wrap, text)
            y += QFontMetricsF(chosen).boundingRect(box, wrap, text).height() + 1

        if self.formulas:
            y += 8
            say("With your numbers", "muted", SMALL, bold=True)
        for formula in self.formulas:
            y += 4
            image = self._image(formula.latex)
            if painter and image:
                painter.drawImage(QPointF(0, round(y)), image)
            y += image.deviceIndependentSize().height() + 2 if image else 22
            say(formula.filled, "ink", TEXT, x=2)
        if self.checks:
            y += 12
            say("Theorems, checked live", "muted", SMALL, bold=True)
        for check in self.checks:
            y += 5
            if painter:
                _badge(painter, theme, QPointF(9, y + 9), check.state)
            say(
                check.name,
                "muted" if check.state == "not-applicable" else "ink",
                TEXT,
                _INDENT,
            )
            say(check.detail, "muted", SMALL, _INDENT)
        return y + 4


def _badge(painter: QPainter, theme: Theme, centre: QPointF, state: str) -> None:
    colour, strokes = _BADGES[state]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour, 0.17))
    painter.drawEllipse(centre, 9, 9)
    painter.setPen(QPen(theme.colour(colour), 1.6))
    for stroke in strokes:
        painter.drawPolyline([centre + QPointF(*point) for point in stroke])
