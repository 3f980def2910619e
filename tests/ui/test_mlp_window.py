"""The multilayer perceptron's window, by real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Heat, Knobs, Zone
from tests.driver import pixels


def at(app, place):
    pixels(app.stage.companion)
    return QPoint(*app.stage.companion.painted[0][1].pixels(place).round().astype(int))


def click(app, tip):
    """The last zone of the diagram whose tip starts so."""
    zones = (z for z in app.frame.picture.beside.layers if isinstance(z, Zone))
    *_, zone = (z for z in zones if z.tip.startswith(tip))
    place = at(app, zone.corners.mean(axis=0))
    QTest.mouseClick(app.stage.companion, Qt.LeftButton, pos=place)
    return app.settle().frame.problem.params


def test_clicks_build_the_network(open_window):
    app = open_window(mlab.Run("mlp", hidden=[8]).step(2))
    assert click(app, "Add a hidden layer").hidden == (8, 8)
    assert click(app, "Add a neuron").hidden == (8, 9)
    assert click(app, "Neurons 1 to 8 of 9").page == 1
    assert click(app, "h2.9").neuron == "h2.9"
    assert app.layers(Heat)[0].label.startswith("h2.9")
    assert click(app, "Remove a neuron").hidden == (8, 8) and not app.layers(Heat)
    assert click(app, "Give the network x₁x₂").features == ("x1", "x2", "x1x2")
    assert click(app, "Take x₂ away").features == ("x1", "x1x2")
    click(app, "Remove the last hidden layer")
    assert click(app, "Remove the last hidden layer").hidden is None


def test_a_weight_is_typed_and_a_bias_dragged(open_window):
    app = open_window(mlab.Run("mlp", hidden=[2], batch_size=1).finish())
    pane, before, epoch = app.stage.companion, app.window.results, app.window.iteration
    lines, biases = (k for k in app.frame.picture.beside.layers if isinstance(k, Knobs))
    QTest.mouseClick(pane, Qt.LeftButton, pos=at(app, lines.places[0].mean(axis=0)))
    QTest.keyClicks(app.settle().window.focusWidget(), "-1.5")
    assert app.key(Qt.Key_Return).window.results["weights"][0] == -1.5
    start = at(app, biases.places[-1, 0])
    QTest.mousePress(pane, Qt.LeftButton, pos=start)
    QTest.mouseMove(pane, start - QPoint(0, 25))
    QTest.mouseRelease(pane, Qt.LeftButton, pos=start - QPoint(0, 25))
    moved = app.settle().window.results["weights"] - before["weights"]
    assert moved[-1] == pytest.approx(0.5, abs=0.011) and not moved[1:-1].any()
    assert app.window.iteration == epoch and "by hand" in app.sentence
    assert click(app, "Reset starts from").weights == ()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_map_has_the_predicted_class_s_colour(open_window, classes):
    run = mlab.Run("mlp", mlab.dataset("blobs", classes=classes)).step(30)
    places = np.array([(-2.2, 1.9), (1.5, -2.2), (1.5, 2.2), (-2, -2)])
    expected = [run.data.classes.index(label) for label in run.predict(places)]
    assert open_window(run).class_seen(places).tolist() == expected
    assert len(set(expected)) > 1


def test_the_high_pen_raises_the_ground(open_window):
    app = open_window(mlab.Run("mlp", mlab.dataset("plane", count=40)).step(60))
    seen = pixels(app.canvas.viewport())
    low, high = (seen[app.at((v, v)).y(), app.at((v, v)).x()] for v in (-2.7, 2.7))
    assert low[2] > low[0] and high[0] > high[2]  # blue, and orange
    app.press(app.stage.toolbar.classes.buttons["1"]).click((0, -3.1))
    assert len(app.data) == 41 and app.data.y[-1] == app.data.y[:-1].max()


def test_the_first_points_stay_where_they_are_clicked(open_window):
    app = open_window(mlab.Run("mlp", (np.empty((0, 2)), [])))
    before = app.canvas.corners()
    app.click((-1, 0)).press(app.stage.toolbar.classes.buttons["1"]).click((1, 0))
    assert app.window.results["accuracy"] is not None
    np.testing.assert_allclose(app.canvas.corners(), before)
