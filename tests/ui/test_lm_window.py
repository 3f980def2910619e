import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Tokens, Zone
from mlab.ui.plots.prose import Prose
from mlab.ui.widgets import Toggle


def click_token(app, index, text=0):
    layer = app.layers(Tokens)[text]
    patches = dict(Prose(layer, app.canvas.axes.pixels(layer.corners)).patches())
    pixel = patches[index].center().toPoint()
    QTest.mouseClick(app.canvas.viewport(), Qt.LeftButton, pos=pixel)
    return app.settle().frame.problem.params


def click_plot(app, widget, title, place):
    widget.repaint()
    axes = next(axes for plot, axes in widget.painted if plot.title == title)
    pixel = QPoint(*axes.pixels(place).astype(int).tolist())
    QTest.mouseClick(widget, Qt.LeftButton, pos=pixel)
    return app.settle().frame.problem.params


def test_a_click_picks_a_token_or_a_head_and_leaves_training_alone(open_window):
    app = open_window(mlab.Run("lm").step(3))
    assert click_token(app, 40).focus == 40
    picked = click_plot(app, app.stage.side_plots, "Heads", (2, 0))
    assert (picked.layer, picked.head) == (2, 3)
    assert app.frame.picture.beside.subtitle.startswith("layer 2, head 3")
    assert click_plot(app, app.stage.companion, "Attention", (5, 17.5)).focus == 32
    assert app.frame.reach == (0, 3)


def test_a_typed_sentence_is_read_and_a_click_hides_a_token(open_window):
    app = open_window(mlab.Run("lm", mode="read", model="opticks-bert"))
    app.type_into(app.controls.form.fields["sentence"].page, "the Light <unk>")
    assert "".join(app.layers(Tokens)[0].pieces) == "the Light <unk>"
    assert click_token(app, 6).hidden == (6,) and "favours “g”" in app.sentence
    assert click_token(app, 6).hidden is None and "no loss" in app.sentence


def test_the_sampler_moves_the_bars_and_writes_nothing(open_window):
    app = open_window(mlab.Run("lm", scene="write").step(2))
    app.press(app.controls.form.fields["top_k"].findChild(Toggle))
    assert app.frame.iteration == 2 and "keeps 90 tokens" in app.sentence


def test_clicks_choose_the_blank_the_pair_the_sizes_and_the_card(open_window):
    app = open_window(mlab.Run("lm", scene="both"))
    assert click_token(app, 4, text=2).blank == 4
    app = open_window(mlab.Run("lm", scene="twins"))
    assert click_plot(app, app.stage.companion, "Cosines", (4, 2)).pair == (4, 5)
    app = open_window(mlab.Run("lm", scene="sizes"))
    app.click(np.mean(app.layers(Zone)[-1].corners, axis=0))
    assert app.window.results["parameters"] == 174_604_259_328
    assert (
        click_plot(app, app.stage.companion, "Reported", (0.05, 0.97)).card == "gpt-1"
    )
