"""The RLHF lab's gestures, by real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Knobs, Note


def place_of(layers, text):
    notes = (layer for layer in layers if isinstance(layer, Note))
    return np.array(next(note.place for note in notes if note.text == text))


def row(app, text):
    return place_of(app.frame.picture.layers, text) + (30, 0)


def stroke_beside(app, *places):
    ((_, axes),) = app.stage.companion.painted
    pixels = [QPoint(*axes.pixels(p).round().astype(int).tolist()) for p in places]
    QTest.mousePress(app.stage.companion, Qt.LeftButton, pos=pixels[0])
    for pixel in pixels[1:]:
        QTest.mouseMove(app.stage.companion, pixel)
    QTest.mouseRelease(app.stage.companion, Qt.LeftButton, pos=pixels[-1])
    return app.settle()


def test_dragging_rows_ranks_them(open_window):
    app = open_window("rlhf")
    app.drag(row(app, "E"), row(app, "A"))
    assert app.frame.problem.params.ranking == "EABCDF"
    assert app.frame.ended and app.window.results["rewards"][:6].argmax() == 4
    assert app.press(app.stage.buttons["undo"]).frame.problem.params.ranking == ""

    app.click(place_of(app.frame.picture.layers, "2"))
    app.drag(row(app, "B"), (row(app, "B")[0], 12))  # under the line
    assert app.frame.problem.params.ranking == ", ACDEF"
    app.drag(row(app, "not ranked"), row(app, "D"))
    assert app.window.results["pair_count"] == 15 + 1 + 10


def test_stating_a_pair_and_taking_it_back(open_window):
    app = open_window(mlab.Run("rlhf", scene="runaway").finish())
    a, b, d = (place_of(app.frame.picture.beside.layers, name) for name in "ABD")
    assert stroke_beside(app, d, b, a).frame.problem.params.pairs == "D>A"
    assert "No reward fits A > D > A" in app.sentence
    assert stroke_beside(app, d, a).frame.status == "diverged"


def test_knobs_and_the_frontier(open_window):
    app = open_window(mlab.Run("rlhf", scene="beta").finish())
    stroke_beside(app, (0.5, 1))
    assert app.window.results["kl"] == pytest.approx(0.5, abs=0.04)
    rewards, reference = app.layers(Knobs)
    app.click(reference.places[0])
    QTest.keyClicks(app.window.focusWidget(), "0")
    found = app.key(Qt.Key_Return).window.results
    assert found["policy"][0] == 0 and found["reference"][1] == pytest.approx(0.25)
    app.drag(rewards.places[2], rewards.places[2] + (0, 50))
    assert app.window.results["rewards"][:4] == pytest.approx(
        [2, 1.2, 0.4, -1], abs=0.1
    )


def test_typing_a_prompt(open_window):
    app = open_window("rlhf")
    page = app.controls.form.fields["prompts"].page
    page.setFocus()
    long = "<i>Yes.</i> It is." + " And on." * 9
    page.setPlainText(f"שלום?\n{long}\n谢谢")
    app.key(Qt.Key_Escape)
    assert app.window.results["answers"] == [long, "谢谢"]
    app.hover(row(app, "A"))
    assert " ".join(app.canvas.hover_text()).split() == f"“{long}”".split()
