"""The catalogue. A lab is any folder here that has a lab.toml."""

import os
import tomllib
from functools import cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

from mlab.core import edits
from mlab.core.errors import InputError, unknown
from mlab.core.files import PathLike, as_path
from mlab.core.info import LabInfo, Scene
from mlab.core.lab import Lab


def _offer(entry: dict[str, Any]) -> edits.Offer:
    match entry:
        case {"label": label, "set": changes}:
            return edits.Offer(label, edits.Set(changes))
        case {"label": label, "shift": [dx, dy]}:
            return edits.Offer(label, edits.Shift((dx, dy)))
        case {"label": label, "duplicate": True}:
            return edits.Offer(label, edits.Duplicate())
    raise ValueError(f"An offer needs a label and set, shift or duplicate: {entry}")


def _scene(name: str, entry: dict[str, Any]) -> Scene:
    offers = tuple(map(_offer, entry.pop("offers", ())))
    return Scene(name, **entry, offers=offers)


@cache
def catalogue() -> dict[str, LabInfo]:
    """Every lab, in course order. This loads no torch."""
    found = []
    for folder in files(__name__).iterdir():
        if (folder / "lab.toml").is_file():
            entry = tomllib.loads((folder / "lab.toml").read_text("utf-8"))
            scenes = {n: _scene(n, scene) for n, scene in entry.pop("scenes").items()}
            params = import_module(f"{__name__}.{folder.name}.params").Params
            lesson = (folder / "lesson.md").read_text("utf-8")
            found.append(
                LabInfo(
                    folder.name, **entry, params=params, scenes=scenes, lesson=lesson
                )
            )
    return {info.id: info for info in sorted(found, key=lambda info: info.order)}


def lab_info(lab: str) -> LabInfo:
    if not isinstance(lab, str) or lab not in catalogue():
        raise unknown("lab", lab, catalogue())
    return catalogue()[lab]


def lab_or_file(name: PathLike) -> str | Path:
    """A lab's id, or else the path of a file that exists."""
    path = as_path(name)
    if isinstance(name, str) and (
        name in catalogue() or (name.isalnum() and not os.path.exists(path))
    ):
        return lab_info(name).id
    if not os.path.isfile(path):
        raise InputError(f"There is no file {path}.")
    return path


def load_lab(info: LabInfo) -> Lab[Any, Any]:
    return import_module(f"{__name__}.{info.id}.lab").LAB
