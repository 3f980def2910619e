"""`mlab self-test`: every lab, in the real window, off screen."""

import os
import ssl
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

import mlab
from mlab.classroom.course import challenges, course
from mlab.core.info import LabInfo
from mlab.core.words import count, printable, strict
from mlab.data.models import has_extra
from mlab.edition import installed
from mlab.labs import catalogue
from mlab.ui.app import show
from mlab.ui.gallery.cards import thumbnail
from mlab.ui.panel.article import to_page
from mlab.ui.panel.typeset import is_sound
from mlab.ui.window import Window
from mlab.ui.worker import Trouble

_PATIENCE = 60  # seconds for any one thing


class Failure(Exception):
    """Unlike an assert, this is not optimised away."""


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def _colours(widget: QWidget) -> int:
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return len(np.unique(np.frombuffer(image.constBits(), np.uint32)))


class Trial:
    def __init__(self, window: Window, folder: Path) -> None:
        self._window, self._folder = window, folder
        self._troubles: list[Trouble] = []
        window.session.troubled.connect(self._troubles.append)

    def parts(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "gallery", self._gallery
        for info in catalogue().values():
            yield info.id, partial(self._lab, info)
        yield "files", self._files
        yield "classroom", self._classroom
        if installed() or has_extra():
            yield "pretrained", self._extra

    def _settle(self) -> None:
        window, began = self._window, perf_counter()
        while True:
            loop = QEventLoop()
            QTimer.singleShot(3, loop.quit)
            loop.exec()
            bad = [t for t in self._troubles if not t.good]
            self._troubles.clear()
            _expect(not bad, " ".join(f"{t.message} {t.details}" for t in bad))
            if window.session.settled and window.jobs.idle:
                return
            _expect(
                perf_counter() - began < _PATIENCE, "The window did not come to rest."
            )

    def _gallery(self) -> None:
        self._settle()
        _expect(_colours(self._window.gallery) > 100, "Nothing is painted.")
        missing = [lab for lab in catalogue() if thumbnail(lab, None, False).isNull()]
        _expect(not missing, f"No picture for {', '.join(missing)}.")

    def _lab(self, info: LabInfo) -> None:
        window, run = self._window, mlab.Run(info.id).step(2)
        _expect(run.iteration or run.ended, "It took no step.")
        broken = [check.name for check in run.checks if check.state == "violated"]
        _expect(run.checks and not broken, f"Violated: {', '.join(broken)}.")
        for suffix in ".mlab", ".png", ".svg", ".pdf", ".csv", ".py":
            size = {"size": (480, 360)}
            run.export(path := self._folder / f"{info.id}{suffix}", **size)
            _expect(path.stat().st_size, f"The {suffix} export is empty.")
        compile(path.read_text("utf-8"), path.name, "exec")
        reopened = mlab.load(path.with_suffix(".mlab"))
        saved, loaded = (strict(r.results) | {"timing": 0} for r in (run, reopened))
        _expect(saved == loaded, "It reopened with other results.")

        window.open_lab(reopened)
        window.stage.transport.step()
        window.panel.show_tab("theory")
        self._settle()
        _expect(
            window.iteration > run.iteration or run.ended, "The window took no step."
        )
        _expect(_colours(window.canvas) > 30, "Nothing is painted.")
        formulas = to_page(info.lesson).formulas
        shown = window.panel.theory.toPlainText().count(
            "\ufffc"
        )  # Qt's mark for an image
        typeset = all(is_sound(*formula) for formula in formulas)
        _expect(typeset and shown == len(formulas) > 0, "Its lesson is not typeset.")
        window.panel.show_tab("code")
        self._settle()
        _expect(
            "def " in window.panel.code.text.toPlainText(), "Its code does not show."
        )

    def _files(self) -> None:
        table = self._folder / "données.csv"
        table.write_text("größe;mass;kind\n1,5;2;a\n2,5;1;b\n0,5;3;a\n", "cp1252")
        run = (
            mlab.Run("perceptron", table)
            .finish()
            .export(self._folder / "film.gif", size=(320, 240))
        )
        _expect(
            run.data.names[0] == "größe" and run.data.x[0, 0] == 1.5,
            "A table is misread.",
        )
        for library in "python_calamine", "arff":
            import_module(library)

    def _classroom(self) -> None:
        window = self._window
        window.lessons.show(next(iter(course().values())))
        window.present()
        self._settle()
        _expect(
            _colours(window.presenter.audience) > 100, "The presenter paints nothing."
        )
        window.present()
        (folder := self._folder / "handed in").mkdir()
        name, step = next(iter(challenges().items()))
        step.show.begin()[0].save(folder / "untouched.mlab")
        (row,) = mlab.grade(name, folder)
        _expect(
            row["result"] == "failed", f"Grading says {row['result']}. {row['note']}"
        )

    def _extra(self) -> None:
        """Nothing is fetched."""
        for library in (
            "huggingface_hub.file_download",
            "safetensors.torch",
            "tokenizers",
        ):
            import_module(library)
        ssl.create_default_context()


def self_test() -> bool:
    """It leaves the user's settings and autosaves alone."""
    began, failed = perf_counter(), 0
    with TemporaryDirectory(prefix="mlab ", ignore_cleanup_errors=True) as folder:
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "MLAB_HOME": folder}
        window = show(block=False)  # Qt before torch, as when the app starts
        window.resize(1280, 720)
        try:
            for name, part in Trial(window, Path(folder)).parts():
                try:
                    part()
                    print(f"{name:14}ok", flush=True)
                except Exception as error:
                    failed += 1
                    print(f"{name:14}FAILED: {printable(str(error))}", flush=True)
                    if not isinstance(error, Failure):
                        traceback.print_exc(file=sys.stderr)
        finally:
            window.close()
    outcome = f"{count(failed, 'part')} failed" if failed else "All is well"
    print(f"{outcome}, after {perf_counter() - began:.0f} s.")
    return not failed
