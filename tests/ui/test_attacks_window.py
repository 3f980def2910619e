"""Photos in the attacks lab, under the mouse."""

from importlib.resources import files

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Note, Tokens
from mlab.core.points import kind_of
from tests.driver import pixels

PHOTOS = files("mlab.resources") / "data"


def settings(app, *names):
    return tuple(getattr(app.frame.problem.params, name) for name in names)


def press_offer(app, label):
    button = app.transport.offers.itemAt(0).widget()
    assert button.text() == label
    return app.press(button)


def test_a_photo_read_as_a_digit_is_one_click_from_a_photo(open_window):
    app = open_window("attacks")
    app.window.open(PHOTOS / "photo_coffee.png")
    assert app.settle().window.results["original"].shape == (1, 28, 28)
    press_offer(app, "Attack it as a photo")
    assert settings(app, "model", "epsilon") == ("resnet-50", 0.008)
    assert app.frame.status == "converged"
    app.window.open(PHOTOS / "photo_rocket.png")
    assert app.settle().data.source.title == "photo_rocket.png"
    seen, spot = pixels(app.canvas.viewport()), app.at((0.1, 0.9))
    original = app.window.results["original"]
    corner = round(0.1 * original.shape[1])
    assert (
        np.abs(seen[spot.y(), spot.x()] - 255 * original[:, corner, corner]).max() < 9
    )


def test_the_lists_of_data_and_models_lead_to_photos_and_back(open_window):
    app = open_window("attacks")
    fields, source = app.controls.form.fields, app.controls.data.source
    app.pick(fields["model"].picker, "resnet-50")
    press_offer(app, "Use the cat")
    assert (kind_of(app.data), app.frame.status) == ("photos", "converged")
    assert fields["epsilon"].hint.text() == "2.04/255"
    assert not any(fields[name].isVisible() for name in ("mode", "index", "compare"))
    app.pick(source, "mnist")
    assert settings(app, "model", "epsilon") == ("standard", 0.15)
    app.pick(source, "rocket").press(fields["norm"].segments.buttons["l2"])
    assert settings(app, "model", "epsilon") == ("resnet-50", 3)


def test_a_target_is_typed_or_clicked(open_window):
    app = open_window(mlab.Run("attacks", scene="photo", steps=2).finish())
    page = app.controls.form.fields["target_name"].page
    app.type_into(page, "crane")
    assert "fits 2 classes" in app.sentence
    (left, _), (_, top) = app.layers(Tokens)[0].corners
    app.click((left + 0.1, top - 0.07))
    assert page.toPlainText() == "134 crane" and app.frame.status == "converged"

    plots, after = app.stage.side_plots, app.frame.details.plots[1]
    second = [n.text for n in after.layers if isinstance(n, Note)][2]
    plots.repaint()
    spot = QPointF(*plots.painted[1][1].pixels((0.5, -1.5))).toPoint()
    QTest.mouseClick(plots, Qt.LeftButton, pos=spot)
    assert app.settle().frame.problem.params.target_name == second
