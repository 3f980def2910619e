"""A run as a table or a script. Pictures need Qt, and are in `mlab.ui.export`."""

import os
from pathlib import Path

from mlab.core.errors import InputError

STILLS = (".png", ".svg", ".pdf")
FILMS = (".gif", ".mp4")
SUFFIXES = (*STILLS, *FILMS, ".csv", ".py", ".mlab")


def suffix_of(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(
            f"The name {path.name!r} must end in one of {', '.join(SUFFIXES)}."
        )
    return suffix


def vacant_files(path: Path) -> list[Path]:
    """`files_of`, unless that would overwrite a file that no export put there."""
    main, *others = files = files_of(path)
    for other in others:
        if os.path.exists(other) and not os.path.exists(main):
            raise InputError(
                f"Exporting {main.name} would overwrite {other.name}. "
                "Choose another name."
            )
    return files


def files_of(path: Path) -> list[Path]:
    """All that an export to `path` may write."""
    beside = {".csv": ".history.csv", ".py": ".npz"}.get(suffix_of(path))
    return [path, path.with_suffix(beside)] if beside else [path]
