"""Stochastic descent, by real events."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from tests.driver import pixels


def test_the_start_follows_clicks_and_drags_on_the_map(open_window):
    app = open_window(mlab.Run("sgd").finish())
    assert not app.stage.toolbar.isVisible()
    app.click((1, 1)).drag((1, 1), (-0.5, -0.3))
    assert app.frame.problem.params.start == pytest.approx((-0.5, -0.3), abs=0.02)
    assert app.window.iteration == 200
    app.pick(app.controls.form.fields["race"].picker, "schedule")
    assert list(app.window.results["paths"]) == ["Fixed", "1/k", "1/√k"]


def test_points_are_edited_with_the_map_beside_them(open_window):
    app = open_window(mlab.Run("sgd", ([[0], [1], [4]], [0, 2, 4])).finish())
    before = app.window.results["optimum"][0]
    app.click((3, 0.5))
    assert len(app.data) == 4 and app.window.results["optimum"][0] < before - 0.2
    pane = app.stage.companion
    pixels(pane)
    x, y = pane.painted[0][1].pixels((0.2, 1))
    QTest.mouseClick(pane, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    assert app.settle().frame.problem.params.start == pytest.approx((0.2, 1), abs=0.03)


def test_samples_and_the_start_share_a_centres_map(open_window):
    app = open_window(mlab.Run("sgd", scene="running-mean").finish())
    app.drag((6, 0), (4, 2)).drag((-1, 0), (0, -1))
    path = app.window.results["paths"]["1/k"]
    assert path[0] == pytest.approx((0, -1), abs=0.06)
    assert path[4] == pytest.approx((2.5, 1.5), abs=0.03)
