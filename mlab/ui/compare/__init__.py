"""The two dialogs that compare runs. They are imported when first asked for."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlab.ui.compare.dialog import Comparison
    from mlab.ui.window import Window


def open_contest(window: "Window") -> "Comparison":
    from mlab.ui.compare.contest import ContestDialog

    return ContestDialog.open_over(window)


def open_sweep(window: "Window") -> "Comparison":
    from mlab.ui.compare.sweep import SweepDialog

    return SweepDialog.open_over(window)
