"""The panel that holds the three tabs, and names the device."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedWidget

from mlab.core.checks import Check
from mlab.core.words import count
from mlab.labs import lab_info
from mlab.ui.lessons.tutor import Tutor
from mlab.ui.panel.article import Article
from mlab.ui.panel.code import Code
from mlab.ui.panel.controls import Controls
from mlab.ui.session import Session
from mlab.ui.theme import LESSON_WIDTH, PANEL_WIDTHS
from mlab.ui.widgets import Buttons, Picker, button, column, label, row
from mlab.ui.worker import Update

TABS = {"controls": "Controls", "theory": "Theory", "code": "Code"}


def _tally(checks: Sequence[Check]) -> str:
    states = Counter(check.state for check in checks)
    if broken := states["violated"]:
        return f"✗ {count(broken, 'check')} violated"
    held = states["holds"]
    return (
        f"✓ {count(held, 'check')} {'holds' if held == 1 else 'hold'}"
        if held
        else "Checks"
    )


class Panel(QFrame):
    resized = Signal()

    def __init__(self, session: Session, tutor: Tutor) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._session, self._tutor = session, tutor
        self.controls, self.theory, self.code = (
            Controls(session, tutor),
            Article(session, "Theory"),
            Code(session),
        )
        self.theory.setViewportMargins(12, 8, 4, 0)
        self._unstyled: set[Article | Code] = set()
        self._pages = QStackedWidget()
        for page in (self.controls, self.theory, self.code):
            self._pages.addWidget(page)
        self.tabs = Buttons("Tabs", "segments")
        self.tabs.offer(TABS)
        self.tabs.chosen.connect(self.show_tab)
        self.device = Picker("Device", "Where heavy tensor work runs.")
        self.device.setObjectName("quiet")
        self.device.activated.connect(self._device_picked)
        self.tabs.setFixedWidth(PANEL_WIDTHS[0] - 33)  # they stay put as it widens
        top = row(None, self.tabs, margins=(16, 12, 16, 0))
        self.tally = button("Checks", "Show the live checks.", "fold")
        self.tally.clicked.connect(self._show_checks)
        foot = row(self.device, None, self.tally, margins=(13, 0, 16, 4))
        self.advice = label(style="note", wrap=True)
        self.advice.setContentsMargins(15, 2, 16, 0)
        self.advice.hide()
        self.setLayout(
            column(top, self._pages, self.advice, foot, gap=2, margins=(1, 0, 0, 0))
        )
        self.show_tab("controls")
        tutor.changed.connect(self._follow_lesson)

    def _follow_lesson(self) -> None:
        reading = self._tutor.following is not None
        self.tabs.buttons["controls"].setText("Lesson" if reading else TABS["controls"])
        if reading or self.controls.isVisible():
            self.show_tab("controls")

    def show_tab(self, name: str) -> None:
        index = list(TABS).index(name)
        self.tabs.select(name)
        self._pages.setCurrentIndex(index)
        first = LESSON_WIDTH if self._tutor.following else PANEL_WIDTHS[0]
        self.controls.set_width(first)
        self.setFixedWidth(PANEL_WIDTHS[index] if index else first)
        self.resized.emit()
        self._catch_up()
        if self._session.latest:
            self.show_update(self._session.latest)

    def show_update(self, update: Update) -> None:
        frame, page = update.frame, self._pages.currentWidget()
        self.controls.show_frame(frame)
        if page is self.theory:
            self.theory.show_markdown(lab_info(frame.lab).lesson)
        elif page is self.code:
            self.code.show_frame(frame)
        if frame.checks is not None:
            self.tally.setText(_tally(frame.checks))
            self.tally.setVisible(
                bool(frame.checks) and not self.controls.findings.isHidden()
            )
        self.advice.setText(update.gpu_advice)
        self.advice.setVisible(bool(update.gpu_advice))
        best = next(iter(update.gpus), "cpu").upper()
        words = {"auto": f"{best} (automatic)"} | {
            k: k.upper() for k in ("cpu", *update.gpus)
        }
        self.device.offer(words, frame.problem.device.choice)

    def _show_checks(self) -> None:
        """On a small screen they lie below the controls, out of sight."""
        self.show_tab("controls")
        bar = self.controls.verticalScrollBar()
        bar.setValue(0 if bar.value() else self.controls.findings.y())

    def restyle(self) -> None:
        """A hidden tab waits until it shows."""
        self._unstyled = {self.theory, self.code}
        self.controls.step.restyle()
        self._catch_up()

    def _catch_up(self) -> None:
        for page in self._unstyled & {self._pages.currentWidget()}:
            self._unstyled.remove(page)
            page.restyle()

    def _device_picked(self) -> None:
        choice = self.device.currentData()
        self._session.send(lambda player: player.use_device(choice))
