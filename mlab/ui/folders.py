"""Where settings and autosaves are kept: each system's usual place, or MLAB_HOME."""

import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths

_Place = QStandardPaths.StandardLocation


def _own(place: _Place) -> Path:
    home = os.environ.get("MLAB_HOME")
    return (
        Path(home).absolute()
        if home
        else Path(QStandardPaths.writableLocation(place), "mlab")
    )


def settings_file() -> Path:
    return _own(_Place.GenericConfigLocation) / "mlab.ini"


def autosave_folder() -> Path:
    folder = _own(_Place.GenericDataLocation) / "autosave"
    earlier = settings_file().with_name("autosave")  # work that was kept there moves
    if earlier.is_dir() and not folder.exists():
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            earlier.rename(folder)
        return folder if folder.exists() else earlier
    return folder
