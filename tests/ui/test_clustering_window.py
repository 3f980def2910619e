"""The clustering lab's gestures, by real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Dots
from tests.driver import pixels


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_a_paused_centre_follows_the_pointer_and_undo_returns_it(open_window, method):
    app = open_window(mlab.Run("clustering", method=method))
    before = app.window.results["centres"]
    after = app.drag(before[1], (3, -1)).window.results["centres"]
    assert after[1] == pytest.approx((3, -1), abs=0.03) and len(app.data) == 120
    np.testing.assert_allclose(after[::2], before[::2])
    assert app.class_seen([(3.5, -1.4), (-3.2, -1.5)]).tolist() == [1, 0]
    app.press(app.stage.buttons["undo"])
    np.testing.assert_allclose(app.window.results["centres"], before)


def test_dragging_a_centre_escapes_a_local_optimum(open_window):
    app = open_window(mlab.Run("clustering", scene="bad-start").finish())
    assert app.sentence.startswith("Local optimum.")
    app.drag(app.window.results["centres"][3], (-3.4, 1))
    assert app.window.results["sizes"].tolist() == [40] * 5


def test_phases_mark_the_code_and_a_start_replaces_placed_centres(open_window):
    app = open_window(mlab.Run("clustering"))
    phase, panel = app.transport.buttons["phase"], app.window.panel
    assert app.layers(Dots)[0].colour == "muted"
    app.press(app.controls.form.fields["start"].segments.buttons["greedy"])
    assert app.frame.problem.params.centres is None
    app.press(panel.tabs.buttons["code"]).press(phase)
    assert "Assign" in app.sentence and 'Phase("assign"' in panel.code.marked
    assert "Move" in app.press(phase).sentence and app.window.iteration == 1


@pytest.mark.parametrize("large", [False, True])
def test_the_elbow_plot_picks_k(open_window, large):
    app = open_window(mlab.Run("clustering", scene="elbow", large_elbow=large).finish())
    pane = app.stage.companion if large else app.stage.side_plots
    pixels(pane)
    (axes,) = (axes for plot, axes in pane.painted if plot.title == "Elbow")
    x, y = axes.pixels((5, 800))
    QTest.mouseClick(pane, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    assert app.settle().window.results["sizes"].tolist() == [40] * 5


def test_clicks_on_an_empty_canvas_are_clustered_once_there_are_k(open_window):
    app = open_window(mlab.Run("clustering", np.empty((0, 2)), k=2).finish())
    assert "only 1 distinct point" in app.click((-1, 0)).sentence
    assert app.click((1, 0.5)).frame.status == "converged"
    assert sorted(app.click((1, -0.5)).window.results["sizes"]) == [1, 2]
