"""The polynomial lab's window, by real events."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from tests.driver import pixels


def opened(open_window, scene):
    return open_window(mlab.Run("polynomial", scene=scene))


def click_degree(app, widget, degree):
    pixels(widget)
    plot, axes = widget.painted[0]
    x, y = axes.pixels((degree, sum(plot.ylim) / 2))
    QTest.mouseClick(widget, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    return app.settle().window.results


def test_a_click_on_a_bar_chooses_its_degree(open_window):
    app = opened(open_window, "u-curve")
    low, high = (click_degree(app, app.stage.companion, k) for k in (1, 14))
    assert (low["degree"], high["degree"]) == (1, 14)
    assert low["variance"] < low["bias_squared"]
    assert "variance: the fits disagree" in app.sentence
    app.click((0, 1))
    assert "no known true curve" in app.sentence


def test_the_curve_follows_a_dragged_point(open_window):
    app = opened(open_window, "wild-swings")
    start = app.data.plane[abs(app.data.x[:, 0]).argmin()]
    app.drag(start, (0.1, 1.0))
    moved = app.data.plane[abs(app.data.x[:, 0]).argmin()]
    assert moved == pytest.approx((0.1, 1.0), abs=0.05)
    assert app.window.results["mse"] < 1e-24
    assert click_degree(app, app.stage.side_plots, 2)["mse"] > 0.1


def test_the_offer_takes_the_cross_validated_degree(open_window):
    app = opened(open_window, "cross-validation")
    app.press(app.transport.offers.itemAt(0).widget())
    assert app.window.results["degree"] == app.window.results["best_degree"] < 9


def test_the_ridge_slider_ends_at_exactly_zero(open_window):
    app = opened(open_window, "wild-swings")
    app.controls.form.fields["ridge"].slider.setFocus()
    assert app.key(Qt.Key_End).frame.problem.params.ridge == 10
    assert app.key(Qt.Key_Home).frame.problem.params.ridge == 0
