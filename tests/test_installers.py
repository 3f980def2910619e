"""What the installers rely on. `packaging/make.py check` tries the artefacts."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
import torch
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PySide6.QtCore import QStandardPaths

from mlab import doctor, edition
from mlab.core import device
from mlab.ui import folders

ROOT = Path(__file__).parents[1]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it sets up Linux")


def test_the_pins_meet_mlabs_requirements_and_name_each_of_theirs():
    lines = (ROOT / "packaging/pins/wheels.txt").read_text().splitlines()[1:]
    pins = {canonicalize_name(n): v for n, v in (line.split("==") for line in lines)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    own = project["dependencies"] + project["optional-dependencies"]["pretrained"]
    for wanted in map(Requirement, own):
        if wanted.name != "torch":
            assert pins[canonicalize_name(wanted.name)] in wanted.specifier
            for further in map(Requirement, requires(wanted.name) or ()):
                if not further.marker or further.marker.evaluate({"extra": ""}):
                    assert canonicalize_name(further.name) in pins, wanted.name


@pytest.fixture
def idle_gpu(tmp_path, monkeypatch):
    """An installed CPU edition, on a machine whose driver reports a GPU."""
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU 0: A GPU\n")
    tool.chmod(0o755)
    (tmp_path / "mlab-edition").write_text("cpu")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(device, "gpu_fault", lambda kind: "it has no CUDA")
    edition.nvidia_gpu.cache_clear()
    yield tool
    edition.nvidia_gpu.cache_clear()


@linux_only
def test_the_cpu_edition_points_to_the_gpu_one_and_never_to_pip(
    open_window, idle_gpu, monkeypatch
):
    advice = open_window("knn").window.panel.advice
    assert advice.isVisible() and "GPU edition" in advice.text()
    monkeypatch.setattr(doctor, "_PACKAGES", ("no-such-package",))
    report = doctor.report()
    assert "GPU edition" in report and "Install mlab again" in report
    assert "pip" not in report


@linux_only
def test_a_driver_with_no_gpu_brings_no_advice(idle_gpu):
    idle_gpu.write_text("#!/bin/sh\necho No devices were found; exit 6\n")
    assert edition.gpu_advice() == ""


@linux_only
def test_settings_and_autosaves_go_in_the_usual_folders(tmp_path, monkeypatch):
    monkeypatch.delenv("MLAB_HOME")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert not QStandardPaths.isTestModeEnabled()
    (earlier := tmp_path / "config/mlab/autosave").mkdir(parents=True)
    (earlier / "knn.1.mlab").write_text("work")
    assert folders.settings_file() == tmp_path / "config/mlab/mlab.ini"
    assert folders.autosave_folder() == tmp_path / "data/mlab/autosave"
    assert (folders.autosave_folder() / "knn.1.mlab").read_text() == "work"


def python(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_the_self_test_fails_on_a_broken_lab_and_tries_the_rest(tmp_path):
    done = python("""
import dataclasses, sys
from mlab import cli, labs
from mlab.labs.svm import lab
from mlab.ui import self_test
self_test.catalogue = lambda: {n: labs.lab_info(n) for n in ("svm", "gd")}
self_test.Trial._classroom = lambda self: None  # it is slow
lab.LAB = dataclasses.replace(lab.LAB, details=lambda m: 1 / 0)
sys.exit(cli.main(["self-test"]))
""")
    said = dict(line.split(maxsplit=1) for line in done.stdout.splitlines())
    assert done.returncode == 1 and said["gd"] == "ok"
    assert said["svm"] == "FAILED: division by zero" and "part failed" in said["1"]


def test_a_file_that_the_system_hands_to_the_app_opens(tmp_path):
    """That is how a double click arrives on a Mac."""
    done = python(
        """
import sys, mlab
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from tests.driver import Driver
mlab.Run("gd").step(3).save(sys.argv[1])
app = Driver(None)
QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(sys.argv[1]))
print(app.settle().frame.lab, app.window.iteration, app.window.in_gallery)
""",
        tmp_path / "my run.mlab",
    )
    assert done.stdout.split() == ["gd", "3", "False"], done.stderr


def test_when_qt_is_told_to_end_the_work_is_saved_and_mlab_exits(tmp_path, monkeypatch):
    """As on logging out, or when the display goes."""
    monkeypatch.setenv("MLAB_HOME", str(tmp_path))
    done = python("""
import mlab
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from mlab.ui import app
app.Application()
def end():
    next(iter(app._open)).set(k=3)
    QApplication.exit(0)
QTimer.singleShot(500, end)
mlab.show("knn")
""")
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("autosave/knn.*.mlab"))) == 1
