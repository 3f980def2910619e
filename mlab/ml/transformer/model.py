"""A whole transformer: tokens in, and a score for every possible token out."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, linear

from mlab.core.lab import Phase
from mlab.ml.transformer.attention import Cache, Steps, future
from mlab.ml.transformer.block import (
    ACTIVATIONS,
    Weights,
    attention_sublayer,
    feed_forward_sublayer,
    normed,
)
from mlab.ml.transformer.shape import Design, Shapes

Seen = dict[str, Phase]  # all that one layer's attention made, by the phases' names


@dataclass(frozen=True, eq=False)
class Transformer:
    """A state keeps the flat weights, and makes one of these when it needs it."""

    design: Design
    outer: Weights
    blocks: tuple[Weights, ...]

    @classmethod
    def of(cls, design: Design, flat: Tensor) -> Self:
        """Its weights are views of `flat`, so a gradient comes back as one vector."""
        parts = iter(flat.split(design.sizes))

        def taken(shapes: Shapes) -> Weights:
            return {
                name: tuple(next(parts).view(shape) for shape in part)
                for name, part in shapes.items()
            }

        outer = taken(design.outer)
        return cls(design, outer, (*map(taken, [design.block] * design.layers),))

    @property
    def device(self) -> torch.device:
        return self.outer["tokens"][0].device

    @property
    def tensors(self) -> list[Tensor]:
        groups = self.outer, *self.blocks
        return [tensor for g in groups for part in g.values() for tensor in part]

    def mapped(self, change: Callable[[Tensor], Tensor]) -> Self:
        """Such as to another device, or to float64."""
        outer, *blocks = (
            {name: tuple(map(change, part)) for name, part in group.items()}
            for group in (self.outer, *self.blocks)
        )
        return type(self)(self.design, outer, tuple(blocks))


def encode(
    net: Transformer,
    ids: Tensor,  # (m,) or (batch, m)
    padding: Tensor | None = None,  # like `ids`: true where no token should look
    caches: list[Cache] | None = None,  # one for each layer, of the tokens before
    seen: list[Seen] | None = None,  # gets an entry for each layer
) -> Tensor:
    """(m, width): a vector for each token, in the light of those that it may see."""
    design, count = net.design, ids.shape[-1]
    start = caches[0].length if caches else 0
    x = embedded(net, ids, start)
    blocked = None if padding is None else padding[..., None, None, :]
    if design.causal and count > 1:
        later = future(count, start + count).to(x.device)
        blocked = later if blocked is None else blocked | later
    for layer, w in enumerate(net.blocks):
        cache = caches[layer] if caches else None
        x = finished(attention_sublayer(x, w, design, blocked, cache, start), seen)
        x = feed_forward_sublayer(x, w, design)
    return after_blocks(net, x)


def embedded(net: Transformer, ids: Tensor, start: int = 0) -> Tensor:
    """(m, width): what the first block reads."""
    design, x = net.design, embedding(ids, net.outer["tokens"][0])
    if design.positions == "learned":
        x = x + net.outer["positions"][0][start : start + ids.shape[-1]]
    return x if design.norm_first else normed(x, net.outer["norm"], design)


def after_blocks(net: Transformer, x: Tensor) -> Tensor:
    return normed(x, net.outer["norm"], net.design) if net.design.norm_first else x


def logits(net: Transformer, x: Tensor) -> Tensor:
    """(m, width) → (m, vocabulary): how well each vector matches each token's own."""
    if "head" in net.outer:  # BERT has one more layer here
        x = ACTIVATIONS[net.design.activation](linear(x, *net.outer["head"]))
        x = normed(x, net.outer["head_norm"], net.design)
    return linear(x, *net.outer["tokens"], *net.outer.get("head_bias", ()))


def finished(steps: Steps, seen: list[Seen] | None = None) -> Tensor:
    """The result of all the steps, with no pause."""
    made: Seen = {}
    try:
        while True:
            phase = next(steps)
            if seen is not None:
                made[phase.name] = phase
    except StopIteration as end:
        if seen is not None:
            seen.append(made)
        return end.value


def random_weights(design: Design, rng: np.random.Generator) -> Tensor:
    """Flat. Small tokens make the first guesses nearly uniform."""
    arrays = []
    for group in design.outer, *[design.block] * design.layers:
        for name, (shape, *biases) in group.items():
            spread = 1 / math.sqrt(shape[-1])
            if name in ("tokens", "positions"):
                spread /= 4
            elif name in ("merge", "narrow"):  # these all add up along the residuals
                spread /= math.sqrt(8 * design.layers)
            weight = np.ones(shape) if "norm" in name else rng.normal(0, spread, shape)
            arrays += [weight.ravel(), *map(np.zeros, biases)]
    return torch.from_numpy(np.concatenate(arrays).astype(np.float32))
