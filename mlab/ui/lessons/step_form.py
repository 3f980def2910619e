"""The form for one step of a lesson that is being written."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from mlab.classroom.challenge import Challenge, quantities
from mlab.classroom.lesson import PARTS, Question, Step
from mlab.classroom.lesson_file import MAX_ITEMS, MAX_TEXT
from mlab.classroom.wording import LETTERS
from mlab.core.frame import Frame
from mlab.core.params import Words
from mlab.labs import lab_info
from mlab.ui.lessons.conditions import Conditions
from mlab.ui.lessons.pane import VerdictLabel
from mlab.ui.lessons.shown import Shown, controls_of
from mlab.ui.lessons.tutor import Tutor
from mlab.ui.panel.writing import Page
from mlab.ui.widgets import Picker, Toggle, button, column, described, holder, row

_MARKDOWN = "Markdown, with formulas between dollar signs: $\\|w\\|^2$."
_KEEPS = {
    "data": (
        "The data must stay as it is",
        "Moving or adding a point fails the challenge.",
    ),
    "controls": (
        "So must the hidden controls",
        "Only the controls that show may change.",
    ),
}


def text_box(name: str, tip: str, rows: int) -> Page:
    box = Page(Words(name, tip, rows=rows, listed=rows > 1))
    box.setPlaceholderText(name)
    return box


def _switch(text: str, tip: str) -> Toggle:
    return described(Toggle(text), text, tip)


class StepForm(QWidget):
    changed = Signal(Step)

    def __init__(self, tutor: Tutor) -> None:
        super().__init__()
        self._step: Step | None = None
        # What is switched off is not forgotten until another step shows.
        self._question, self._challenge = Question(), Challenge()
        self.boxes = {
            "title": text_box("The step's title", "", 1),
            "text": text_box("Text, with $formulas$", _MARKDOWN, 4),
            "notes": text_box(
                "Notes for your own screen",
                "Students who have the file can read them.",
                2,
            ),
            "ask": text_box("The question", _MARKDOWN, 2),
            "choices": text_box("Choices, one on each line", "There need be none.", 3),
            "answer": text_box("The answer, explained", _MARKDOWN, 2),
            "hint": text_box("A hint", _MARKDOWN, 2),
        }
        self.recapture = button(
            "Capture again", "Show the run as it is now in this step."
        )
        self.shown = Shown("Controls shown")
        self.play = _switch("Play before going on", "Next first plays the run.")
        self.asks = _switch(
            "Predict, then reveal", "Ask before the answer can be seen."
        )
        self.right = Picker("The right choice")
        self.capture_answer = button(
            "Capture the answer", "Reveal shows the run as it is now."
        )
        self.sets_goal = _switch(
            "Challenge", "A goal that is judged on the student's run."
        )
        self.conditions = Conditions()
        self.keeps = {name: _switch(*words) for name, words in _KEEPS.items()}
        self.verdict = VerdictLabel(tutor)
        title, text, notes, ask, choices, answer, hint = self.boxes.values()
        self._asking = holder(
            column(ask, choices, answer, row(self.right, self.capture_answer))
        )
        self._solving = holder(
            column(self.conditions, *self.keeps.values(), hint, self.verdict)
        )
        self.setLayout(
            column(
                title,
                text,
                notes,
                row(self.recapture, self.shown),
                self.play,
                self.asks,
                self._asking,
                self.sets_goal,
                self._solving,
            )
        )
        for box in self.boxes.values():
            box.textChanged.connect(self._read)
        for switch in (self.play, self.asks, self.sets_goal, *self.keeps.values()):
            switch.clicked.connect(self._read)
        self.right.activated.connect(self._read)
        self.shown.chosen.connect(self._controls_chosen)
        self.conditions.changed.connect(self._conditions_changed)

    def show_step(self, step: Step, frame: Frame | None) -> None:
        if step is not self._step:
            self._step = step
            self._question, self._challenge = (
                step.question or Question(),
                step.challenge or Challenge(),
            )
            texts = vars(step) | vars(self._question) | vars(self._challenge)
            texts["choices"] = "\n".join(self._question.choices)
            for name, box in self.boxes.items():
                with QSignalBlocker(box):
                    box.setPlainText(texts[name])
        question, challenge = self._question, self._challenge
        self.play.setChecked(step.play)
        self.asks.setChecked(step.question is not None)
        self._asking.setVisible(step.question is not None)
        letters = {
            str(i): f"{c} is right"
            for i, c in enumerate(LETTERS[: len(question.choices)])
        }
        self.right.offer({"None": "None is right"} | letters, str(question.right))
        self.right.setVisible(bool(letters))
        self.capture_answer.setText(
            "Answer captured ✓" if question.show else "Capture the answer"
        )
        self.sets_goal.setChecked(step.challenge is not None)
        self._solving.setVisible(step.challenge is not None)
        for name, switch in self.keeps.items():
            switch.setChecked(name in challenge.keep)
        ours = frame if frame and frame.lab == step.show.lab else None
        known = quantities(ours) if ours else {}
        params = lab_info(step.show.lab).params
        self.conditions.show_conditions(challenge.conditions, known, params)
        self.shown.setEnabled(ours is not None)
        if ours:
            labels = controls_of(ours.problem) | PARTS
            self.shown.offer(labels, labels if step.controls is None else step.controls)

    def _read(self) -> None:
        texts = {name: box.text[:MAX_TEXT] for name, box in self.boxes.items()}
        lines = (line.strip() for line in texts.pop("choices").splitlines())
        choices = tuple(filter(None, lines))[: len(LETTERS)]
        right = self.right.currentIndex() - 1
        self._question = replace(
            self._question,
            ask=texts.pop("ask"),
            answer=texts.pop("answer"),
            choices=choices,
            right=right if 0 <= right < len(choices) else None,
        )
        keep = tuple(name for name, switch in self.keeps.items() if switch.isChecked())
        self._challenge = replace(self._challenge, hint=texts.pop("hint"), keep=keep)
        self._emit(play=self.play.isChecked(), **texts)

    def _controls_chosen(self, names: tuple[str, ...]) -> None:
        """Those that were not on offer stay as they were."""
        assert self._step is not None
        allowed = self._step.controls
        if allowed is None:
            allowed = tuple(vars(self._step.show.problem.params))
        self._emit(
            controls=(*names, *(n for n in allowed if n not in self.shown.switches))
        )

    def _conditions_changed(self, conditions: tuple[Any, ...]) -> None:
        self._challenge = replace(
            self._challenge, conditions=tuple(conditions[:MAX_ITEMS])
        )
        self._emit()

    def _emit(self, **changes: Any) -> None:
        assert self._step is not None
        self._step = replace(
            self._step,
            question=self._question if self.asks.isChecked() else None,
            challenge=self._challenge if self.sets_goal.isChecked() else None,
            **changes,
        )
        self.changed.emit(self._step)
