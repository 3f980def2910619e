"""The row that leads through a lesson. It takes the place of the scenes."""

from PySide6.QtWidgets import QFrame

from mlab.ui.lessons.tutor import Tutor
from mlab.ui.widgets import Picker, button, row


def step_names(tutor: Tutor) -> list[str]:
    steps = tutor.lesson.steps if tutor.lesson else ()
    return [f"{n}. {step.title or 'Untitled'}" for n, step in enumerate(steps, 1)]


class LessonBar(QFrame):
    def __init__(self, tutor: Tutor) -> None:
        super().__init__()
        self._tutor = tutor
        self.back = button("Previous", "The step before (Page Up).")
        self.next = button("Next", "Reveal, play, or go on (Page Down).", "primary")
        self.next.setFixedWidth(76)
        self.steps = Picker("Step", "Go to any step.")
        self.steps.setSizeAdjustPolicy(
            Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.edit = button("Edit", "Change this lesson, to save as your own.")
        self.leave = button("Close", "Leave the lesson, and keep the run on screen.")
        self.back.clicked.connect(tutor.back)
        self.next.clicked.connect(tutor.forward)
        self.steps.activated.connect(tutor.go)
        self.leave.clicked.connect(tutor.close)
        self.setLayout(
            layout := row(self.back, self.next, self.steps, self.edit, self.leave)
        )
        layout.setStretch(2, 1)
        layout.insertSpacing(3, 40)
        tutor.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        tutor, names = self._tutor, step_names(self._tutor)
        self.setVisible(tutor.following is not None)
        self.steps.offer(
            {str(i): name for i, name in enumerate(names)}, str(tutor.index)
        )
        self.back.setEnabled(tutor.index > 0 or tutor.visit.revealed)
        self.next.setText(tutor.next_move)
        self.next.setEnabled(not tutor.at_end)
