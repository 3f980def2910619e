"""Getting a pretrained model in the window."""

import shutil
import sys
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import mlab
from mlab.data import fetching, models
from mlab.data.models import HUB, WEIGHTS, folder_of
from mlab.saving.autosave import autosaves
from tests.mock_hub import copy_of, no_network, retrained, serving
from tests.support import assert_same, snapshot

RESNET = "resnet-50"


@pytest.fixture
def hub(hub_home, tmp_path, monkeypatch):
    hub_home(tmp_path / "home", offline=False)
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def app(hub, open_window):
    app = open_window("attacks")
    return app.press(app.stage.scenes.buttons["photo"])


def begin_download(app, hub, stall):
    hub.stall = stall
    QTest.mouseClick(app.transport.download, Qt.LeftButton)
    app.until(lambda: hub.stalled.is_set() and app.window.jobs.isVisible())


def choose(app, folder):
    dialog = app.window.chooser.dialog
    assert dialog.isVisible()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(folder))
    dialog.accept()
    return app.settle()


def test_the_button_shows_the_size_and_the_scene_opens_by_itself(app, hub, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(HUB, RESNET, replace(HUB[RESNET], size=102_482_854))
        app.press(app.stage.scenes.buttons["digit"])
        assert not app.transport.download.isVisible()
        app.press(app.stage.scenes.buttons["photo"])
        assert app.transport.download.text() == "Download 102 MB"
        assert "huggingface.co (102 MB)" in app.sentence
    app.key(Qt.Key_Space)
    assert not hub.requests
    begin_download(app, hub, "weights")
    jobs = app.window.jobs
    app.until(lambda: 0 < jobs.bar.value() < jobs.bar.maximum())
    assert jobs.title.text().startswith("Downloading ResNet-50")
    hub.go_on.set()
    assert (app.settle().frame.status, app.window.iteration) == ("converged", 20)
    assert not (app.transport.download.isVisible() or app.transport.browse.isVisible())


@pytest.mark.parametrize("stall", ["answer", "weights"])
def test_cancel_is_prompt_and_another_try_works(app, hub, stall):
    begin_download(app, hub, stall)
    began = time.monotonic()
    app.press(app.window.jobs.cancel)
    assert time.monotonic() - began < 5  # the stall lasts a minute
    assert app.frame.lacks == (RESNET,) and not folder_of(RESNET)
    hub.stall = None
    assert app.press(app.transport.download).frame.status == "converged"


def test_closing_gives_a_stalled_download_up(app, hub, tmp_path):
    begin_download(app, hub, "weights")
    began = time.monotonic()
    app.window.ask_to_close()
    assert "Close again" in app.window.jobs.shown().title
    app.window.ask_to_close()
    assert app.window.session.closed and time.monotonic() - began < 5
    assert not list((tmp_path / "home").rglob("*.safetensors"))


def test_a_download_that_ends_in_another_lab_is_there_on_return(app, hub):
    begin_download(app, hub, "weights")
    app.window.open_lab("svm")
    hub.go_on.set()
    assert app.settle().frame.lab == "svm"
    app.window.open_lab("attacks")
    assert app.settle().frame.status == "converged"


def test_without_a_network_a_sentence_says_what_to_do(app, monkeypatch):
    with no_network(monkeypatch):
        app.press(app.transport.download)
    assert "connect to the internet and try again" in app.sentence
    assert not app.transport.copy.isVisible() and app.transport.browse.isVisible()
    assert app.press(app.transport.download).frame.status == "converged"


def test_without_the_extra_nothing_is_offered(app, monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    app.press(app.stage.scenes.buttons["photo"])
    assert app.sentence == models.NO_EXTRA
    assert not (app.transport.download.isVisible() or app.transport.browse.isVisible())


def test_a_saved_run_waits_unharmed_and_comes_back_whole(hub, open_window, tmp_path):
    fetching.adopt(stick := copy_of(RESNET, tmp_path / "stick"))
    run = mlab.Run("attacks", "coffee", steps=6, target_name="ostrich").set(norm="l2")
    run.step(5).seek(2).step_phase().save(file := tmp_path / "talk.mlab")
    shutil.rmtree(stick)
    app = open_window(file)
    app.window.saving.save()
    assert app.settle().sentence == "Saved talk.mlab."
    app.press(app.transport.browse)
    choose(app, retrained(tmp_path / "other"))
    assert app.sentence == "That folder holds another model than ResNet-50."
    app.window.close()  # which autosaves
    app = open_window("attacks")
    assert app.frame.lacks == (RESNET,) and not hub.requests
    frame = app.press(app.transport.download).frame
    assert (frame.iteration, frame.mid_iteration, frame.reach) == (2, True, (0, 5))
    assert vars(frame.problem.params) == run.params
    assert_same(dict(frame.results), run.results)
    for saved in file, autosaves(app.window.autosaves, "attacks")[0][1]:
        assert_same(snapshot(mlab.load(saved)), snapshot(run))


def test_a_folder_with_a_copy_or_with_another_model(app, hub, tmp_path):
    pickled = copy_of(RESNET, tmp_path / "old")
    (pickled / WEIGHTS).rename(pickled / "pytorch_model.bin")
    choose(app.press(app.transport.browse), pickled)
    assert "only safetensors" in app.sentence and app.frame.lacks
    choose(app.press(app.transport.browse), mine := retrained(tmp_path / "mine"))
    picker = app.controls.form.fields["model"].picker
    assert (app.frame.status, picker.currentText()) == ("converged", "mine")

    assert app.pick(picker, RESNET).frame.lacks == (RESNET,)
    app.window.open(copy_of(RESNET, tmp_path / "stick"))  # as a drop does
    assert (app.settle().frame.status, picker.currentText()) == (
        "converged",
        "ResNet-50",
    )
    choose(app.pick(picker, ""), copy_of("gpt2", tmp_path / "text"))
    assert "Unknown model 'gpt2'" in app.sentence
    (mine / "config.json").write_text('{"model_type": "gpt2"}')
    choose(app.pick(picker, ""), retrained(mine))
    assert "it is a gpt2 model, and not a ResNet" in app.sentence
    assert picker.currentText() == "ResNet-50" and not hub.requests


def test_a_folder_dialog_that_is_cancelled_changes_nothing(app):
    picker = app.controls.form.fields["model"].picker
    app.pick(picker, "").window.chooser.dialog.reject()
    assert app.settle().frame.lacks == (RESNET,) and picker.currentText() == "ResNet-50"


def test_python_gives_the_window_a_path(app, tmp_path):
    app.window.set(model=retrained(tmp_path / "mine"))
    assert app.settle().frame.status == "converged"
