"""The losses lab's gestures, by real events."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Handle


def click_beside(app, place):
    ((_, axes),) = app.stage.companion.painted
    pixel = QPoint(*axes.pixels(place).round().astype(int).tolist())
    QTest.mouseClick(app.stage.companion, Qt.LeftButton, pos=pixel)
    app.settle()


def drag_handle(app, name, to):
    (handle,) = (layer for layer in app.layers(Handle) if layer.param == name)
    app.drag(handle.place, to)
    return getattr(app.frame.problem.params, name)


def test_choosing_shaping_and_typing_a_loss(open_window):
    app = open_window("losses")
    assert drag_handle(app, "margin", (-2, 1)) == pytest.approx(-2, abs=0.03)
    assert app.window.results["loss"] == pytest.approx(3, abs=0.03)
    click_beside(app, (1, -6))
    assert app.frame.problem.params.loss == "slopes" and app.window.results["convex"]
    assert drag_handle(app, "left", (-0.5, 1.1)) == pytest.approx(-0.2, abs=0.05)
    assert not app.window.results["convex"]
    app.type_into(app.controls.form.fields["loss"].entry, "max(0, 1 - z)^2")
    assert app.window.results["convex"] and app.window.results["calibrated"]


def test_moving_the_posterior_and_a_score(open_window):
    app = open_window(mlab.Run("losses", scene="jump"))
    assert not app.stage.toolbar.isVisible()
    click_beside(app, (0.3, 0))
    assert app.window.results["minimiser"] == -1
    drag_handle(app, "score", (0, 1))
    assert app.window.results["own_risk"] == pytest.approx(1, abs=0.02)


def test_dragging_the_threshold(open_window):
    app = open_window(mlab.Run("losses", scene="bayes"))
    drag_handle(app, "threshold", (0.42, 0.3))
    assert app.window.results["excess"] < 1e-3
    click_beside(app, (2, 0.3))
    assert app.frame.problem.params.threshold == pytest.approx(2, abs=0.05)


def test_dragging_the_outlier_in(open_window):
    app = open_window(mlab.Run("losses", scene="outlier"))
    assert app.class_seen([(-7, -0.5), (1.3, -0.5)]).tolist() == [1, 1]
    app.drag((-10, 0), (-3, 0.4))
    assert app.window.results["errors"] == 1
    assert app.class_seen([(-7, -0.5), (1.3, -0.5)]).tolist() == [0, 1]
    assert len(app.click((-6, 0.5)).data) == 8
