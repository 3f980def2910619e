import numpy as np
import torch
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Boxes, Note, Zone
from mlab.data.images import pixels


def opened(open_window, scene):
    run = mlab.Run("cnn", scene=scene).step(30)
    return open_window(run), run.model


def zone(app, tip):
    return [z.corners for z in app.layers(Zone) if tip in z.tip]


def test_drawing_changes_the_answer_and_not_the_timeline(open_window):
    app, _ = opened(open_window, "draw")
    app.click(zone(app, "new drawing")[0].mean(axis=0))
    assert "Draw in the blue frame" in app.sentence
    low, high = app.layers(Zone)[0].corners
    app.drag(low + (high - low) * (0.55, 0.85), low + (high - low) * (0.45, 0.15))
    assert "reads as 1" in app.sentence
    assert (app.frame.iteration, app.frame.reach) == (30, (0, 30))
    np.testing.assert_allclose(
        app.frame.problem.params.strokes[-1][0], (15.4, 4.2), atol=0.5
    )
    app.press(app.stage.buttons["undo"])
    assert "Draw in the blue frame" in app.sentence


def test_a_click_on_a_map_opens_that_cell(open_window):
    app, _ = opened(open_window, "filters")
    low, high = zone(app, "Click a cell")[1]
    app.click((low[0] + 2, high[1] - 2))
    assert app.frame.problem.params.cell == (1, 0, 0, 0)
    assert "200 products" in app.sentence and app.stage.companion.isVisible()
    assert any(box.label == "Receptive field" for box in app.layers(Boxes))
    assert app.canvas.corners()[1, 0] > zone(app, "its score")[0][1, 0]


def test_the_matrix_leads_to_an_image_and_into_the_layers(open_window):
    app, _ = opened(open_window, "mistakes")
    app.click((1, 8))
    assert app.frame.picture.beside.title == "Trouser read as Trouser"
    app.stage.companion.repaint()
    ((plot, axes),) = app.stage.companion.painted
    first = next(layer for layer in plot.layers if isinstance(layer, Zone))
    pixel = QPoint(*axes.pixels(first.corners.mean(axis=0)).astype(int).tolist())
    QTest.mouseClick(app.stage.companion, Qt.LeftButton, pos=pixel)
    assert "This Trouser reads as Trouser" in app.settle().sentence


def test_the_button_hands_the_network_to_attacks(open_window):
    app, model = opened(open_window, "filters")
    app.press(app.stage.hand_over)
    app.until(lambda: app.frame.lab == "attacks" and app.data.network)
    assert "your network" in app.settle().sentence
    assert "Your network" in [note.text for note in app.layers(Note)]
    np.testing.assert_equal(app.data.network[1], model[0].weight.detach().numpy())
    results = app.window.results
    said = model(torch.tensor(results["adversarial"][None])).argmax()
    assert said == results["prediction"]


def test_an_opened_picture_replaces_the_strokes_and_keeps_the_network(
    open_window, tmp_path
):
    app, _ = opened(open_window, "draw")
    digit = pixels("mnist", "test")[0][4, 0]
    Image.fromarray((255 * digit).astype(np.uint8)).save(tmp_path / "zero.png")
    app.window.opening.open(tmp_path / "zero.png")
    app.until(lambda: app.data.drawing is not None)
    assert "Your image reads as 0" in app.settle().sentence
    assert app.frame.problem.params.strokes is None
    assert app.window.iteration == 30
    assert app.frame.problem.params.show == "drawing"
    app.window.set(show="network", own=False)
    assert "This 6 reads as" in app.settle().sentence


def test_enter_in_the_search_prefers_the_lab_of_that_name(open_window):
    app = open_window("knn")
    QTest.keyClicks(app.window.sidebar.search, "cnn\r")
    assert app.stage.info.id == "cnn"
