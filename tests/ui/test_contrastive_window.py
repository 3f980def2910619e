"""The contrastive lab's gestures, by real events."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Handle


def click_in(widget, plot, place):
    widget.grab()  # so that it has painted its latest plots
    pixel = QPoint(*widget.painted[plot][1].pixels(place).round().astype(int).tolist())
    QTest.mouseClick(widget, Qt.LeftButton, pos=pixel)


def test_dragging_vectors_by_hand(open_window):
    app = open_window(mlab.Run("contrastive", scene="by-hand"))
    anchor, positive, negative, *_ = (h.place for h in app.layers(Handle))
    app.drag(negative, -anchor)
    assert app.window.results["cosines"][1] == pytest.approx(-1, abs=1e-3)
    app.drag(-anchor, positive + 0.02)
    assert app.window.results["loss"] >= math.log(2)
    assert [c.state for c in app.frame.checks if "twin" in c.name] == ["holds"]
    app.drag(anchor, (0.01, 0))
    assert "no cosine" in app.sentence
    app.drag((0, 0), positive / 2)
    assert app.window.results["cosines"][0] == pytest.approx(1, abs=1e-3)
    click_in(app.stage.side_plots, 1, (-1, 0.5))
    assert app.settle().frame.problem.params.temperature == pytest.approx(0.1, rel=0.1)


def test_choosing_an_anchor_trains_nothing(open_window):
    app = open_window(mlab.Run("contrastive", scene="clusters").step(20))
    (handle,) = app.layers(Handle)
    far = app.data.x[np.linalg.norm(app.data.x - handle.place, axis=1).argmax()]
    app.drag(handle.place, far)
    assert np.linalg.norm(app.layers(Handle)[0].place - far) < 1
    dragged = app.frame.problem.params.anchor
    click_in(app.stage.side_plots, 0, (30, 30))
    assert app.settle().frame.problem.params.anchor not in (0, dragged)
    assert app.window.iteration == 20 and not app.data.edited


def test_clicking_through_images_and_drawing_one(open_window):
    app = open_window(mlab.Run("contrastive", scene="globe").step(1))
    assert app.click((0.5, 0.5)).frame.problem.params.anchor == 1
    app = open_window(mlab.Run("contrastive", "drawing").step(1))
    before = app.data.drawing.sum()
    assert app.drag((0.15, 0.2), (0.15, 0.8)).data.drawing.sum() > before
