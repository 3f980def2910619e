"""Trials worked through in a job's thread, whose outcomes arrive one by one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from mlab.classroom.trial import Outcome, Trial, part_of, perform
from mlab.core.files import Progress
from mlab.ui.compare.shots import Shape, as_in_its_lab, as_regions
from mlab.ui.jobs import Job, Jobs
from mlab.ui.worker import Trouble

_CALM = 120  # milliseconds without a change before work begins again, as in a drag
_GLANCE = 60  # milliseconds between looks at the work


@dataclass(frozen=True)
class Task:
    """A trial, and how it is drawn. Equal tasks have equal outcomes."""

    trial: Trial
    regions: bool = False  # rather than the lab's own picture
    like: Any = None  # the parameters whose view it shares
    details: bool = False  # its side plots are wanted

    def perform(self, shape: Shape, progress: Progress) -> Outcome:
        own = partial(as_in_its_lab, self.like, self.details)
        return perform(
            self.trial, progress, partial(as_regions if self.regions else own, shape)
        )


def _work(
    tasks: list[Task], shape: Shape, done: dict[Task, Outcome], progress: Progress
) -> None:
    for number, task in enumerate(tasks):
        done[task] = task.perform(shape, partial(part_of, progress, number, len(tasks)))


class Bench(QObject):
    """An outcome is only ever found under its own task, so none can be stale."""

    advanced = Signal()
    troubled = Signal(Trouble)

    def __init__(self, parent: QObject, jobs: Jobs) -> None:
        super().__init__(parent)
        self.tasks: Sequence[Task] = ()
        self.shape: Shape = (2, 2)
        self.job: Job | None = None
        self._jobs, self._done, self._told = jobs, dict[Task, Outcome](), 0
        self._calm = QTimer(self, singleShot=True)
        self._calm.timeout.connect(self._begin)
        self._glance = QTimer(self, interval=_GLANCE)
        self._glance.timeout.connect(self._look)

    @property
    def outcomes(self) -> list[Outcome | None]:
        return [self._done.get(task) for task in self.tasks]

    @property
    def busy(self) -> bool:
        return self._calm.isActive() or self.job is not None

    @property
    def fresh(self) -> bool:
        """Whether it has no picture yet, so that their shape is still open."""
        return not self._done and self.job is None

    def take_on(self, tasks: Sequence[Task]) -> None:
        """What is already known of them is kept."""
        if list(tasks) == list(self.tasks):
            return
        self._halt()
        first, self.tasks, old = not self.tasks, tasks, self._done
        self._done = {task: old[task] for task in tasks if task in old}
        if tasks:
            self._calm.start(0 if first else _CALM)

    def _halt(self) -> None:
        if self.job:
            self.job.cancelled = True
        self.job = None
        self._calm.stop()
        self._glance.stop()

    def _begin(self) -> None:
        todo = [task for task in dict.fromkeys(self.tasks) if task not in self._done]
        work = partial(_work, todo, self.shape, self._done)
        self.job, self._told = self._jobs.start("", work, self._ended, self._ended), 0
        self._glance.start()

    def _look(self) -> None:
        if self._told != (known := len(self._done)):
            self._told = known
            self.advanced.emit()

    def _ended(self, trouble: Trouble | None) -> None:
        self._halt()
        self.advanced.emit()
        if trouble:
            self.troubled.emit(trouble)
