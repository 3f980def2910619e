"""Every model's accuracy on every fold, along one scale."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mlab.classroom.trial import Outcome
from mlab.ui.plots.furniture import ticks, width_of, write
from mlab.ui.theme import SMALL, TEXT, Theme

_KEYS = ("fold", "mean ± spread", "training")


def _mark(painter: QPainter, theme: Theme, key: str, at: QPointF, reach: float) -> None:
    """`reach` is half the length of the spread's bar."""
    painter.setPen(Qt.PenStyle.NoPen)
    if key == "fold":
        painter.setBrush(theme.colour("accent", 0.75))
        painter.drawEllipse(at, 2.8, 2.8)
    elif key == "training":
        painter.setPen(QPen(theme.colour("warn"), 1.8))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        corners = (-5, 0), (0, -5), (5, 0), (0, 5)
        painter.drawPolygon([at + QPointF(*corner) for corner in corners])
    else:
        painter.setBrush(theme.colour("accent", 0.2))
        painter.drawRoundedRect(QRectF(at.x() - reach, at.y() - 8, 2 * reach, 16), 3, 3)
        painter.fillRect(
            QRectF(at.x() - 1.25, at.y() - 8, 2.5, 16), theme.colour("ink")
        )


def paint_folds(
    outcomes: Mapping[str, Outcome | None], painter: QPainter, theme: Theme, box: QRectF
) -> None:
    """`outcomes` are by the models' titles."""
    title = [("Accuracy on each fold", "ink", True)]
    write(painter, theme, box.topLeft() + QPointF(10, 19), title, TEXT + 1)
    at = box.bottomLeft() + QPointF(18, -15)
    for key in _KEYS:
        _mark(painter, theme, key, at, 8)
        words = [(key, "muted", False)]
        at.setX(write(painter, theme, at + QPointF(12, 4), words, SMALL) + 20)

    area = box.adjusted(22 + max(map(width_of, outcomes)), 30, -24, -46)
    scored = [o for o in outcomes.values() if o and o.scores is not None]
    least = min((min(*o.scores, o.training or 1) for o in scored), default=0)  # type: ignore[misc]
    low = max(min(100 * least - 2, 90), 0)

    def x_of(share: float) -> float:
        return area.left() + area.width() * (100 * share - low) / (100 - low)

    for value, text in ticks((low, 100), area.width() / 44).items():
        x = x_of(value / 100)
        painter.fillRect(QRectF(x, area.top(), 1, area.height()), theme.colour("well"))
        below = QPointF(x - width_of(f"{text}%") / 2, area.bottom() + 14)
        write(painter, theme, below, [(f"{text}%", "muted", False)], SMALL)
    pitch = area.height() / len(outcomes)
    for row, (name, o) in enumerate(outcomes.items()):
        y, words = (
            area.top() + pitch * (row + 0.5),
            [(name, "ink" if o in scored else "muted", False)],
        )
        write(painter, theme, QPointF(box.left() + 10, y + 4), words, SMALL)
        if o is None or o.scores is None or o.mean is None:
            continue
        painter.save()
        painter.setClipRect(area.adjusted(-7, -9, 7, 9))
        reach = x_of(o.spread or 0) - x_of(0)
        _mark(painter, theme, _KEYS[1], QPointF(x_of(o.mean), y), reach)
        for score, rise in zip(
            o.scores, np.linspace(-6, 6, len(o.scores)), strict=True
        ):
            _mark(painter, theme, "fold", QPointF(x_of(score), y + rise), 0)
        _mark(painter, theme, "training", QPointF(x_of(o.training or 0), y), 0)
        painter.restore()
