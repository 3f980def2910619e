"""Long tasks on files. Each has a thread, and a progress bar if it takes a while."""

import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from mlab.core.files import Progress
from mlab.ui.session import Session
from mlab.ui.widgets import ShrinkingLabel, button, described, row
from mlab.ui.worker import Trouble

_PATIENCE = 0.15  # seconds before the bar appears


class _Cancelled(BaseException):
    """Not an Exception, so that no library takes it for a flaw in the file."""


class Job:
    """It holds no QObject while it works. The GUI thread looks in on it."""

    def __init__(
        self, title: str, work: Callable[[Progress], Any], ready: threading.Event
    ) -> None:
        self.title, self.began = title, perf_counter()
        self.share: float | None = None
        self.cancelled = False
        self.value: Any = None
        self.trouble: Trouble | None = None
        self.thread = threading.Thread(
            target=self._run, args=(work, ready), name="mlab-job", daemon=True
        )
        self.thread.start()

    def _progress(self, share: float) -> None:
        if self.cancelled:
            raise _Cancelled
        self.share = share

    def _run(self, work: Callable[[Progress], Any], ready: threading.Event) -> None:
        ready.wait()  # two threads must not import torch at once
        try:
            if not self.cancelled:
                self.value = work(self._progress)
        except _Cancelled:
            pass
        except Exception as error:
            self.trouble = Trouble.of(error)


class Jobs(QFrame):
    """The strip that shows the latest job with a title."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._running: dict[
            Job, tuple[Callable[[Any], None], Callable[[Trouble], None]]
        ] = {}
        self._must_finish: set[Job] = set()
        self.title = ShrinkingLabel()
        self.bar = described(QProgressBar(textVisible=False, maximum=1_000), "Progress")
        self.bar.setFixedSize(160, 6)
        self.cancel = button("Cancel", "Stop, and change nothing.", "offer")
        self.cancel.clicked.connect(self._cancel_shown)
        self.setLayout(layout := row(self.title, self.bar, self.cancel, gap=10))
        layout.setStretch(0, 1)
        self.setObjectName("form")
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._look)
        self.hide()

    @property
    def idle(self) -> bool:
        return not self._running

    def start(
        self,
        title: str,
        work: Callable[[Progress], Any],
        then: Callable[[Any], None],
        otherwise: Callable[[Trouble], None] | None = None,
        must_finish: bool = False,
    ) -> Job:
        """`then` and `otherwise` run in the GUI thread, unless the job is cancelled."""
        job = Job(title, work, self._session.worker.ready)
        self._running[job] = then, otherwise or self._session.troubled.emit
        if must_finish:
            self._must_finish.add(job)
        self._timer.start()
        return job

    def end(self) -> None:
        self._timer.stop()
        for job in self._running:
            job.cancelled = job not in self._must_finish
        for job in self._running:
            job.thread.join()
        self._running.clear()

    def shown(self) -> Job | None:
        titled = (
            job for job in reversed(self._running) if job.title and not job.cancelled
        )
        return next((j for j in titled if perf_counter() - j.began > _PATIENCE), None)

    def _cancel_shown(self) -> None:
        if job := self.shown():
            job.cancelled = True
        self._look()

    def _look(self) -> None:
        for job in [job for job in self._running if not job.thread.is_alive()]:
            then, otherwise = self._running.pop(job)
            self._must_finish.discard(job)
            if not job.cancelled:
                otherwise(job.trouble) if job.trouble else then(job.value)
        if shown := self.shown():
            self.title.setText(shown.title)
            self.cancel.setVisible(shown not in self._must_finish)
            self.bar.setMaximum(0 if shown.share is None else 1_000)
            self.bar.setValue(round(1_000 * (shown.share or 0)))
            self.raise_()
        self.setVisible(shown is not None)
        if not self._running:
            self._timer.stop()
