"""The robustness lab's window, by real events."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Handle
from tests.driver import pixels


def test_dragging_the_line_moves_it_without_training(open_window):
    app = open_window(mlab.Run("robustness", scene="line").step(3))
    app.drag(app.layers(Handle)[0].place, (1, -1.5))
    w1, w2, b = app.frame.problem.params.line
    assert w1 - 1.5 * w2 + b == pytest.approx(0, abs=0.1)
    assert (app.window.iteration, len(app.data)) == (3, 30)


def test_a_click_on_the_table_chooses_mask_and_attack(open_window):
    app = open_window(mlab.Run("robustness", scene="masks").step(3))
    pane = app.stage.companion
    pixels(pane)
    x, y = pane.painted[0][1].pixels((3, 0))
    QTest.mouseClick(pane, Qt.LeftButton, pos=QPoint(int(x), int(y)))
    params = app.settle().frame.problem.params
    assert (params.defence, params.attack) == ("ensemble", "adaptive")
