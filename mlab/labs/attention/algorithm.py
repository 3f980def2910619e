"""Five uses of the same attention. `attend` itself is in mlab/ml/transformer.

Shapes: m queries, n keys, h heads of size d.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from mlab.core.lab import LastPhase, Phase
from mlab.labs.attention.params import Params
from mlab.labs.attention.state import (
    Decoding,
    Lookup,
    Pass,
    Reading,
    Sublayer,
    Widening,
    all_of,
    noted,
)
from mlab.ml.language.drawing import likeliest
from mlab.ml.threads import one_thread
from mlab.ml.transformer.attention import Steps, attend, future, rope
from mlab.ml.transformer.block import attention_sublayer, feed_forward_sublayer
from mlab.ml.transformer.model import after_blocks, logits

TRIALS = 128  # random queries at each head size
GUESSES = 10
_KEPT = "q", "k", "v", "softmax", "mix"


def look_up(p: Params) -> Steps:
    """The queries belong to the last m of the n tokens, as they do with a cache."""
    q, k, v = (
        torch.tensor(rows, dtype=torch.float64)
        for rows in (p.queries, p.keys, p.values)
    )
    m, n = len(q), len(k)
    yield Phase("given", q=q, k=k, v=v)
    if p.rope:
        q, k = rope(q, p.start + n - m), rope(k, p.start)
        yield Phase("rope", q=q, k=k, v=v)
    return (yield from attend(q, k, v, mask(p, m, n), p.scaled))


def mask(p: Params, m: int, n: int) -> Tensor | None:
    """(m, n): true where a query may not look."""
    blocked = future(m, n) if p.masks else torch.zeros(m, n, dtype=torch.bool)
    if p.leaks:
        blocked = ~blocked  # the bug: a lower triangle, which is what may be seen
    for query, key in p.blocked if p.mode == "lookup" else ():
        if query <= m and key <= n:
            blocked[int(query) - 1, int(key) - 1] = True
    return blocked if p.masks or blocked.any() else None


def one_lookup(s: Lookup, p: Params) -> Iterator[Phase]:
    yield from noted(look_up(p), s.seen)
    s.done += 1
    yield LastPhase("done")


def one_size(s: Widening, p: Params) -> Iterator[Phase]:
    """Each coordinate has mean 0 and variance 1, so q·k has variance d."""
    d, n = s.sizes[s.done], p.key_count
    drawn = s.rng.standard_normal((TRIALS, 1 + n, d), np.float32)
    q, k = torch.from_numpy(drawn).double().split([1, n], dim=1)
    v = torch.eye(n, dtype=torch.float64)
    unscaled = all_of(attend(q, k, v, scaled=False))
    scaled = all_of(attend(q, k, v, scaled=True))
    s.scores.append(unscaled["scores"][:, 0])
    s.unscaled.append(unscaled["softmax"][:, 0])
    s.scaled.append(scaled["softmax"][:, 0])
    s.done += 1
    yield LastPhase("done")


def at_once(layer: Sublayer, p: Params, x: Tensor) -> Steps:
    """Every token in one pass, as in training."""
    blocked = mask(p, len(layer.words), len(layer.key_words))
    return attention_sublayer(
        x, layer.w, layer.design, blocked, source=layer.source, scaled=p.scaled
    )


def one_pass(s: Pass, p: Params) -> Iterator[Phase]:
    yield from noted(at_once(s.sublayer, p, s.sublayer.x), s.seen)
    s.done += 1
    yield LastPhase("done")


def one_token(s: Decoding, p: Params) -> Iterator[Phase]:
    """With a cache, only the new token is read. Without, all of them are, again."""
    layer, total = s.sublayer, s.done + 1
    kept = s.cache.length if s.cache else 0
    x = layer.x[kept:total]
    blocked = mask(p, len(x), total)  # (new, total)
    start = 0 if p.misplaces else kept  # the bug: RoPE must go on from the cache
    steps = attention_sublayer(
        x, layer.w, layer.design, blocked, s.cache, start, scaled=p.scaled
    )
    out = yield from noted(steps, s.seen)
    s.outputs.append(out[-1].numpy())
    s.weights.append(s.seen["softmax"][:, -1].copy())
    s.rows.append(s.seen["scores"].shape[1])
    s.done += 1
    yield LastPhase("done")


def one_layer(s: Reading, p: Params) -> Iterator[Phase]:
    """One block of a trained model. After the last comes its prediction."""
    net, m = s.sentence.model.net, len(s.x)
    design, w = net.design, net.blocks[s.done]
    x = torch.from_numpy(s.x).to(net.device)
    blocked = future(m, m).to(net.device) if design.causal else None
    steps = attention_sublayer(x, w, design, blocked, scaled=p.scaled)
    x = yield from noted(steps, s.seen)
    with one_thread():
        x = feed_forward_sublayer(x, w, design)
        if s.done + 1 == design.layers:
            scores = logits(net, after_blocks(net, x)[list(s.sentence.asked)])
            for chances in scores.cpu().double().softmax(dim=-1).numpy():
                top = likeliest(chances, GUESSES)
                s.guesses.append((top, chances[top]))
    s.layers.append({name: s.seen[name] for name in _KEPT})
    s.x, s.seen, s.done = x.cpu().numpy(), {}, s.done + 1
    yield LastPhase("done")
