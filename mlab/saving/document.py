"""A whole .mlab file: the recipe, and checkpoints to go with it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import mlab
from mlab.core.errors import InputError
from mlab.core.history import Record
from mlab.core.info import LabInfo
from mlab.labs import catalogue, load_lab
from mlab.saving import archive, checkpoints, recipe
from mlab.saving.archive import Arrays

FORMAT = 1
_FLAWS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RuntimeError,
)


def write(path: Path, info: LabInfo, record: Record) -> None:
    archive.write(path, members_of(info, record))


def read(path: Path) -> tuple[LabInfo, Record]:
    return record_in(archive.read(path), path.name)


def members_of(info: LabInfo, record: Record) -> dict[str, bytes]:
    writer, arrays = recipe.Writer(info), Arrays()
    header = {"format": FORMAT, "mlab": mlab.__version__, "lab": info.id}
    text = archive.to_json(header | writer.content(record))
    members = {"run.json": text, "run.bin": writer.arrays.bytes}
    with suppress(TypeError):  # such a state is replayed instead
        entries = list(checkpoints.packed(record, arrays))
        key = checkpoints.fingerprint(info.id, *members.values())
        members["checkpoints.json"] = archive.to_json({"key": key, "entries": entries})
        members["checkpoints.bin"] = arrays.bytes
    return members


def record_in(
    members: Mapping[str, bytes], name: str, trusting: bool = True
) -> tuple[LabInfo, Record]:
    """Unless `trusting`, the stored checkpoints are left alone."""
    if "lesson.json" in members:
        raise InputError(f"{name} is a lesson, and not a saved run.")
    try:
        content = json.loads(members["run.json"])
        version, lab = content["format"], content["lab"]
        if type(version) is not int or version < 1 or not isinstance(lab, str):
            raise ValueError("its format or lab is not named")
        newer = f"is in format {version}" * (version > FORMAT) or (
            f"is for the lab {lab[:40]!r}" * (lab not in catalogue())
        )
        if not newer:
            info, arrays = catalogue()[lab], Arrays(members["run.bin"])
            record = recipe.Reader(info, content, arrays).record()
    except _FLAWS as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{name} is damaged: {cause.rstrip('.')[:300]}.") from error
    if newer:
        raise InputError(
            f"{name} {newer}, which needs a newer mlab than {mlab.__version__}."
        )
    if not trusting:
        return info, record
    with suppress(*_FLAWS):
        saved = json.loads(members["checkpoints.json"])
        made_from = members["run.json"], members["run.bin"]
        if saved["key"] == checkpoints.fingerprint(lab, *made_from):
            arrays = Arrays(members["checkpoints.bin"])
            marks = checkpoints.unpacked(
                saved["entries"], arrays, load_lab(info), record
            )
            record = replace(record, marks=tuple(marks))
    return info, record
