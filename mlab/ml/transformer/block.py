"""One transformer block: attention, then a feed-forward net, each with a residual."""

from collections.abc import Callable, Mapping
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

from mlab.core.lab import Phase
from mlab.ml.transformer.attention import Cache, Steps, attend, rope
from mlab.ml.transformer.shape import Design

Weights = Mapping[str, tuple[Tensor, ...]]  # each part's weight, and its bias
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "gelu": gelu,
    "gelu_new": partial(gelu, approximate="tanh"),
}


def attention_sublayer(
    x: Tensor,  # (m, width)
    w: Weights,
    design: Design,
    blocked: Tensor | None = None,  # (m, n): true where a query may not look
    cache: Cache | None = None,
    start: int = 0,  # the position of the first of these tokens
    source: Tensor | None = None,  # (n, width): another sequence, for cross attention
    scaled: bool = True,
) -> Steps:
    h = normed(x, w["attention_norm"], design) if design.norm_first else x
    yield Phase("norm", value=h)
    q, k, v = heads(linear(h, *w["qkv"]), design.heads)  # each (h, m, d)
    if source is not None:
        _, k, v = heads(linear(source, *w["qkv"]), design.heads)
    yield Phase("project", q=q, k=k, v=v)
    if design.positions == "rope":
        q, k = rope(q, start), rope(k, start)
        yield Phase("rope", q=q, k=k, v=v)
    if cache is not None:
        k, v = cache.extended(k, v)  # each (h, n, d)
        yield Phase("cache", q=q, k=k, v=v)
    mixed = yield from attend(q, k, v, blocked, scaled)
    change = linear(mixed.transpose(-3, -2).flatten(-2), *w["merge"])  # (m, width)
    yield Phase("merge", value=change)
    x = x + change
    x = x if design.norm_first else normed(x, w["attention_norm"], design)
    yield Phase("residual", value=x)
    return x


def feed_forward_sublayer(x: Tensor, w: Weights, design: Design) -> Tensor:
    """Each token by itself."""
    h = normed(x, w["feed_norm"], design) if design.norm_first else x
    h = ACTIVATIONS[design.activation](linear(h, *w["widen"]))  # (m, 4 × width)
    x = x + linear(h, *w["narrow"])
    return x if design.norm_first else normed(x, w["feed_norm"], design)


def heads(qkv: Tensor, count: int) -> tuple[Tensor, ...]:
    """(m, 3 × width) → queries, keys and values, each (h, m, d)."""
    parts = qkv.view(*qkv.shape[:-1], 3, count, -1).movedim((-3, -2), (0, -3))
    return parts.contiguous().unbind()


def rms_norm(x: Tensor, gain: Tensor | float, epsilon: float) -> Tensor:
    return x * torch.rsqrt(x.square().mean(dim=-1, keepdim=True) + epsilon) * gain


def normed(x: Tensor, w: tuple[Tensor, ...], design: Design) -> Tensor:
    if design.norm == "rms":
        return rms_norm(x, w[0], design.epsilon)
    return torch.layer_norm(x, (design.width,), w[0], w[1], design.epsilon)
