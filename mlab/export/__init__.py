"""A run as a table or a script. Pictures need Qt, and are in `mlab.ui.export`."""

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


def files_of(path: Path) -> list[Path]:
    """All that an export to `path` may write."""
    beside = {".csv": ".history.csv", ".py": ".npz"}.get(suffix_of(path))
    return [path, path.with_suffix(beside)] if beside else [path]
