"""Reading and writing users' files, with errors that name the cause."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlab.core.errors import InputError

PathLike = str | os.PathLike[str]
# Told the share of a long task that is done. It raises to cancel the task.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """The progress of a task that nobody is watching."""


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"Expected the path of a file, not {type(path).__name__}.")
    return Path(os.path.expanduser(path))


def read_bytes(path: Path, limit: int, first: int = -1) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        if (size := path.stat().st_size) > limit:
            raise InputError(
                f"{path.name} has {size / 1e6:,.0f} MB, and the limit is "
                f"{limit / 1e6:,.0f} MB."
            )
        with path.open("rb") as file:
            return file.read(first)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write. It takes the place of `path` only once it is whole on disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".mlab-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
