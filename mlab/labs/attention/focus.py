"""The head and the query on show, and what is measured of them."""

from dataclasses import dataclass

import numpy as np
import torch

from mlab.labs.attention.algorithm import TRIALS, at_once
from mlab.labs.attention.state import Decoding, Now, Reading, Seen, all_of

_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_PER_TOKEN = "norm", "merge", "residual"  # these have no heads


def named(letter: str, count: int) -> list[str]:
    return [f"{letter}{i + 1}".translate(_SUBSCRIPT) for i in range(count)]


@dataclass(frozen=True)
class Focus:
    """Indices count from 0."""

    seen: Seen  # of this head alone
    queries: list[str]
    keys: list[str]
    query: int
    head: int = 0
    layer: int = 0

    @property
    def row(self) -> np.ndarray | None:
        """The query's weights, once they are made. They are NaN if undefined."""
        return self.seen["softmax"][self.query] if "softmax" in self.seen else None

    @property
    def undefined(self) -> list[int]:
        """The queries that may see no key."""
        weights = self.seen.get("softmax", np.empty((0, 1)))
        return np.flatnonzero(np.isnan(weights[:, 0])).tolist()


def focus(m: Now) -> Focus:
    s, p = m.state, m.params

    def among(count: int, usual: int) -> int:
        return usual if p.query is None else min(p.query, count) - 1

    if p.mode == "lookup":
        queries = named("q", len(p.queries))
        return Focus(s.seen, queries, named("k", len(p.keys)), among(len(queries), 0))
    if p.mode == "wide":
        seen = {"softmax": s.scaled[-1]} if s.done else {}
        return Focus(seen, [], named("k", p.key_count), among(TRIALS, 0))
    if isinstance(s, Reading):
        labels, asked = s.sentence.tokens.labels, s.sentence.asked
        layer = s.done if s.seen else max(min(p.layer, s.done) - 1, 0)
        head = min(p.head, s.sentence.design.heads) - 1
        seen = _of_head(s.layers[layer] if layer < s.done else s.seen, head)
        query = among(len(labels), asked[0] if asked else len(labels) - 1)
        return Focus(seen, labels, labels, query, head, layer)
    head, words = min(p.head, p.heads) - 1, list(s.sublayer.words)
    seen = _of_head(s.seen, head)
    if isinstance(s, Decoding):
        rows = in_hand(m)
        return Focus(seen, words[rows], words[: rows.stop], len(words[rows]) - 1, head)
    last = max(len(words) - 1 - p.leaks, 0)  # that sees a key
    keys = list(s.sublayer.key_words) if p.cross else words
    return Focus(seen, words, keys, among(len(words), last), head)


def _of_head(seen: Seen, head: int) -> Seen:
    return {n: a if n in _PER_TOKEN else a[head] for n, a in seen.items()}


def line(m: Now) -> str:
    """The phase at which an iteration is paused. Empty between iterations."""
    return m.phase.name if m.phase and m.phase.name != "done" else ""


def in_hand(m: Now) -> slice:
    """The tokens that the step under way reads, or else that the last one read."""
    total = m.state.done + bool(line(m))
    return slice(max(total - 1, 0) if m.params.cache else 0, total)


def gaps(s: Decoding) -> np.ndarray:
    """For each token so far, how far its output is from that of one full pass."""
    outputs = np.reshape(s.outputs, (s.done, s.sublayer.design.width))
    return np.abs(outputs - s.full["residual"][: s.done]).max(axis=1)


def influence(m: Now) -> np.ndarray:
    """(m, m): how far output i moves when word j is replaced. NaN if undefined."""
    layer = m.state.sublayer
    count, width = layer.x.shape
    others = torch.from_numpy(np.random.default_rng(0).normal(size=(count, width)))
    texts = layer.x.repeat(1 + count, 1, 1)  # the first stays as it is
    texts[torch.arange(1, 1 + count), torch.arange(count)] = others
    outputs = all_of(at_once(layer, m.params, texts))["residual"]
    return np.abs(outputs[1:] - outputs[0]).max(axis=-1).T


def largest(values: np.ndarray) -> float:
    """In size, of those that are defined."""
    return float(np.abs(values[~np.isnan(values)]).max(initial=0))


def rms(rows: np.ndarray) -> np.ndarray:
    return np.linalg.norm(rows, axis=-1) / np.sqrt(rows.shape[-1])


def guess(m: Now) -> tuple[int, np.ndarray, np.ndarray] | None:
    """A place, with its likeliest tokens and their chances: the query's, if asked."""
    s, query = m.state, m.once(focus).query
    if not s.guesses:
        return None
    which = s.sentence.asked.index(query) if query in s.sentence.asked else 0
    return s.sentence.asked[which], *s.guesses[which]
