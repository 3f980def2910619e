"""The convolution lab under the mouse, and photos in the window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mlab
from mlab.core.figure import Knobs, Pad, Photo, Zone
from tests.driver import pixels
from tests.support import assert_same
from tests.ui.test_files import CONTROL, drop, name_the_file

QUARTERS = np.array(
    [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (250, 200, 0)]], np.uint8
)


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(QUARTERS.repeat(20, 0).repeat(31, 1)).save(tmp_path / "four.png")
    return tmp_path / "four.png"


def within(corners, across, down):
    """A place in a box, by its shares from the top left."""
    return corners[0] + (corners[1] - corners[0]) * (across, down)


def type_at(app, place, text):
    QTest.keyClicks(app.click(place).window.focusWidget(), text)
    return app.key(Qt.Key_Return)


def test_pixels_and_weights_are_typed_and_slid(open_window):
    app = open_window("convolution")
    grid = app.layers(Zone)[0].corners
    type_at(app, within(grid, 2.1 / 7, 1.1 / 7), "-30")  # near its cell's corner
    assert app.window.results["input"][1, 2, 0] == -30
    weights = app.layers(Knobs)[1].places
    type_at(app, weights[0], "5")
    app.drag(weights[-1], weights[-1] + (0, 20))
    results = app.window.results
    filter = results["filters"][0, ..., 0]
    assert filter[0, 0] == 5 and filter[2, 2] == pytest.approx(2, abs=0.11)
    expected = (filter * results["input"][:3, :3, 0]).sum()
    assert results["output"][0, 0, 0] == pytest.approx(expected)
    app.pick(app.controls.form.fields["filter"].picker, "identity")
    assert_same(app.window.results["output"], results["input"][1:-1, 1:-1])
    app.pick(app.controls.data.source, "cat")
    assert app.window.results["input"].shape == (213, 320, 3)


def test_a_click_jumps_to_a_cell_and_step_goes_on(open_window):
    app = open_window("convolution")
    app.click(within(app.layers(Zone)[1].corners, 0.7, 0.9))
    assert "row 4, column 3" in app.sentence and app.frame.iteration == 12
    assert "row 2, column 2" in app.press(app.transport.buttons["step"]).sentence


def test_maps_channels_and_the_input_are_clicked(open_window):
    app = open_window(mlab.Run("convolution", scene="sharing").finish())
    image, *maps = app.layers(Zone)
    app.click(within(maps[4].corners, 0.5 / 28, 27.5 / 28))
    params = app.frame.problem.params
    assert (params.shown_filter, params.cell) == (4, (27, 0))
    assert (
        "row 8, column 18"
        in app.click(within(image.corners, 20.5 / 32, 10.5 / 32)).sentence
    )
    app.stage.side_plots.grab()
    plot, axes = app.stage.side_plots.painted[1]
    blue = [x for x in plot.layers if isinstance(x, Zone)][2].corners.mean(axis=0)
    at = QPoint(*axes.pixels(blue).astype(int).tolist())
    QTest.mouseClick(app.stage.side_plots, Qt.LeftButton, pos=at)
    before = app.settle().window.results["filters"]
    type_at(app, app.layers(Knobs)[0].places[0], "7")
    assert np.argwhere(app.window.results["filters"] != before).tolist() == [
        [4, 0, 0, 2]
    ]


def test_the_pen_lands_on_the_pixel_under_it_whatever_the_padding(open_window):
    app = open_window(mlab.Run("convolution", scene="paint").finish())
    app.type_into(app.controls.form.fields["padding"].entry, "5")
    assert not app.press(app.stage.buttons["clear"]).window.results["input"].any()
    (pad,), (image,) = app.layers(Pad), app.layers(Photo)
    np.testing.assert_allclose(image.corners.min(axis=0), pad.corner)
    app.drag(*(within(image.corners, x / 28, 6.5 / 28) for x in (4, 20)))
    rows = app.window.results["input"].sum(axis=(1, 2))
    assert rows.argmax() == 6 and not rows[9:].any()


@pytest.mark.parametrize("how", ["drop", "open"])
def test_a_photo_shows_upright_in_its_own_colours(open_window, photo, how):
    app = open_window("convolution")
    if how == "drop":
        drop(app, photo)
    else:
        name_the_file(app.key(Qt.Key_O, Qt.ControlModifier), photo)
    app.settle()
    assert app.controls.data.source.currentText() == "four.png"
    seen, (image,) = pixels(app.canvas.viewport()), app.layers(Photo)
    for i, j in np.ndindex(2, 2):
        spot = app.at(within(image.corners, 0.1 + 0.8 * j, 0.1 + 0.8 * i))
        assert_same(seen[spot.y(), spot.x()], QUARTERS[i, j])
    assert not app.stage.buttons["clear"].isVisible()
    mine = app.key(Qt.Key_Delete, CONTROL).data.photo
    assert mine.shape == (40, 62, 3)
    assert app.pick(app.controls.data.source, "mnist").data.photo is None
    assert_same(app.press(app.stage.buttons["undo"]).data.photo, mine)


def test_a_photo_is_in_exported_pictures(qapp, photo, tmp_path):
    run = mlab.Run("convolution", photo, channels=3).step(2)
    for suffix in ("png", "gif", "svg", "pdf"):
        run.export(tmp_path / f"run.{suffix}", size=(640, 480))
    for suffix in ("png", "gif"):
        with Image.open(tmp_path / f"run.{suffix}") as image:
            seen = np.asarray(image.convert("RGB"), int)
        for colour in QUARTERS.reshape(4, 3):
            assert (abs(seen - colour).max(axis=2) < 12).sum() > 2_000
    assert (tmp_path / "run.svg").read_text("utf-8").count("<image") >= 5
    assert b"/Image" in (tmp_path / "run.pdf").read_bytes()
