"""How each mode starts, steps and ends."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from mlab.core.device import Device
from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending, Phase
from mlab.core.points import Points
from mlab.core.words import count
from mlab.data.models import lacking
from mlab.labs.attention import algorithm
from mlab.labs.attention.params import Params
from mlab.labs.attention.state import (
    Decoding,
    Lookup,
    Pass,
    Reading,
    Sentence,
    State,
    Sublayer,
    Widening,
    all_of,
)
from mlab.ml.transformer.attention import Cache
from mlab.ml.transformer.model import embedded
from mlab.ml.transformer.shape import head_fault

SIZES = 6  # of the heads that are compared
_NO_KEYS = "With no keys there is nothing to weigh, so attention is undefined."
_STEPS: dict[str, Callable[[Any, Params], Iterator[Phase]]] = {
    "lookup": algorithm.one_lookup,
    "wide": algorithm.one_size,
    "sublayer": algorithm.one_pass,
    "cache": algorithm.one_token,
    "model": algorithm.one_layer,
}


def needs(data: Points, p: Params) -> Ending | None:
    if p.mode == "lookup" and not p.keys:
        return Ending("needs-data", f"{_NO_KEYS} Add one.", headline="Undefined.")
    if p.mode not in ("sublayer", "cache"):
        return lacking(p.loads)
    if fault := head_fault(p.width, p.heads, p.turns):
        return Ending("infeasible", fault, _mends(p), "Refused.")
    if not p.text.split() or (p.cross and not p.source.split()):
        return Ending("needs-data", f"{_NO_KEYS} Type a word.", headline="Undefined.")
    return None


def _mends(p: Params) -> tuple[Offer, ...]:
    """The nearest width that suits the heads, and the nearest heads for the width."""
    unit = p.heads * (1 + p.turns)
    width = max(p.width // unit, 1) * unit
    offers = [Offer(f"Width {width}", Set({"width": width}))]
    if fitting := [h for h in range(1, 17) if not head_fault(p.width, h, p.turns)]:
        heads = min(fitting, key=lambda h: abs(h - p.heads))
        offers.append(Offer(count(heads, "head"), Set({"heads": heads})))
    return tuple(offers)


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    """Where one pass is all, it is made now, so that an edit shows its whole answer."""
    if p.mode == "lookup":
        return Lookup(all_of(algorithm.look_up(p)))
    if p.mode == "wide":
        sizes = np.unique(np.geomspace(1, p.size, SIZES).round().astype(int))
        return Widening(sizes.tolist(), rng)
    if p.mode == "model":
        return reading(Sentence.of(p.model, device, p.text))
    layer = Sublayer.of(p, rng)
    full = all_of(algorithm.at_once(layer, p, layer.x))
    if p.mode == "sublayer":
        return Pass(layer, full)
    return Decoding(layer, full, Cache() if p.cache else None)


def reading(sentence: Sentence) -> Reading:
    net = sentence.model.net
    ids = torch.tensor(sentence.tokens.ids).to(net.device)
    return Reading(sentence, embedded(net, ids).cpu().numpy())


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    return _STEPS[p.mode](s, p)


def ending(s: State, data: Points, p: Params) -> Ending | None:
    return Ending("converged", headline="Done.") if s.done == s.steps else None


def move(s: State, device: Device) -> State:
    """Only a trained model leaves the CPU: the rest is too small to gain."""
    if not isinstance(s, Reading):
        return s
    sentence = replace(s.sentence, device=device)
    return replace(s, sentence=sentence, layers=[*s.layers], guesses=[*s.guesses])
