"""What a step says, asks and sets as a goal."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from mlab.classroom.challenge import Verdict
from mlab.classroom.wording import LETTERS
from mlab.ui.lessons.tutor import Tutor, Visit, markdown_of
from mlab.ui.panel.article import Article
from mlab.ui.session import Session
from mlab.ui.theme import Theme, theme_of
from mlab.ui.widgets import Buttons, button, column, holder, label, plain, row


def verdict_in_html(verdict: Verdict, theme: Theme) -> str:
    """A sign as well as a colour says whether each condition holds."""
    good, muted = theme.colours["good"], theme.colours["muted"]
    lines = [
        f'<tr><td><font color="{good if f.holds else muted}">{"✓" if f.holds else "○"}'
        f'&nbsp;</font></td><td>{plain(f.rule)} <font color="{muted}">'
        f"&nbsp;{plain(f'now {f.now}') * (not f.holds)}</font></td></tr>"
        for f in verdict.findings
    ]
    lead = f'<font color="{good}">Solved.</font>' if verdict.solved else "To solve it"
    return f"<b>{lead}</b><table>{''.join(lines)}</table>"


class VerdictLabel(QLabel):
    def __init__(self, tutor: Tutor) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setAccessibleName("Verdict")
        self.setObjectName("verdict")
        self._tutor = tutor
        tutor.judged.connect(self.refresh)
        tutor.changed.connect(self.refresh)

    def refresh(self) -> None:
        verdict = self._tutor.verdict
        shown = verdict and verdict.findings
        self.setText(
            verdict_in_html(verdict, theme_of(self)) if verdict and shown else ""
        )
        self.setVisible(bool(shown))


class StepPane(QWidget):
    hand_in_wanted = Signal()

    def __init__(
        self, session: Session, tutor: Tutor, for_students: bool = True
    ) -> None:
        super().__init__()
        self._tutor, self._for_students = tutor, for_students
        self.article = Article(session, "The step's text")
        self.article.setObjectName("prose")
        self.article.document().setDocumentMargin(0)
        self.article.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.article.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.article.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = self.article.document().documentLayout()
        layout.documentSizeChanged.connect(self._fit)
        self.choices = Buttons("Your prediction")
        self.choices.chosen.connect(self._chosen)
        self._asking = holder(
            row(label("Your prediction", "note"), self.choices, None, gap=10)
        )
        self.verdict = VerdictLabel(tutor)
        self.hint = button("Hint", "A nudge towards a solution.", "offer")
        self.again = button("Start over", "Go back to how this step began.", "offer")
        self.hand_in = button("Hand in…", "Save this run, to be graded.", "offer")
        self.hint.clicked.connect(tutor.hint)
        self.again.clicked.connect(self._start_over)
        self.hand_in.clicked.connect(self.hand_in_wanted)
        self._solving = holder(row(self.hint, self.again, self.hand_in, None))
        parts = self.article, self._asking, self.verdict, self._solving
        self.setLayout(column(*parts, gap=8, margins=(0, 8 * for_students, 0, 0)))
        tutor.changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        step, visit = self._tutor.following, self._tutor.visit
        self.setVisible(step is not None)
        if step is None:
            return
        self.article.show_markdown(markdown := markdown_of(step, visit))
        self.article.setVisible(bool(markdown))
        letters = LETTERS[: len(step.question.choices)] if step.question else ""
        if list(letters) != list(self.choices.buttons):
            self.choices.offer({letter: letter for letter in letters})
        self.choices.select(None)
        self._asking.setVisible(
            self._for_students and bool(letters) and not visit.revealed
        )
        self._solving.setVisible(self._for_students and step.challenge is not None)
        self.hint.setVisible(
            bool(step.challenge and step.challenge.hint and not visit.hinted)
        )
        self.verdict.refresh()

    def restyle(self) -> None:
        self.article.restyle()
        self.verdict.refresh()

    def _fit(self) -> None:
        """For an audience it keeps room for the answer, so the picture holds still."""
        height, step = self.article.document().size().height(), self._tutor.following
        if step and step.question and not self._for_students:
            height = max(height, self.article.height_of(markdown_of(step, Visit(True))))
        self.article.setFixedHeight(int(height) + 2)

    def _chosen(self, letter: str) -> None:
        self._tutor.reveal(LETTERS.index(letter))

    def _start_over(self) -> None:
        self._tutor.go(self._tutor.index, afresh=True)
