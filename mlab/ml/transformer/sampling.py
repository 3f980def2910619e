"""From scores to text, one token at a time, with a cache of keys and values."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

from mlab.ml.transformer.attention import Cache
from mlab.ml.transformer.model import Transformer, encode, logits


@dataclass(frozen=True)
class Sampler:
    temperature: float = 1.0  # 0 always takes the likeliest
    top_k: int | None = None
    top_p: float = 1.0

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """(vocabulary,) in float64: temperature first, then top-k, then top-p."""
        scores = scores.astype(float)
        if self.temperature == 0:
            return (np.arange(len(scores)) == scores.argmax()).astype(float)
        weights = np.exp((scores - scores.max()) / self.temperature)
        if self.top_k is not None and self.top_k < len(scores):
            weights[np.argpartition(-scores, self.top_k)[self.top_k :]] = 0
        if self.top_p < 1:  # keep the fewest that reach this share
            order = np.argsort(-weights, kind="stable")
            running = weights[order].cumsum()
            weights[order[1 + running.searchsorted(self.top_p * running[-1]) :]] = 0
        return weights / weights.sum()


def draw(chances: np.ndarray, rng: np.random.Generator) -> int:
    """A token whose chance is 0 is never drawn."""
    running = chances.cumsum()
    return int(running.searchsorted(rng.random() * running[-1], side="right"))


@dataclass
class Reading:
    """What a causal model has read so far."""

    tokens: list[int] = field(default_factory=list)
    caches: list[Cache] = field(default_factory=list)


def read(
    net: Transformer, so_far: Reading, tokens: list[int], last: int = 1
) -> np.ndarray:
    """(last, vocabulary): scores for what follows each of the last tokens.

    The cache is rolled back to where `tokens` part from it, and only the rest is read.
    """
    kept = min(len(so_far.tokens), len(tokens) - last)
    if so_far.tokens[:kept] != tokens[:kept]:
        kept = next(i for i in range(kept) if so_far.tokens[i] != tokens[i])
    so_far.caches = so_far.caches or [Cache() for _ in net.blocks]
    for cache in so_far.caches:
        cache.length = kept
    so_far.tokens = list(tokens)
    with torch.inference_mode():
        new = torch.from_numpy(np.array(tokens[kept:])).to(net.device)
        x = encode(net, new, caches=so_far.caches)
        return logits(net, x[-last:]).cpu().numpy()


def in_view(tokens: list[int], context: int) -> list[int]:
    """Past the context, the older half is dropped at once, so a cache stays of use."""
    half = max(context // 2, 1)
    return tokens[-(-max(len(tokens) - context, 0) // half) * half :]


def generate(
    net: Transformer,
    prompt: list[int],
    sampler: Sampler,
    rng: np.random.Generator,
    banned: tuple[int, ...] = (),
) -> Iterator[int]:
    """Without end. The prompt needs a token, if only the one that starts a text."""
    tokens, so_far, never = list(prompt), Reading(), np.array(banned, int)
    while True:
        (scores,) = read(net, so_far, in_view(tokens, net.design.context))
        scores[never] = -np.inf
        tokens.append(draw(sampler.chances(scores), rng))
        yield tokens[-1]
