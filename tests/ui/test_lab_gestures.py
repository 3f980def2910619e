"""What is particular to each lab's window, by real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Heat, Solid
from tests.driver import pixels


def test_gd_start_by_click_and_drag(open_window):
    app = open_window(mlab.Run("gd").finish())
    assert not app.stage.toolbar.isVisible()
    app.click((2, -1))
    assert app.window.results["paths"]["adam"][0] == pytest.approx((2, -1), abs=0.03)
    app.drag((2, -1), (0, -2)).drag((-1, 0), (1, 1.5))
    path = app.window.results["paths"]["gd"]
    assert path[0] == pytest.approx((1, 1.5), abs=0.03) and len(path) > 50


def test_gd_formulas_racers_and_surfaces(open_window):
    app = open_window(mlab.Run("gd").finish())
    fields = app.controls.form.fields
    entry = fields["function"].entry
    app.type_into(entry, "x^2 + 3y")
    assert "Write * to multiply" in app.sentence
    assert (entry.text(), entry.cursorPosition()) == ("x^2 + 3y", 7)
    QTest.keyClicks(entry, "*y*")
    app.key(Qt.Key_Return).press(fields["optimizers"].buttons["newton"])
    assert app.frame.problem.params.function == "x^2 + 3*y*y"
    assert app.window.results["paths"]["newton"][1] == pytest.approx(0, abs=1e-12)
    app.pick(fields["function"].picker, "rosenbrock")
    assert "100*" in entry.text() and not app.window.results["diverged"]


def test_a_solid_turns_and_a_map_picks(open_window):
    app = open_window(mlab.Run("gd", scene="tuning").finish())
    pane = app.stage.companion
    pixels(pane)
    x, y = pane.painted[0][1].pixels((np.log10(0.02), 0.8))
    QTest.mouseClick(pane, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    params = app.settle().frame.problem.params
    assert (params.step_size, params.momentum) == pytest.approx((0.02, 0.8), rel=0.06)
    before = pixels(
        app.press(
            app.controls.form.fields["beside"].segments.buttons["surface"]
        ).stage.companion
    )
    QTest.mousePress(pane, Qt.LeftButton, pos=QPoint(100, 150))
    QTest.mouseMove(pane, QPoint(190, 170))
    QTest.mouseRelease(pane, Qt.LeftButton, pos=QPoint(190, 170))
    assert (pixels(pane) != before).any(axis=2).mean() > 0.1


def test_a_typed_kernel_gets_a_witness_and_the_probe_drags(open_window):
    app = open_window(mlab.Run("kernels", scene="similarity", probe=(0, 0.5)).finish())
    assert app.drag((0, 0.5), (1.5, 0.8)).frame.problem.params.probe == pytest.approx(
        (1.5, 0.8), abs=0.03
    )
    app.type_into(app.controls.form.fields["kernel"].entry, "1 - dist^2")
    assert (
        app.sentence.startswith("Not a kernel.")
        and app.window.results["witness"] is not None
    )
    assert not isinstance(app.stage.companion.view, Solid)


def test_gan_solos_and_a_drawn_distribution(open_window):
    app = open_window(mlab.Run("gan").step(3))
    before, solos = app.window.results["samples"], app.transport.solos.buttons
    assert (app.press(solos["D"]).window.results["samples"] == before).all()
    assert (app.press(solos["G"]).window.results["samples"] != before).any()
    app.type_into(app.controls.form.fields["hidden"].entry, "16 16")
    assert app.frame.problem.params.hidden == (16, 16)
    app.press(app.stage.buttons["clear"]).press(
        app.stage.toolbar.tools.buttons["brush"]
    )
    app.drag((0, 2), (3, 2))
    assert app.window.results["samples"].mean(axis=0) == pytest.approx(
        app.data.x.mean(axis=0), abs=0.4
    )


def test_the_gans_colours_agree_with_d(open_window):
    app = open_window(mlab.Run("gan", scene="vanishing").step(200))
    assert app.class_seen(
        [(0, 0), app.window.results["samples"].mean(axis=0) + (0, 1.8)]
    ).tolist() == [0, 1]


def test_drawing_a_digit_and_seeing_it_the_right_way_up(open_window):
    app = open_window(mlab.Run("attacks", scene="drawing").finish())
    app.press(app.stage.buttons["clear"])
    app.drag((0.3, 0.75), (0.72, 0.75)).drag((0.72, 0.75), (0.45, 0.17))
    assert (app.window.results["label"], app.window.results["prediction"]) == (7, 8)
    assert app.window.results["original"][0, 7, 10] > 0.9
    seen = pixels(app.canvas.viewport())
    ink, paper = (
        seen[spot.y(), spot.x()].mean()
        for spot in map(app.at, [(0.35, 0.75), (0.3, 0.25)])
    )
    assert ink > 200 and paper < 20


def test_an_attack_steps_by_phases(open_window):
    app = open_window(mlab.Run("attacks"))
    phase, code = app.transport.buttons["phase"], app.window.panel.code
    app.press(app.window.panel.tabs.buttons["code"]).press(phase)
    assert any(x.label.startswith("Gradient") for x in app.layers(Heat))
    assert 'Phase("gradient"' in code.marked
    assert "sign of its gradient" in app.press(phase).sentence
    assert "Pulled back" in app.press(phase).sentence and app.window.iteration == 1


@pytest.mark.parametrize("lab", ["kernels", "gan"])
def test_points_drawn_on_an_empty_canvas_stay_where_they_were_put(open_window, lab):
    app = open_window(mlab.Run(lab))
    app.press(app.stage.buttons["clear"]).key(Qt.Key_2)
    spot = app.at((-1.4, 1))
    QTest.mouseClick(app.canvas.viewport(), Qt.LeftButton, pos=spot)
    app.window.pause()
    app.settle().key(Qt.Key_1).click((1.4, 0))
    assert app.frame.status != "needs-data" and app.at((-1.4, 1)) == spot


def test_attack_settings_keep_the_picture(open_window):
    app = open_window(mlab.Run("attacks").finish())
    fields = app.controls.form.fields
    assert app.press(fields["norm"].segments.buttons["l2"]).window.results["success"]
    app.press(app.stage.scenes.buttons["wall"]).press(fields["target"].switch)
    assert app.window.results["prediction"] == "B"
