"""A pretrained ResNet as the victim, and its classes by name."""

import hashlib
import math
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mlab.core.edits import Load, Offer, Problem, Set
from mlab.core.errors import InputError
from mlab.core.frozen import Frozen
from mlab.core.lab import Ending
from mlab.core.points import Points
from mlab.data.images import NUMBERS
from mlab.data.models import folder_of, lacking, title_of
from mlab.data.photos import ORIGINALS, USUAL
from mlab.labs.attacks.params import Params, is_photo
from mlab.ml.resnet import About, ResNet, described, loaded

_CPU = torch.device("cpu")
_ANY_CLASS = Offer("Any wrong class", Set({"target": None, "target_name": ""}))


@dataclass(frozen=True)
class PhotoVictim(Frozen):
    """It takes flat photos, and gives logits. It only says where its weights are,
    so that no checkpoint is charged for them."""

    name: str
    folder: Path
    device: torch.device

    @classmethod
    def named(cls, name: str, device: torch.device = _CPU) -> "PhotoVictim":
        if (folder := folder_of(name)) is None:
            raise InputError(f"The folder of the model {title_of(name)} is gone.")
        return cls(name, folder, device)

    @property
    def about(self) -> About:
        return _about(self.name, self.folder)

    @property
    def net(self) -> ResNet:
        return _net(self)

    @property
    def module(self) -> ResNet:
        return PhotoVictim(self.name, self.folder, _CPU).net

    def __call__(self, x: Tensor) -> Tensor:
        logits = self.net(x.view(-1, 3, self.about.side, self.about.side))
        if len(x) == 1:  # the picture is about to ask the same
            self._answer(x.detach().cpu().numpy())[:] = logits.detach().cpu().numpy()
        return logits

    def logits(self, x: np.ndarray) -> np.ndarray:
        found = np.empty((len(x), len(self.about.classes)), np.float32)
        for row, photo in enumerate(x.astype(np.float32)):
            if not (answer := self._answer(photo)):
                self(torch.from_numpy(photo)[None].to(self.device).contiguous())
            found[row] = answer[0]
        return found

    def _answer(self, photo: np.ndarray) -> list[np.ndarray]:
        return _remembered(self, hashlib.sha256(photo.tobytes()).digest())


@lru_cache(8)
def _about(name: str, folder: Path) -> About:
    return described(folder, title_of(name))


@lru_cache(2)
def _net(victim: PhotoVictim) -> ResNet:
    return loaded(victim.folder, title_of(victim.name)).to(victim.device)


@lru_cache(512)
def _remembered(victim: PhotoVictim, digest: bytes) -> list[np.ndarray]:
    """The place for one photo's logits. It is empty until they are known."""
    return []


def as_floats(colours: np.ndarray) -> np.ndarray:
    """(3, side, side) in [0, 1]."""
    return colours.transpose(2, 0, 1) / np.float32(255)


def as_bytes(x: np.ndarray) -> np.ndarray:
    """(side, side, 3), from floats in the model's order."""
    side = math.isqrt(x.size // 3)
    levels = np.rint(255 * x.clip(0, 1)).astype(np.uint8)
    return np.ascontiguousarray(levels.reshape(3, side, side).transpose(1, 2, 0))


def in_255ths(delta: np.ndarray) -> str:
    return f"{255 * np.abs(delta).max():.0f}/255"


def word(about: About, index: int) -> str:
    return about.classes[index].partition(",")[0]


def matches(about: About, text: str) -> list[int]:
    """The classes that this could name. A number at its start settles it."""
    text = " ".join(text.casefold().split())
    number = text.partition(" ")[0]
    if number.isdecimal() and int(number) < len(about.classes):
        return [int(number)]
    names = [[n.strip() for n in c.casefold().split(",")] for c in about.classes]
    for fits in (
        lambda synonyms: text == synonyms[0],
        lambda synonyms: text in synonyms,
        lambda synonyms: any(f" {text} " in f" {name} " for name in synonyms),
        lambda synonyms: any(text in name for name in synonyms),
    ):
        if found := [i for i, synonyms in enumerate(names) if fits(synonyms)]:
            return found
    return []


def name_for(about: About, index: int) -> str:
    """A `target_name` that means this class alone."""
    name = word(about, index)
    return name if matches(about, name) == [index] else f"{index} {name}"


def candidates(about: About, text: str) -> list[int]:
    """The classes that match, or else those that are spelt most like it."""
    firsts = {word(about, i).casefold(): i for i in range(len(about.classes))}
    near = (firsts[name] for name in get_close_matches(text.casefold(), firsts, 6))
    return matches(about, text) or list(near)


def target_of(p: Params, about: About) -> int | None:
    if p.target is not None or not p.target_name.strip():
        return p.target
    return matches(about, p.target_name)[0]


class _UsualPhoto:
    """An edit. A script never applies it, and so must not gather mlab's photos."""

    def apply(self, problem: Problem) -> Problem:
        return Load(import_module("mlab.data").dataset(USUAL)).apply(problem)


def as_a_photo(data: Points) -> tuple[Offer, ...]:
    """For a picture of the user's that was read as a digit or a garment."""
    original = ORIGINALS.get(data)
    return () if original is None else (Offer("Attack it as a photo", Load(original)),)


def needs(data: Points, p: Params) -> Ending | None:
    title = title_of(p.photo_model)
    if not is_photo(data) or (data.source and data.source.name == NUMBERS):
        offers = as_a_photo(data) or (Offer(f"Use the {USUAL}", _UsualPhoto()),)
        message = f"{title} reads photos: open one of your own, or a bundled one."
        return Ending("needs-data", message, offers)
    if p.mode == "curve" or p.compare or p.model == "robust":
        alone = {"mode": "single", "compare": False, "model": p.photo_model}
        message = f"A photo has no curve and no robust model: only {title} reads it."
        return Ending("needs-data", message, (Offer(f"Attack {title}", Set(alone)),))
    if lack := lacking([p.photo_model]):
        return lack
    about, name = PhotoVictim.named(p.photo_model).about, p.target_name.strip()
    if p.target is not None and p.target >= len(about.classes):
        message = f"The target must be below {len(about.classes):,}."
    elif p.target is not None or not name or len(found := matches(about, name)) == 1:
        return None
    elif found:
        some = " and ".join(f"“{name_for(about, index)}”" for index in found[:2])
        message = f"“{name}” fits {len(found):,} classes, such as {some}. Choose one."
    else:
        message = f"{title} has no class “{name}”."
    return Ending("needs-data", message, (_ANY_CLASS,))


def input_shape(data: Points, p: Params) -> tuple[int, ...] | None:
    if not is_photo(data):
        return None
    if lack := needs(data, p):
        raise InputError(f"There is no model yet. {lack.message}")
    side = PhotoVictim.named(p.photo_model).about.side
    return 3, side, side
