"""The backpropagation lab's gestures, by real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Knobs
from mlab.data import points


def knob(app, name):
    (knobs,) = app.layers(Knobs)
    return knobs.places[knobs.names.index(name)]


def test_stepping_typing_and_sliding_in_the_graph(open_window):
    app = open_window("backprop")
    for _ in range(2):
        app.press(app.transport.buttons["phase"])
    assert "z = Wx + b₁ = (3, −1)" in app.sentence
    app.click(knob(app, "y"))
    QTest.keyClicks(app.window.focusWidget(), "4")
    assert app.key(Qt.Key_Return).window.results["dtheta"] == 3
    place = knob(app, "b₁[2]")
    app.drag(place, place + (0, 40))
    assert app.window.results["dW"].all()
    assert not app.press(app.stage.buttons["undo"]).window.results["dW"][1].any()


def test_drawing_a_target_and_picking_a_unit(open_window):
    app = open_window(mlab.Run("backprop", scene="doubling", width=16).finish())
    app.drag((0.5, -1), (-0.5, 1))
    x, r = np.array([-0.25, 0.25, 0.75]), app.window.results
    fit = np.maximum(np.outer(x, r["W"]) + r["b1"], 0) @ r["U"] + r["b2"]
    assert fit == pytest.approx([0.5, -0.5, np.sin(2.25)], abs=0.03)

    ((_, axes),) = app.stage.companion.painted
    pixel = QPoint(*axes.pixels((0.9, 1.9 * r["U"][0])).round().astype(int).tolist())
    QTest.mouseClick(app.stage.companion, Qt.LeftButton, pos=pixel)
    assert app.settle().frame.problem.params.unit == 1
    app.pick(app.controls.form.fields["function"].picker, "parabola")
    assert app.window.results["error"] == pytest.approx(1 / 256)


def test_fitting_clicked_points(open_window):
    app = open_window(mlab.Run("backprop", scene="doubling", function="points"))
    for place in (-1, 0), (1, 1):
        app.click(place)
    assert len(app.data) == 2 and app.window.results["error"] < 1e-9


def test_a_typed_number_waits_and_learning_stays_on(open_window):
    app = open_window(mlab.Run("backprop", learn=True).finish())
    app.click(knob(app, "y"))
    QTest.keyClicks(app.window.focusWidget(), "4")
    assert app.key(Qt.Key_Return).window.iteration == 0
    assert app.frame.problem.params.learn and app.window.results["loss"] > 0.4


def test_a_scene_sets_its_speed_and_new_points_become_the_target(open_window):
    app = open_window(mlab.Run("backprop", scene="draw", function="peak", mode="graph"))
    assert app.transport.speed.currentData() == "30"
    line = points([0, 1, 2], [1, 3, 5], regression=True)
    app.window.session.send(lambda player: player.load(line, False))
    assert app.settle().frame.problem.params.uses_data
