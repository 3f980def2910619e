import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Boxes, Handle
from tests.driver import pixels


def click_plot(app, pane, index, place):
    pixels(pane)
    x, y = pane.painted[index][1].pixels(place)
    QTest.mouseClick(pane, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    return app.settle().frame.problem.params


def test_the_fit_and_its_squares_follow_a_drag(open_window):
    app = open_window(mlab.Run("regression", scene="squares"))
    app.drag(app.data.plane[0], (-2, 3)).click((2, 0))
    assert app.data.plane[[0, -1]].ravel() == pytest.approx([-2, 3, 2, 0], abs=0.05)
    line = np.polyfit(*app.data.plane.T, 1)
    assert app.window.results["W"][0] == pytest.approx(line)
    sides = abs(np.diff(app.canvas.axes.pixels(app.layers(Boxes)[0].corners), axis=1))
    assert sides[..., 0] == pytest.approx(sides[..., 1], abs=1)


@pytest.mark.parametrize("standardize", [False, True])
def test_your_line_by_the_bowl_and_by_its_handles(open_window, standardize):
    app = open_window(mlab.Run("regression", scene="squares", standardize=standardize))
    params = click_plot(app, app.stage.companion, 0, (0.2, 0.5))
    scaling = app.data.scaling(standardize)
    w, b = scaling.line(np.array([0.2]), 0.5)
    assert params.own_line and params.guess == pytest.approx((w[0], b), abs=0.02)
    left, right = (handle.place for handle in app.layers(Handle))
    app.drag(right, right + (0, 1))
    after = np.array([handle.place for handle in app.layers(Handle)])
    assert after == pytest.approx(np.array([left, right + (0, 1)]), abs=0.04)
    assert "Your squares average" in app.sentence


def test_the_ridge_by_its_path_and_by_typing(open_window):
    app = open_window(mlab.Run("regression", scene="huge-ridge"))
    pane, entry = app.stage.side_plots, app.controls.form.fields["ridge"].entry
    assert click_plot(app, pane, 1, (0, 1)).ridge == pytest.approx(1, rel=0.15)
    assert click_plot(app, pane, 1, (min(pane.plots[1].xticks), 1)).ridge == 0
    assert app.type_into(entry, "2").frame.problem.params.ridge == 2
    assert "ridge must be" in app.type_into(entry, "-1").sentence
    assert app.type_into(entry, "0").frame.problem.params.ridge == 0


@pytest.mark.parametrize(("x0", "y0"), [(2000, 3e5), (1e12, 1e12), (1e40, 0)])
def test_far_data_paints(open_window, x0, y0):
    data = x0 + np.arange(5.0)[:, None], y0 + np.array([1, 3, 2, 5, 4])
    app = open_window(mlab.Run("regression", data, ridge=1e-3, jitter=0.2))
    assert np.ptp(pixels(app.stage.companion)) > 100
    assert not app.transport.copy.isVisible()
