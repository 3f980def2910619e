"""The Help dialogs."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

import mlab
from mlab.ui.plots.pointer import KEYS
from mlab.ui.widgets import button, column, described, row

_MOUSE = {
    "Add a point": "Click on empty canvas",
    "Move a point or a handle": "Drag it",
    "Remove a point": "Right-click it",
    "See a point's numbers": "Hover over it",
    "Pan": "Drag empty canvas, or drag with the middle button",
    "Zoom": "Turn the wheel",
}


def _show(parent: QWidget, title: str, markdown: str) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text = described(QTextBrowser(openLinks=False), title)
    text.document().setIndentWidth(20)
    text.setMarkdown(markdown)
    close = button("Close", style="primary")
    close.clicked.connect(dialog.close)
    dialog.setLayout(column(text, row(None, close), margins=(18, 14, 12, 12)))
    dialog.resize(560, 560)
    dialog.show()
    return dialog


def show_about(parent: QWidget) -> QDialog:
    credits = (files("mlab.resources") / "CREDITS.md").read_text("utf-8")
    about = (
        f"# mlab {mlab.__version__}\n\nA visual lab for machine learning. MIT licence."
    )
    return _show(parent, "About mlab", f"{about}\n\n#{credits}")


def show_keys(parent: QWidget, keys: dict[str, str]) -> QDialog:
    parts = [
        f"## {heading}\n\n"
        + "".join(f"- {what}: **{how}**\n" for what, how in table.items())
        for heading, table in (
            ("Keys", keys),
            ("The pointer that K brings", KEYS),
            ("Mouse", _MOUSE),
        )
    ]
    return _show(parent, "Mouse and keys", "\n".join(parts))
