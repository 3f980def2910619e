"""Opening and saving lessons. One that is being written is kept as a draft, unasked."""

import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from mlab.classroom import lesson_file
from mlab.classroom.lesson import Lesson
from mlab.classroom.lesson_file import SUFFIX
from mlab.core.words import count
from mlab.ui.jobs import Job

if TYPE_CHECKING:
    from mlab.ui.window import Window

_SOON = 1_000  # milliseconds from an edit to its draft


def drafts(folder: Path) -> list[Path]:
    """The latest first."""
    return sorted(
        folder.glob(f"*{SUFFIX}"), key=lambda p: p.stat().st_mtime, reverse=True
    )


def _write_draft(path: Path, lesson: Lesson, after: Job | None) -> None:
    if after:
        after.thread.join()
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    lesson_file.write(path, lesson)


class LessonFiles(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._tutor = window, window.tutor
        self.file: Path | None = None
        self._draft: Path | None = None
        self._unsaved: Lesson | None = None  # what the draft should hold
        self._writing: Job | None = None
        self._timer = QTimer(self, singleShot=True, interval=_SOON)
        self._timer.timeout.connect(self._keep_draft)

    def show(
        self, lesson: Lesson, path: Path | None = None, editing: bool = False
    ) -> None:
        self.flush()
        is_draft = path is not None and path.parent == self._window.autosaves
        self.file, self._draft = (None, path) if is_draft else (path, None)
        self._unsaved = None
        if self.file:
            self._window.chooser.remember(self.file)
        self._window.show_lab()
        self._tutor.open(lesson, editing or is_draft or not lesson.steps)

    def new(self) -> None:
        self.show(Lesson(), editing=True)

    def edit(self) -> None:
        if self._tutor.lesson:
            self._tutor.open(self._tutor.lesson, True, self._tutor.index)

    def open(self, path: Path) -> None:
        path = path.absolute()
        self._window.jobs.start(
            f"Opening {path.name}",
            lambda _: lesson_file.read(path),
            partial(self.show, path=path),
        )

    def edited(self) -> None:
        self._unsaved = self._tutor.lesson
        if not self._timer.isActive():
            self._timer.start()

    def flush(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._keep_draft()

    def _keep_draft(self) -> None:
        if (lesson := self._unsaved) is None:
            return
        path = (
            self._draft or self._window.autosaves / f"{uuid.uuid4().hex[:12]}{SUFFIX}"
        )
        self._draft, last = path, self._writing
        lab = lesson.steps[0].show.lab if lesson.steps else ""
        self._window.settings.setValue(f"drafts/{path.stem}", f"{lab} {lesson.title}")
        self._writing = self._window.jobs.start(
            "",
            lambda _: _write_draft(path, lesson, last),
            lambda _: None,
            must_finish=True,
        )

    def throw_away(self) -> None:
        """Close the lesson, and delete its draft. A saved file is not touched."""
        self._timer.stop()
        if self._writing:
            self._writing.thread.join()
        if self._draft:
            self._discard(self._draft)
        self._draft = self._unsaved = None
        self._tutor.close()

    def _discard(self, draft: Path) -> None:
        self._window.settings.remove(f"drafts/{draft.stem}")
        with suppress(OSError):
            draft.unlink()

    def save(self) -> None:
        self.save_to(self.file) if self.file else self.save_as()

    def save_as(self) -> None:
        self._window.chooser.ask_save(self._name(SUFFIX), "mlab lesson", self.save_to)

    def save_to(self, path: Path) -> None:
        lesson, draft, last = self._tutor.lesson, self._draft, self._writing
        if lesson is None:
            return

        def write(_: object) -> None:
            lesson_file.write(path, lesson)
            if last:
                last.thread.join()

        def saved(_: None) -> None:
            self._window.chooser.remember(path)
            if self._draft == draft:
                self.file = path.absolute()
            if self._tutor.lesson is lesson and self._writing is last:
                self._timer.stop()
                self._draft = self._unsaved = None
                if draft:
                    self._discard(draft)
            self._window.retitle()
            self._window.session.say(
                f"Saved {path.name}, with {count(len(lesson.steps), 'step')}."
            )

        self._window.jobs.start(f"Saving {path.name}", write, saved, must_finish=True)

    def export_handout(self) -> None:
        self._window.chooser.ask_save(self._name(".pdf"), "PDF", self.export_to)

    def export_to(self, path: Path) -> None:
        from mlab.ui.export.handout import write_handout

        if lesson := self._tutor.lesson:
            self._window.jobs.start(
                f"Exporting {path.name}",
                partial(write_handout, lesson, path),
                lambda _: self._window.session.say(f"Exported {path.name}."),
            )

    def _name(self, suffix: str) -> str:
        title = self._tutor.lesson.title if self._tutor.lesson else ""
        safe = "".join(c if c.isalnum() or c in " -_,()" else " " for c in title[:80])
        return (
            self.file.stem if self.file else " ".join(safe.split()) or "lesson"
        ) + suffix
