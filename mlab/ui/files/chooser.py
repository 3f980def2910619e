"""The system's file dialogs, without blocking the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

RECENT = 10
_OPENS = [
    "Runs, lessons, tables, pictures and texts (*.mlab *.mlesson *.csv *.tsv *.txt "
    "*.md *.dat *.data "
    "*.tab *.xlsx *.xlsm *.xls *.ods *.arff *.libsvm *.svm *.png *.jpg *.jpeg)",
    "All files (*)",
]


class Chooser(QObject):
    """It also remembers the recent files, which every window shares."""

    def __init__(self, window: QWidget, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._settings = window, settings
        self._then: Callable[[Path], None]
        self.dialog: QFileDialog | None = None

    def recent(self) -> list[Path]:
        self._settings.sync()
        names = self._settings.value("recent", [], list)
        return [Path(str(name)) for name in names]  # type: ignore[attr-defined]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent()])
        self._settings.setValue("recent", [str(p) for p in paths][:RECENT])
        self._settings.sync()

    def forget(self) -> None:
        self._settings.remove("recent")
        self._settings.sync()

    def ask_open(self, then: Callable[[Path], None]) -> None:
        dialog = self._dialog("Open", _OPENS, then)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.open()

    def ask_folder(self, then: Callable[[Path], None]) -> None:
        dialog = self._dialog("The model's folder", [], then)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.open()

    def ask_save(self, name: str, kind: str, then: Callable[[Path], None]) -> None:
        suffix = Path(name).suffix
        dialog = self._dialog("Save", [f"{kind} (*{suffix})"], then)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(name)
        dialog.open()

    def _dialog(
        self, title: str, filters: list[str], then: Callable[[Path], None]
    ) -> QFileDialog:
        folder = str(self._settings.value("folder", ""))
        self._then, self.dialog = then, QFileDialog(self._window, title, folder)
        self.dialog.setNameFilters(filters)
        self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.dialog.fileSelected.connect(self._chosen)
        return self.dialog

    def _chosen(self, name: str) -> None:
        self._settings.setValue("folder", str(Path(name).parent))
        self._then(Path(name))
