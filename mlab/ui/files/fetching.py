"""Getting a pretrained model, once the user has pressed the button that asks."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mlab.core.edits import Set
from mlab.core.frame import Frame
from mlab.data import fetching
from mlab.data.models import download_size, identity, title_of
from mlab.ui.jobs import Job
from mlab.ui.player import Player
from mlab.ui.worker import Trouble

if TYPE_CHECKING:
    from mlab.ui.window import Window


class Fetching:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._download: Job | None = None

    @property
    def takes_folders(self) -> bool:
        latest = self._window.session.latest
        return bool(latest and latest.frame.lacks)

    def download(self) -> None:
        """Whatever the run on screen lacks."""
        latest, last = self._window.session.latest, self._download
        if latest is None or (last and last.thread.is_alive() and not last.cancelled):
            return
        names = latest.frame.lacks
        self._download = self._window.jobs.start(
            f"Downloading {' and '.join(map(title_of, names))}, {download_size(names)}",
            lambda progress: fetching.download(*names, progress=progress),
            lambda _: self._window.session.send(Player.retry),
        )

    def choose_folder(self, param: str = "") -> None:
        """For this parameter, or else for the model that the run lacks."""
        self._window.session.send(lambda player: None)  # a new frame restores the form
        self._window.chooser.ask_folder(partial(self.open_folder, param=param))

    def open_folder(self, folder: Path, param: str = "") -> None:
        if latest := self._window.session.latest:
            self._window.jobs.start(
                f"Reading {folder.name}",
                partial(fetching.adopt, folder),
                partial(self._use, latest.frame, param),
            )

    def _use(self, frame: Frame, param: str, name: str) -> None:
        session, shown = self._window.session, self._window.stage.info
        another = identity(name) not in map(identity, frame.lacks)
        if another and not param and frame.lacks:
            # A change of model would throw a saved run's steps away.
            param = "" if frame.reach[1] else _naming(frame)
            if not param:
                wanted = " or ".join(map(title_of, frame.lacks))
                news = f"That folder holds another model than {wanted}."
                session.troubled.emit(Trouble(news))
                return
        if param and shown and shown.id == frame.lab:
            session.edit([Set({param: name})])
        session.send(Player.retry)


def _naming(frame: Frame) -> str:
    """The parameter that names a model which is not here."""
    values = vars(frame.problem.params)
    return next((n for n, v in values.items() if v in frame.lacks), "")
