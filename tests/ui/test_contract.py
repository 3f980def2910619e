"""The part of the lab contract that needs a window."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QPushButton

import mlab
from mlab.labs import catalogue
from mlab.ui.panel.article import to_page
from mlab.ui.panel.typeset import is_sound, to_image, to_svg
from tests.driver import pixels
from tests.support import ENDLESS, SCENES


def assert_typeset(latex, inline=False):
    """An unknown command would come out as text, backslash and all."""
    from latex2mathml.converter import convert

    assert "\\" not in convert(latex), latex
    assert is_sound(latex, inline), latex
    assert to_image(to_svg(latex, inline), "#000000", 1).width() > 3


def begun(lab):
    """The window would train a network before it came to rest."""
    return mlab.Run(lab).step(2) if lab in ENDLESS else lab


def colours(image):
    return len(np.unique(image @ (1 << 16, 1 << 8, 1)))


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("lab", catalogue())
def test_every_scene_paints_and_fits_at_1280_by_720(open_window, lab, theme):
    app = open_window(begun(lab), theme=theme)
    for name, button in app.stage.scenes.buttons.items():
        QTest.mouseClick(button, Qt.LeftButton)
        app.until(lambda: app.window.session.current)
        if lab in ENDLESS:  # a taste of training is enough to paint
            app.until(lambda: app.window.iteration >= 2 or app.window.session.settled)
            app.window.pause()
        app.settle()
        assert app.frame.problem.scene == name
        assert not app.transport.copy.isVisible(), app.transport._trouble.details
        assert colours(pixels(app.canvas)[50:-30, 50:]) > 30
        plots = pixels(app.stage.side_plots)
        assert app.stage.side_plots.plots
        for box in app.stage.side_plots.boxes():
            assert (
                colours(plots[34:-24, int(box.left()) + 40 : int(box.right()) - 9]) > 3
            )
        assert app.frame.details.formulas
        for formula in app.frame.details.formulas:
            assert_typeset(formula.latex)
            image = to_image(to_svg(formula.latex), "#000000", 1)
            assert image.width() <= app.controls.findings.width()

        assert app.window.size().toTuple() == (1280, 720)
        hint, sentence = app.stage.hint, app.transport.sentence
        assert hint.fontMetrics().horizontalAdvance(hint.text()) <= hint.width()
        assert sentence.heightForWidth(sentence.width()) <= sentence.height()
        assert app.stage.toolbar.geometry().right() < app.stage.legend.width()
        for widget in (
            *app.window.findChildren(QPushButton),
            *app.window.findChildren(QLabel),
        ):
            if widget.isVisible() and type(widget) in (QPushButton, QLabel):
                wraps = isinstance(widget, QLabel) and widget.wordWrap()
                needed = widget.fontMetrics().horizontalAdvance(widget.text())
                assert wraps or needed <= widget.width(), widget.text()


@pytest.mark.parametrize("lab", catalogue())
def test_the_lesson_and_the_code_show(open_window, lab):
    app = open_window(begun(lab))
    panel, page = app.window.panel, to_page(catalogue()[lab].lesson)
    app.press(panel.tabs.buttons["theory"])
    text = panel.theory.toPlainText()
    assert "Things to try" in text and not re.search(r"[$\\]", text)
    assert text.count("\ufffc") == len(page.formulas) > 0  # Qt's mark for an image
    for latex, inline in page.formulas:
        assert_typeset(latex, inline)
    assert panel.theory.horizontalScrollBar().maximum() == 0
    app.press(panel.tabs.buttons["code"])
    assert re.search("yield |def ", panel.code.marked)
    assert app.window.width() == 1280


@pytest.mark.parametrize("sign", "+-")
def test_a_sign_is_kept_and_set_close(qapp, sign):
    bare, signed = (to_image(to_svg(f"y = {s}1"), "#000000", 1) for s in ("", sign))
    assert 5 < signed.width() - bare.width() < 13


@pytest.mark.parametrize(("lab", "scene"), SCENES)
def test_every_scene_exports_as_pictures(qapp, tmp_path, lab, scene):
    run = mlab.Run(lab, scene=scene).step(2)
    for suffix in ("png", "svg", "pdf", "gif"):
        run.export(tmp_path / f"run.{suffix}", size=(640, 480))
    with (
        Image.open(tmp_path / "run.png") as still,
        Image.open(tmp_path / "run.gif") as film,
    ):
        assert still.size == film.size == (640, 480)
        assert colours(np.asarray(still, int)[40:280, 20:-20]) > 30
        assert film.n_frames == run.iteration + 1
        film.seek(run.iteration)
        assert np.abs(np.asarray(film.convert("RGB"), int) - still).mean() < 1.5
    svg = ElementTree.parse(tmp_path / "run.svg")
    assert run.info.title in "".join(svg.getroot().itertext())
    assert len(svg.findall(".//{*}path")) + len(svg.findall(".//{*}polyline")) > 3
    assert b"/Font" in (tmp_path / "run.pdf").read_bytes()
