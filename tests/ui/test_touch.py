"""Knobs and zones, on the canvas and beside it, added to a lab that has none."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Knobs, Plot, Zone
from mlab.ui.plots.touch import NumberBox


@pytest.fixture(params=["canvas", "beside"])
def touched(request, open_window):
    run = mlab.Run("svm", ([[-2, -2], [2, 2]], [0, 1]), C=2)
    usual = run.contract.picture

    def picture(m, view):
        layers = (
            Zone(np.array([(0.5, -1), (2, 1)]), lambda path: {"degree": len(path)}),
            Knobs(
                np.array([(-1.0, 0)]),
                np.array([m.params.C]),
                ["C"],
                lambda i, v: {"C": v},
                0.1,
            ),
        )
        if request.param == "canvas":
            return replace(drawn := usual(m, view), layers=drawn.layers + layers)
        return replace(
            usual(m, view), beside=Plot("", "", layers, (-2, 2), (-2, 2), share=0.6)
        )

    run.contract = replace(run.contract, picture=picture)
    app = open_window(run)
    if request.param == "canvas":
        return app, app.canvas.viewport(), app.at
    companion = app.stage.companion
    assert companion.grab().width() > app.canvas.width()
    axes = companion.painted[0][1]
    return (
        app,
        companion,
        lambda place: QPoint(*axes.pixels(place).astype(int).tolist()),
    )


def test_a_knob_is_typed_in_or_slid(touched):
    app, widget, at = touched
    for text, key, expected in ("0,5", Qt.Key_Return, 0.5), ("9", Qt.Key_Escape, 0.5):
        QTest.mouseClick(widget, Qt.LeftButton, pos=at((-1, 0)))
        box = app.settle().window.focusWidget()
        assert isinstance(box, NumberBox)
        QTest.keyClicks(box, text)
        assert expected == app.key(key).frame.problem.params.C
    QTest.mousePress(widget, Qt.LeftButton, pos=at((-1, 0)))
    for rise in (10, 20):
        QTest.mouseMove(widget, at((-1, 0)) - QPoint(0, rise))
    QTest.mouseRelease(widget, Qt.LeftButton, pos=at((-1, 0)) - QPoint(0, 20))
    assert (app.settle().frame.problem.params.C, len(app.data)) == (2.5, 2)
    assert app.press(app.stage.buttons["undo"]).frame.problem.params.C == 0.5


def test_a_zone_gets_the_whole_stroke(touched):
    app, widget, at = touched
    QTest.mousePress(widget, Qt.LeftButton, pos=at((1, 0)))
    for y in (0.2, 0.4, 0.6):
        QTest.mouseMove(widget, at((1, y)))
    QTest.mouseRelease(widget, Qt.LeftButton, pos=at((1, 0.6)))
    assert (app.settle().frame.problem.params.degree, len(app.data)) == (4, 2)
