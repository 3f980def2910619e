"""The logistic regression lab's window, by real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from scipy.special import expit

import mlab
from tests.driver import pixels


def scene(name):
    return mlab.Run("logistic", scene=name).finish()


def test_the_probe_reads_probabilities_and_scaling_keeps_the_fit(open_window):
    app = open_window(scene("confidence"))
    fitted, steps = app.window.results, app.window.iteration
    app.drag(app.frame.problem.params.probe, (1, -2.5))
    app.type_into(app.controls.form.fields["scale"].entry, "0.5")
    probe = app.frame.problem.params.probe
    assert probe == pytest.approx((1, -2.5), abs=0.06)
    bars = app.stage.side_plots.plots[2].layers[0]
    score = fitted["w"] @ probe + fitted["b"]
    assert bars.heights[1] == pytest.approx(expit(0.5 * score))
    assert (app.window.iteration, len(app.data)) == (steps, 60)


def test_removing_the_stray_point_loses_the_optimum(open_window):
    app = open_window(scene("one-mistake"))
    assert "Converged" in app.sentence
    assert "no finite optimum" in app.click(app.data.x[-1], Qt.RightButton).sentence
    assert "Converged" in app.press(app.stage.buttons["undo"]).sentence


def test_a_click_on_the_roc_curve_sets_the_threshold(open_window):
    app = open_window(scene("threshold"))
    pane = app.stage.companion
    pixels(pane)
    x, y = pane.painted[0][1].pixels((0, 0.5))
    QTest.mouseClick(pane, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    threshold = app.settle().frame.problem.params.threshold
    results, data = app.window.results, app.data
    found = expit(data.x[data.y == 1] @ results["w"] + results["b"]) > threshold
    assert found.mean() == pytest.approx(0.5, abs=0.04)


def test_with_one_input_a_point_is_grabbed_at_its_label(open_window):
    app = open_window(scene("one-input"))
    row = int(np.flatnonzero(app.data.x == 3.1)[0])
    app.drag((3.1, 1), (1.5, 0.8))
    assert app.data.x[row, 0] == pytest.approx(1.5, abs=0.05)
    assert app.frame.picture.places[row, 1] == 1


def test_the_map_has_the_predicted_class_s_colour(open_window):
    run = scene("softmax")
    places = np.array([(-3, 1.9), (3.2, -1.9), (2.6, 2.1), (-2, -2.2)])
    expected = [run.data.classes.index(label) for label in run.predict(places)]
    assert open_window(run).class_seen(places).tolist() == expected
    assert len(set(expected)) > 2
