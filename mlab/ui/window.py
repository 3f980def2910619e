"""The main window, and its Python interface."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QDialog,
    QMainWindow,
    QSlider,
)

from mlab.api import Run
from mlab.core.edits import Set
from mlab.core.errors import unknown
from mlab.core.files import PathLike, as_path
from mlab.core.params import updated
from mlab.data.fetching import named
from mlab.labs import catalogue, lab_info
from mlab.ui import theme
from mlab.ui.files.chooser import Chooser
from mlab.ui.files.fetching import Fetching
from mlab.ui.files.opening import Opening, offers_data
from mlab.ui.files.saving import Saving
from mlab.ui.menus import Menus
from mlab.ui.panel.tabs import Panel
from mlab.ui.player import SPEEDS, Player
from mlab.ui.plots.canvas import Canvas
from mlab.ui.plots.companion import Companion
from mlab.ui.session import Session
from mlab.ui.sidebar import Sidebar
from mlab.ui.stage import Stage
from mlab.ui.tenancy import Tenancy
from mlab.ui.widgets import holder, row
from mlab.ui.worker import Update

_STAGE_NEEDS = 720  # pixels; with less, the list of labs steps aside
_FRAME = QSize(4, 40)  # room for the title bar
_FIRST_LAB = "perceptron"


class Window(QMainWindow):
    closed = Signal()
    another_wanted = Signal()

    def __init__(self, opening: Run | str | Path | None = None) -> None:
        super().__init__()
        theme.load_fonts()
        self.theme = theme.LIGHT
        self._theme_choice = "system"
        self._warned_of: object = None
        self.settings = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "mlab", "mlab"
        )
        self.autosaves = Path(self.settings.fileName()).with_name("autosave")
        self.session = Session(self, self.autosaves)
        self._tenancy = Tenancy(self.session)
        self.sidebar = Sidebar()
        self.stage, self.panel = Stage(self.session), Panel(self.session)
        body = row(self.sidebar, self.stage, self.panel, gap=0)
        body.setStretch(1, 1)
        self.setCentralWidget(holder(body))
        self.jobs, self.chooser = (
            self.stage.transport.jobs,
            Chooser(self, self.settings),
        )
        self.opening, self.saving = Opening(self), Saving(self)
        self.fetching = Fetching(self)
        self.menus = Menus(self)
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(files("mlab.resources") / "icon.svg")))
        self.setMinimumSize(1000, 600)

        self.session.updated.connect(self._show)
        self.session.troubled.connect(self.stage.transport.show_trouble)
        self.session.folder_wanted.connect(self.fetching.choose_folder)
        self.stage.transport.download.clicked.connect(self.fetching.download)
        self.sidebar.chosen.connect(self.open_lab)
        self.panel.resized.connect(self._make_room)
        self.panel.theory.scene_chosen.connect(self.stage.open_scene)
        self.stage.open.clicked.connect(self.choose_file)
        self.stage.hand_over.clicked.connect(self.opening.hand_over)
        self.stage.export.clicked.connect(self.saving.export)
        self.panel.controls.data.file_wanted.connect(self.choose_file)
        self.panel.controls.data.again.clicked.connect(self.opening.choose_again)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

        choice = str(self.settings.value("theme"))
        self.set_theme(choice if choice in theme.CHOICES else "system")
        self.resize(
            (self.screen().availableSize() - _FRAME).boundedTo(theme.WINDOW_SIZE)
        )
        if isinstance(geometry := self.settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        last = str(self.settings.value("lab"))
        last = last if last in catalogue() else _FIRST_LAB
        self.open_lab(last if isinstance(opening, Path | None) else opening)
        if isinstance(opening, Path):
            self.open(opening)

    # The Python interface

    @property
    def canvas(self) -> Canvas:
        return self.stage.canvas

    @property
    def iteration(self) -> int:
        latest = self.session.latest
        return latest.frame.iteration if latest else 0

    @property
    def results(self) -> dict[str, Any]:
        latest = self.session.latest
        return dict(latest.frame.results) if latest else {}

    def play(self, speed: str | int | None = None) -> None:
        """`speed` is "slow", "max", or 1, 3, 10, 30 or 100 steps a second."""
        picker = self.stage.transport.speed
        chosen = picker.currentData() if speed is None else str(speed)
        if chosen not in SPEEDS:
            raise unknown("speed", speed, SPEEDS)
        picker.setCurrentIndex(picker.findData(chosen))
        self.session.send(lambda player: player.play(chosen))

    def pause(self) -> None:
        self.session.send(Player.pause)

    def set(self, **changes: Any) -> None:
        assert self.stage.info is not None
        changes = named(self.stage.info.params, changes)
        updated(self.stage.info.params(), changes)  # raise here, not in the worker
        self.session.edit([Set(changes)])

    def open(self, path: PathLike) -> None:
        """A saved run, a table or a picture, as File ▸ Open would."""
        self.opening.open(as_path(path))

    def open_lab(self, lab: Run | str, from_file: bool = False) -> None:
        info = lab.info if isinstance(lab, Run) else lab_info(lab)
        self.settings.setValue("lab", info.id)  # now, in case of a crash
        self.sidebar.show_current(info.id)
        self.stage.show_lab(info)
        self.session.send(lambda player: player.open(lab, from_file), barrier=True)
        self.retitle()
        self.canvas.setFocus()
        self._make_room()

    def set_theme(self, choice: str) -> None:
        if choice not in theme.CHOICES:
            raise unknown("theme", choice, theme.CHOICES)
        self._theme_choice = choice
        self.menus.themes[choice].setChecked(True)
        self._restyle()

    def find_lab(self) -> None:
        if self.sidebar.isHidden():
            self.panel.show_tab("controls")
            self.sidebar.show()
        self.sidebar.search.setFocus()
        self.sidebar.search.selectAll()

    def choose_file(self) -> None:
        self.chooser.ask_open(self.open)

    def retitle(self) -> None:
        assert self.stage.info is not None
        file = self.saving.file
        parts = (
            file.name.replace("[*]", "[*][*]") if file else "",
            self.stage.info.title,
            "mlab",
        )
        self.setWindowTitle(" – ".join(filter(None, parts)))

    def ask_to_close(self) -> None:
        if self._may_close():
            self.close()

    def _may_close(self) -> bool:
        """The first try during an export only warns."""
        job, warned = self.jobs.shown(), self._warned_of
        if job is None or job is warned or not self.jobs.cancel.isVisibleTo(self.jobs):
            return True
        self._warned_of = job
        job.title += ". Close again to give it up."
        return False

    def shut(self) -> None:
        """Finish autosaving and saving, and stop every thread."""
        self.session.close()
        self.jobs.end()

    # Qt's events

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if offers_data(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.take(event.mimeData())
        event.setDropAction(
            Qt.DropAction.CopyAction
        )  # a move would delete the original
        event.accept()

    def showEvent(self, event: QShowEvent) -> None:
        # After the first paint: importing torch would hold it up.
        QTimer.singleShot(30, self, self._start)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and not self._may_close():
            event.ignore()
            return
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("theme", self._theme_choice)
        self.settings.sync()
        self.shut()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self._tenancy.end()
        self.closed.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._focus_wants(event):
            event.accept()
            return True
        return super().event(event)

    def _focus_wants(self, event: QEvent) -> bool:
        """Keys that work a focused control are not shortcuts while it has the focus."""
        assert isinstance(event, QKeyEvent)
        focus, key = self.focusWidget(), event.key()
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            return isinstance(focus, QSlider | QAbstractButton | Companion)
        pressable = QAbstractButton | QComboBox | QAbstractItemView
        return key == Qt.Key.Key_Space and isinstance(focus, pressable)

    def _start(self) -> None:
        self.session.worker.start()

    def _show(self, update: Update) -> None:
        self.stage.show_update(update)
        self.panel.show_update(update)
        self.menus.refresh()
        if update.frame.details is not None:
            self.retitle()
            again = self.opening.can_choose_again(update.frame.problem.data)
            self.panel.controls.data.again.setVisible(again)

    def _make_room(self) -> None:
        spare = self.width() - self.panel.maximumWidth() - theme.SIDEBAR_WIDTH
        self.sidebar.setVisible(spare >= _STAGE_NEEDS)

    def _restyle(self) -> None:
        self.theme = theme.resolve(self._theme_choice)
        self.setPalette(self.theme.palette)
        self.setStyleSheet(self.theme.style_sheet)
        self.stage.toolbar.refresh()
        self.stage.transport.tell()
        self.panel.restyle()
        self.canvas.viewport().update()
