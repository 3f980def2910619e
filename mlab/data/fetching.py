"""Getting a pretrained model, when the user asks: from the hub, or from a folder."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mlab.core.errors import InputError, unknown
from mlab.core.files import PathLike, Progress, as_path, replacing, unwatched
from mlab.core.params import specs
from mlab.data import models
from mlab.data.models import HUB, WEIGHTS


def on_hub(name: str) -> str:
    """mlab's name for a model that can be downloaded."""
    if not isinstance(name, str) or (key := models.known_as(name)) not in HUB:
        raise unknown("model", name, HUB)
    return key


def _need_extra() -> None:
    if not models.has_extra():
        raise InputError(models.NO_EXTRA)


def download(*names: str, progress: Progress = unwatched) -> None:
    """From huggingface.co, into its usual cache. What is already here is skipped."""
    keys = dict.fromkeys(map(on_hub, names))
    _need_extra()
    wanted = [HUB[key] for key in keys if not models.folder_of(key)]
    total, done = sum(model.size for model in wanted), 0

    def arrived(count: int) -> None:
        nonlocal done
        done += count
        progress(min(done / total, 1))

    for model in wanted:
        for file in model.files:
            arrived(0)
            _fetch(model, file, arrived)


def _fetch(model: models.OnHub, file: str, arrived: Callable[[int], None]) -> None:
    from unittest.mock import patch

    import huggingface_hub as hub
    from tqdm import tqdm

    class Watched(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: int = 1) -> None:
            arrived(n)

    try:
        # The hub's other transport cannot be cancelled. No account is needed or sent.
        with patch.object(hub.constants, "HF_HUB_DISABLE_XET", True):
            hub.hf_hub_download(
                model.repository,
                file,
                revision=model.revision,
                token=False,
                tqdm_class=Watched,
            )
    except Exception as error:
        if isinstance(error, OSError) and error.errno and error.strerror:
            raise InputError(
                f"Cannot store {model.title}: {error.strerror}."
            ) from error
        raise InputError(
            f"{model.title} could not be fetched from huggingface.co: connect to the "
            "internet and try again, or choose a folder that holds it."
        ) from error


def named(params: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, with each model that was given by its folder adopted."""
    found = dict(changes)
    for name, value in changes.items():
        if isinstance(spec := specs(params).get(name), models.Model):
            text = isinstance(value, str) and models.known_as(value) not in spec.choices
            if isinstance(value, os.PathLike) or (
                text and os.path.isdir(as_path(value))
            ):
                found[name] = adopt(value)
    return found


def adopt(path: PathLike, progress: Progress = unwatched) -> str:
    """Remember the model in this folder, and return the name that it goes by."""
    _need_extra()
    folder = as_path(path).absolute()
    for file in (WEIGHTS, "config.json"):
        if not (folder / file).is_file():
            raise InputError(
                f"The folder {folder.name} has no {file}. mlab reads only safetensors "
                "weights, with the config.json that goes with them."
            )
    digest = _sha256(folder / WEIGHTS, progress)
    known = [key for key, model in HUB.items() if model.sha256 == digest]
    picked = models.picked_folders()
    title = re.sub(r"[@\\]", " ", folder.name[:100]) or "model"
    name = known[0] if known else f"{title}@{digest[:12]}"
    if known and not (folder / HUB[name].companion).is_file():
        raise InputError(f"The folder {folder.name} has no {HUB[name].companion}.")
    models.folders_file().parent.mkdir(parents=True, exist_ok=True)
    with replacing(models.folders_file()) as draft:
        draft.write_text(json.dumps(picked | {models.identity(name): str(folder)}))
    return name


def _sha256(file: Path, progress: Progress) -> str:
    digest = hashlib.sha256()
    try:
        size = file.stat().st_size
        with file.open("rb") as stream:
            while chunk := stream.read(2**23):
                digest.update(chunk)
                progress(stream.tell() / size)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    return digest.hexdigest()
