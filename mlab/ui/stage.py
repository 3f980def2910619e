"""The middle of the window: title, scenes, canvas, side plots and transport."""

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from mlab.core.edits import Clear
from mlab.core.figure import Plot
from mlab.core.info import LabInfo
from mlab.core.points import Images
from mlab.labs import lab_info
from mlab.ui.player import Player
from mlab.ui.plots.canvas import Canvas
from mlab.ui.plots.companion import Companion
from mlab.ui.plots.furniture import labelled
from mlab.ui.plots.legend import Legend
from mlab.ui.plots.painting import scale_warning
from mlab.ui.plots.side import SidePlots
from mlab.ui.plots.solid import Camera
from mlab.ui.plots.toolbar import Toolbar
from mlab.ui.session import Session
from mlab.ui.theme import SIDE_PLOT_HEIGHTS
from mlab.ui.transport import Transport
from mlab.ui.widgets import Buttons, ShrinkingLabel, button, column, holder, row
from mlab.ui.worker import Update


class Stage(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("stage")
        self._session = session
        self.info: LabInfo | None = None
        self._beside_of = ""  # the lab that has a plot beside the canvas
        self.title, self.hint = ShrinkingLabel("title"), ShrinkingLabel("note")
        self.buttons = {
            "undo": button("Undo", "Take back the last change (Ctrl+Z)."),
            "redo": button("Redo", "Make it again (Ctrl+Shift+Z)."),
            "clear": button("Clear", "Remove every point (Ctrl+Delete)."),
            "fit": button("Fit", "Bring every point into view (F)."),
        }
        self.scenes = Buttons("Scenes")
        self.canvas = Canvas(session)
        self.companion = Companion(session)
        self.legend, self.side_plots = Legend(), SidePlots(session)
        self.transport = Transport(session)

        self.open = button("Open", "A table, a picture or a saved run (Ctrl+O).")
        self.export = button(
            "Export", "A picture, a film, a table or a script (Ctrl+E)."
        )
        self.hand_over = button("Hand over", "", "offer")
        header = row(
            self.title, self.hand_over, *self.buttons.values(), self.open, self.export
        )
        header.insertSpacing(2 + len(self.buttons), 10)
        header.setStretch(0, 1)
        self._views = views = row(self.canvas, self.companion, gap=0)
        card = holder(column(views, self.legend, gap=0), "card")
        self.toolbar = Toolbar(self.canvas, card)
        layout = column(
            column(header, self.hint, gap=0),
            row(self.scenes, None),
            card,
            self.side_plots,
            self.transport,
            gap=8,
            margins=(16, 8, 16, 10),
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.moves = {
            "undo": self.undo,
            "redo": self.redo,
            "clear": self.clear,
            "fit": self.canvas.fit,
        }
        for name, made in self.buttons.items():
            made.clicked.connect(self.moves[name])
        self.scenes.chosen.connect(self.open_scene)
        self.canvas.moved.connect(self._refresh_legend)

    def show_lab(self, info: LabInfo) -> None:
        self.info = info
        self.title.setText(info.title)
        self.hint.setText(info.how_to)
        self.hand_over.setVisible(bool(info.hands_to))
        self.hand_over.setText(words := "".join(info.hands_to[1:]))
        self.hand_over.setAccessibleName(words)
        self.transport.show_lab(info)
        self.companion.camera = Camera()
        self.scenes.offer(
            {name: scene.title for name, scene in info.scenes.items()},
            {name: scene.hint for name, scene in info.scenes.items()},
        )
        self.toolbar.reset()

    def show_update(self, update: Update) -> None:
        frame = update.frame
        self.canvas.show_frame(frame)
        beside, share = frame.picture.beside, round(160 * frame.picture.share)
        if frame.status == "needs-data" and self._beside_of == frame.lab and not beside:
            # Its place is kept, or the canvas would jump as the first points arrive.
            beside, share = Plot.blank("", "No model yet"), self._views.stretch(1)
        self._beside_of = frame.lab if beside else ""
        if share > self._views.stretch(1):  # or some points would go out of sight
            self.canvas.fit_when_resized()
        if share != self._views.stretch(1):
            self._views.setStretch(0, 160 - share)
            self._views.setStretch(1, share)
        self.companion.show_view(beside)
        self.toolbar.show_frame(frame)
        self.companion.under_tools = self.canvas.tools_width > self.canvas.width() - 8
        self._refresh_legend()
        if frame.details is not None:
            self.side_plots.show_plots(frame.details.plots)
        self.transport.show_update(update)
        self.buttons["undo"].setEnabled(frame.can_undo)
        self.buttons["redo"].setEnabled(frame.can_redo)
        data = frame.problem.data
        drawn = isinstance(data, Images) and data.drawing is not None
        self.buttons["clear"].setVisible(drawn or frame.picture.places is not None)
        self.buttons["clear"].setEnabled(drawn or len(data) > 0)
        scene = frame.problem.scene
        self.scenes.select(scene)
        info = lab_info(frame.lab)
        self.hint.setText(info.scene(scene).hint if scene else info.how_to)

    def open_scene(self, name: str) -> None:
        self.toolbar.reset()
        self._session.send(lambda player: player.open_scene(name), barrier=True)

    def undo(self) -> None:
        self.canvas.gestures.cancel()
        self._session.send(Player.undo)

    def redo(self) -> None:
        self.canvas.gestures.cancel()
        self._session.send(Player.redo)

    def clear(self) -> None:
        self._session.edit([Clear()], barrier=True, restart=True)

    def _refresh_legend(self) -> None:
        if (frame := self.canvas.frame) is None:
            return
        readout, fits = self.canvas.readout()
        remarks = [*scale_warning(frame, self.canvas.axes), *([] if fits else readout)]
        self.legend.show_layers(labelled(frame.picture.layers), remarks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        height = np.clip(self.height() * 0.175, *SIDE_PLOT_HEIGHTS)
        self.side_plots.setFixedHeight(int(height))
