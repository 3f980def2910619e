"""The speculative sampling lab, by mouse and keys."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Tokens
from mlab.labs.speculative.bars import FLOOR, HEIGHT


@pytest.fixture
def app(open_window):
    return open_window(mlab.Run("speculative", rounds=300).finish())


def params(app):
    return app.frame.problem.params


def test_a_dragged_bar_follows_the_pointer_and_one_undo_takes_it_back(app):
    app.drag((8, FLOOR + 0.5 * HEIGHT), (30, FLOOR))  # p of A, straying sideways
    assert params(app).p == (0, 0.6, 0.4) and params(app).q == (0.2, 0.2, 0.6)
    found = app.window.results
    assert found["rounds"] == 300 and found["counts"][0] == 0
    app.drag((64, FLOOR + 0.6 * HEIGHT), (64, FLOOR + 0.8 * HEIGHT))
    assert params(app).q == pytest.approx((0.1, 0.1, 0.8), abs=0.011)
    app.press(app.stage.buttons["undo"])
    assert params(app).q == (0.2, 0.2, 0.6) and params(app).p[0] == 0


def test_tokens_are_added_removed_and_typed(app):
    app.click((9.5, 96))
    assert params(app).p == (0.375, 0.225, 0.15, 0.25) and len(params(app).q) == 4
    fields = app.controls.form.fields
    app.type_into(fields["q"].entry, "1 2 3 4")
    assert params(app).q == (1, 2, 3, 4)
    for typed, cause in ("1, 2", "press + or −"), ("0 0 0 0", "all zeros"):
        app.type_into(fields["q"].entry, typed)
        assert cause in app.sentence and params(app).q == (1, 2, 3, 4)
    for _ in range(4):
        app.click((3.5, 96))
    assert params(app).p == params(app).q == (1,)


def test_a_click_on_the_speed_plot_sets_the_draft_length(app):
    plots = app.stage.side_plots
    plots.grab()
    pixel = plots.painted[2][1].pixels((9, 1))
    QTest.mouseClick(plots, Qt.LeftButton, pos=QPoint(*pixel.astype(int).tolist()))
    assert params(app.settle()).draft_length == 9


def test_a_typed_prompt_is_carried_on_and_a_target_brings_its_draft(open_window):
    app = open_window(mlab.Run("speculative", scene="text"))
    fields = app.controls.form.fields
    app.type_into(fields["prompt"].page, "<unk> & <b>")
    app.press(app.transport.buttons["step"])
    shown = "".join(app.layers(Tokens)[0].pieces)
    assert shown == "<unk> & <b>" + app.window.results["text"]
    app.pick(fields["target"].picker, "gpt2")
    app.press(app.transport.buttons["step"])
    assert params(app).draft == "distilgpt2" and app.window.results["timing"]
