"""What each mode keeps between steps."""

import zlib
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from mlab.core.device import Device
from mlab.core.frozen import Frozen
from mlab.core.lab import Moment, Phase
from mlab.labs.attention.params import MOST_TOKENS, MOST_WORDS, Params
from mlab.ml.language.models import LanguageModel, language_model
from mlab.ml.language.tokens import Tokenised
from mlab.ml.threads import one_thread
from mlab.ml.transformer.attention import Cache, Steps
from mlab.ml.transformer.block import Weights
from mlab.ml.transformer.model import Transformer, random_weights
from mlab.ml.transformer.shape import Design

# What a pass has made so far, by its phases' names. Queries are under "project q",
# "rope q" and so on, and the latest of them under "q". Keys and values are alike.
Seen = dict[str, np.ndarray]
Now = Moment[Any, Params]

EPSILON = 1e-6  # of RMSNorm
ZERO_WORD = "0"


class Noted:
    """Steps, which leave a copy of all that they make in `seen`."""

    def __init__(self, steps: Steps, seen: Seen) -> None:
        seen.clear()
        self.gi_yieldfrom = steps  # as in a generator: it leads the Code tab inside
        self._seen = seen

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Phase:
        with one_thread():
            phase = next(self.gi_yieldfrom)
        for fact, tensor in phase.facts.items():
            array = tensor.cpu().numpy().copy()
            names = [phase.name] if fact == "value" else [fact, f"{phase.name} {fact}"]
            self._seen.update(dict.fromkeys(names, array))
        return phase


def noted(steps: Steps, seen: Seen) -> Any:
    return Noted(steps, seen)


def all_of(steps: Steps) -> Seen:
    seen: Seen = {}
    list(Noted(steps, seen))
    return seen


@dataclass
class Lookup:
    seen: Seen
    done: int = 0
    steps = 1


@dataclass
class Widening:
    sizes: list[int]
    rng: np.random.Generator
    # For each size so far, (trials, n).
    scores: list[np.ndarray] = field(default_factory=list)
    unscaled: list[np.ndarray] = field(default_factory=list)  # weights
    scaled: list[np.ndarray] = field(default_factory=list)
    done: int = 0

    @property
    def steps(self) -> int:
        return len(self.sizes)


@dataclass(frozen=True, eq=False)
class Sublayer(Frozen):
    """An untrained attention sublayer in float64, and the words that it reads."""

    design: Design
    w: Weights
    words: tuple[str, ...]
    x: Tensor  # (m, width)
    key_words: tuple[str, ...]
    source: Tensor | None  # (n, width), in cross attention

    @classmethod
    def of(cls, p: Params, rng: np.random.Generator) -> Self:
        positions = "rope" if p.turns else "none"
        design = Design(
            1, MOST_WORDS, p.width, 1, p.heads, p.masks, positions, "rms", True, EPSILON
        )
        salt = int(rng.integers(2**32))
        (w,) = Transformer.of(design, random_weights(design, rng).double()).blocks
        words = tuple(p.text.split()[:MOST_WORDS])
        others = tuple(p.source.split()[:MOST_WORDS]) if p.cross else words
        x, source = (_vectors(some, p.width, salt) for some in (words, others))
        return cls(design, w, words, x, others, source if p.cross else None)

    @property
    def parameters(self) -> int:
        parts = "attention_norm", "qkv", "merge"
        return sum(tensor.numel() for part in parts for tensor in self.w[part])


def _vectors(words: tuple[str, ...], width: int, salt: int) -> Tensor:
    """A word has the same one wherever it stands. Lengths differ, for the norm."""
    rows = np.zeros((len(words), width))
    for row, word in zip(rows, words, strict=True):
        if word != ZERO_WORD:
            rng = np.random.default_rng([salt, zlib.crc32(word.encode())])
            row[:] = 2 ** rng.uniform(-1, 1) * rng.normal(size=width)
    return torch.from_numpy(rows)


@dataclass
class Pass:
    sublayer: Sublayer
    seen: Seen
    done: int = 0
    steps = 1


@dataclass
class Decoding:
    sublayer: Sublayer
    full: Seen  # of one pass over all the words, to compare with
    cache: Cache | None
    seen: Seen = field(default_factory=dict)
    # For each token so far.
    outputs: list[np.ndarray] = field(default_factory=list)  # (width,)
    weights: list[np.ndarray] = field(default_factory=list)  # (h, tokens until then)
    rows: list[int] = field(default_factory=list)  # of scores, computed in each head
    done: int = 0

    @property
    def steps(self) -> int:
        return len(self.sublayer.words)


@dataclass(frozen=True, eq=False)
class Sentence(Frozen):
    """A text as a trained model takes it."""

    name: str
    device: Device
    design: Design
    tokens: Tokenised
    left_out: int  # tokens past the context
    unknown: tuple[int, ...]  # the places of symbols that the model lacks
    asked: tuple[int, ...]  # the places at which it predicts

    @classmethod
    def of(cls, name: str, device: Device, text: str) -> Self:
        model = language_model(name, device)
        design, vocabulary = model.net.design, model.vocabulary
        whole = vocabulary.tokenise(text)
        tokens = whole.first(min(design.context, MOST_TOKENS))

        def places(token: int | None) -> tuple[int, ...]:
            return tuple(i for i, one in enumerate(tokens.ids) if one == token)

        asks = {"next": (len(tokens) - 1,), "masked": places(vocabulary.mask)}
        left_out, unknown = len(whole) - len(tokens), places(vocabulary.unknown)
        asked = asks.get(model.predicts, ())
        return cls(name, device, design, tokens, left_out, unknown, asked)

    @property
    def model(self) -> LanguageModel:
        return language_model(self.name, self.device)


@dataclass
class Reading:
    sentence: Sentence
    x: np.ndarray  # (m, width): what the next layer reads
    seen: Seen = field(default_factory=dict)  # of the layer under way
    layers: list[Seen] = field(default_factory=list)  # what is kept of those before
    # For each place asked about: the likeliest tokens, and their chances.
    guesses: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    done: int = 0

    @property
    def steps(self) -> int:
        return self.sentence.design.layers


State = Lookup | Widening | Pass | Decoding | Reading
