"""Pretrained models: which there are, and where each is on this computer.

Nothing here touches the network. A run names a model and never a folder, so that a
saved file means the same on every computer.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mlab.core.lab import Ending
from mlab.core.params import Choice, Effect

WEIGHTS = "model.safetensors"
NO_EXTRA = (
    'Pretrained models need an extra: run `pip install ".[pretrained]"` in mlab\'s '
    "folder, and start mlab again."
)


@dataclass(frozen=True)
class OnHub:
    title: str
    repository: str
    revision: str
    size: int  # of the weights, in bytes
    sha256: str
    companion: str = "tokenizer.json"

    @property
    def files(self) -> tuple[str, ...]:
        return "config.json", self.companion, WEIGHTS


HUB = {
    "distilgpt2": OnHub(
        "DistilGPT-2",
        "distilbert/distilgpt2",
        "2290a62682d06624634c1f46a6ad5be0f47f38aa",
        352_824_413,
        "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
    ),
    "gpt2": OnHub(
        "GPT-2",
        "openai-community/gpt2",
        "607a30d783dfa663caf39e06633721c8d4cfcd7e",
        548_105_171,
        "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707",
    ),
    "distilbert": OnHub(
        "DistilBERT",
        "distilbert/distilbert-base-uncased",
        "12040accade4e8a0f71eabdb258fecc2e7e948be",
        267_954_768,
        "5e3f1108e3cb34ee048634875d8482665b65ac713291a7e32396fb18f6ff0063",
    ),
    "minilm": OnHub(
        "all-MiniLM-L6-v2",
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        90_868_376,
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    "resnet-50": OnHub(
        "ResNet-50",
        "microsoft/resnet-50",
        "34c2154c194f829b11125337b98c8f5f9965ff19",
        102_482_854,
        "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e",
        "preprocessor_config.json",
    ),
}
# Small ones that ship with mlab. packaging/train_language_models.py makes them.
BUNDLED = {
    "opticks-gpt": "Opticks GPT",
    "opticks-draft": "Opticks draft",
    "opticks-bert": "Opticks BERT",
}


def known_as(name: str) -> str:
    """The hub's name for a model will do too."""
    spelt = {
        alias.casefold(): key
        for key, model in HUB.items()
        for alias in (model.repository, model.repository.partition("/")[2], model.title)
    }
    return spelt.get(name.casefold(), name)


def is_own(name: str) -> bool:
    """A model from the user's folder is named after it and its weights' hash."""
    return bool(re.fullmatch(r"[^/\\\0]{1,100}@[0-9a-f]{12}", name))


def identity(name: str) -> str:
    """The same weights are the same model, whatever their folder is called."""
    return name.rpartition("@")[2]


def title_of(name: str) -> str:
    return HUB[name].title if name in HUB else BUNDLED.get(name, name.split("@")[0])


def titles(*names: str) -> dict[str, str]:
    return {name: title_of(name) for name in names}


@dataclass(frozen=True)
class Model(Choice):
    """A parameter: one of the choices, or a model from the user's folder."""

    effect: Effect = field(default="restart", kw_only=True)

    def parse(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and is_own(value):
            return value
        return super().parse(name, known_as(value) if isinstance(value, str) else value)


def download_size(names: Iterable[str]) -> str:
    return f"{sum(HUB[name].size for name in names) / 1e6:,.0f} MB"


def has_extra() -> bool:
    return all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers")))


def folders_file() -> Path:
    """It lists the folders that the user has picked."""
    from huggingface_hub import constants

    return Path(constants.HF_HOME) / "mlab-folders.json"


def picked_folders() -> dict[str, Any]:
    """A damaged list counts as empty: its folders need only be picked again."""
    try:
        picked = json.loads(folders_file().read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return picked if isinstance(picked, dict) else {}


def entry_for(folder: Path) -> dict[str, Any]:
    """For that list. Once the weights change, the entry no longer fits."""
    about = (folder / WEIGHTS).stat()
    return {"folder": str(folder), "size": about.st_size, "time": about.st_mtime_ns}


def _picked(name: str) -> Path | None:
    entry = picked_folders().get(identity(name))
    if isinstance(entry, str):  # written by hand, and taken on trust
        return Path(entry)
    with suppress(OSError, LookupError, TypeError, ValueError):
        if entry and entry == entry_for(folder := Path(entry["folder"])):
            return folder
    return None


def cache_of(model: OnHub) -> Path:
    """Where Hugging Face's own libraries keep it too."""
    from huggingface_hub import constants

    repository = "--".join(["models", *model.repository.split("/")])
    return Path(constants.HF_HUB_CACHE, repository, "snapshots", model.revision)


def folder_of(name: str) -> Path | None:
    model = HUB.get(name)
    needed = model.files if model else (WEIGHTS, "config.json")
    for folder in (_picked(name), cache_of(model) if model else None):
        if folder and all(os.path.isfile(folder / file) for file in needed):
            return folder
    return None


def lacking(names: Iterable[str]) -> Ending | None:
    """For a lab's `needs`: what to do, if one of these models is not here."""
    wanted = [name for name in dict.fromkeys(names) if name not in BUNDLED]
    if wanted and not has_extra():
        return Ending("needs-data", NO_EXTRA)
    if not (missing := tuple(name for name in wanted if not folder_of(name))):
        return None
    if own := tuple(name for name in missing if name not in HUB):
        title = title_of(own[0])
        message = f"The model {title} is not here, or has changed: choose its folder."
        return Ending("needs-data", message, lacks=own)
    return Ending(
        "needs-data",
        f"{' and '.join(map(title_of, missing))} must first be downloaded from "
        f"huggingface.co ({download_size(missing)}). On a command line: mlab download "
        f"{' '.join(missing)}",
        lacks=missing,
    )
