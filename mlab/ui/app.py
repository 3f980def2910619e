"""Opening the window, from the command line or from Python."""

import atexit
import ctypes
import sys

from PySide6.QtCore import QEvent, QEventLoop
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from mlab.api import Run
from mlab.core.errors import InputError
from mlab.core.files import PathLike
from mlab.desktop import display_fault
from mlab.labs import lab_or_file
from mlab.ui.window import Window

_open: set[Window] = set()  # a window must outlive the call that showed it


class Application(QApplication):
    def __init__(self) -> None:
        super().__init__(["mlab"])
        self.setStyle("Fusion")
        self.setDesktopFileName("mlab")
        if sys.platform == "win32":  # or the taskbar would show Python's icon
            ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("mlab")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and _open:  # a double click, on a Mac
            active = self.activeWindow()
            window = active if isinstance(active, Window) else next(iter(_open))
            window.open(event.file())
            return True
        return super().event(event)


def show(run: Run | PathLike | None = None, block: bool = True) -> Window:
    """Open the window on a run, a lab, a file, or else the gallery.

    The window works on `run` itself. Leave the run alone until the window closes.
    """
    opening = run if run is None or isinstance(run, Run) else lab_or_file(run)
    if QApplication.instance() is None:
        if fault := display_fault():
            raise InputError(fault)
        Application()
    others, window = set(_open), Window(opening)
    _open.add(window)
    window.closed.connect(_forget_closed)
    window.another_wanted.connect(_show_another)
    window.show()
    if isinstance(run, Run):
        _await_first_picture(window)
    while block and (left := _open - others):  # it may have opened more
        loop = QEventLoop()
        (awaited := left.pop()).closed.connect(loop.quit)
        loop.exec()
        if not awaited.session.closed:  # Qt was told to end, as when the display goes
            awaited.shut()
            _forget_closed()
    return window


def _show_another() -> None:
    show(block=False)


def _await_first_picture(window: Window) -> None:
    """So that the caller finds the canvas fitted, and ready for a click."""
    loop, session = QEventLoop(), window.session
    for signal in (session.updated, session.troubled, window.closed):
        signal.connect(loop.quit)
    loop.exec()
    if session.latest and not (session.current or session.closed):
        loop.exec()  # the layout has changed the canvas's size since


def _forget_closed() -> None:
    _open.difference_update([window for window in _open if window.session.closed])


@atexit.register
def _close_all() -> None:
    """The worker must not be inside torch when the interpreter exits."""
    for window in _open:
        window.shut()
