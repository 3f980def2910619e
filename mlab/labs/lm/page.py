"""A text as a model saw it: each token's loss, and a close look at one of them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from mlab.labs.lm.glance import Glance, chances_of, room_of, spelt, surprises
from mlab.labs.lm.params import Params
from mlab.ml.language.drawing import likeliest
from mlab.ml.language.models import LanguageModel
from mlab.ml.language.tokens import Tokenised
from mlab.ml.transformer.training import UNSCORED, masked

LISTED = 8  # guesses


@dataclass(frozen=True)
class Question:
    """What a model is given of a text, and what it is asked."""

    first: int  # the token at which it begins to read
    inputs: tuple[int, ...]
    targets: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Page:
    model: LanguageModel
    tokens: Tokenised
    losses: np.ndarray  # of each token; NaN if it was not asked for
    focus: int
    question: Question  # the stretch that holds the focus
    glance: Glance
    unread: tuple[int, ...] = ()  # tokens past the context

    @property
    def place(self) -> int:
        return self.focus - self.question.first

    @property
    def scores(self) -> np.ndarray:
        return self.glance.scores[self.place]

    @property
    def truth(self) -> int | None:
        target = self.question.targets[self.place]
        return None if target == UNSCORED else target

    @property
    def unknown(self) -> list[int]:
        symbol = self.model.vocabulary.unknown
        return [i for i, token in enumerate(self.tokens.ids) if token == symbol]

    @property
    def scored(self) -> np.ndarray:
        return self.losses[~np.isnan(self.losses)]

    def head(self, p: Params) -> tuple[int, int]:
        """From 0. Past the last layer or head, it is the last."""
        layers, heads = self.glance.attention.shape[:2]
        return min(p.layer, layers) - 1, min(p.head, heads) - 1


def question_of(
    model: LanguageModel, tokens: Tokenised, hidden: Collection[int] = ()
) -> Question:
    """GPT reads the end of a long text, and BERT its start."""
    room, mask = room_of(model.net), model.vocabulary.mask
    if model.predicts == "next":
        ids = tokens.ids[-room:]
        return Question(len(tokens) - len(ids), ids, (*ids[1:], UNSCORED))
    assert mask is not None
    row = np.array(tokens.ids[:room])
    chosen = np.isin(np.arange(len(row)), list(hidden)) & (row != mask)
    inputs, targets = masked(row, chosen, mask)
    return Question(0, tuple(inputs.tolist()), tuple(targets.tolist()))


@lru_cache(2)
def _losses(seen: Glance, targets: tuple[int, ...]) -> np.ndarray:
    return surprises(seen.scores, targets)


def page_of(
    model: LanguageModel,
    tokens: Tokenised,
    asked: Question,
    seen: Glance,
    focus: int | None,
) -> Page:
    """With no focus given, it is on the last token for GPT, and on a mask for BERT."""
    read = range(asked.first, asked.first + len(asked.inputs))
    found, losses = _losses(seen, asked.targets), np.full(len(tokens), np.nan)
    if model.predicts == "next":
        losses[read.start + 1 :], usual = found[:-1], read[-1]
    else:
        losses[: len(read)], mask = found, model.vocabulary.mask
        usual = next((i for i in read if asked.inputs[i] == mask), len(read) // 2)
    focus = usual if focus is None else min(max(focus, read[0]), read[-1])
    unread = tuple(i for i in range(len(tokens)) if i not in read)
    return Page(model, tokens, losses, focus, asked, seen, unread)


def page_results(page: Page, p: Params, scores: np.ndarray) -> dict[str, Any]:
    chances = chances_of(scores)
    top = likeliest(chances, LISTED)
    return {
        "tokens": list(page.tokens.pieces),
        "token_losses": [None if x != x else x for x in page.losses.tolist()],
        "unknown": len(page.unknown),
        "truncated": len(page.unread),
        "attention": page.glance.attention[page.head(p)].copy(),
        "guesses": [spelt(page.model.vocabulary, t) for t in top.tolist()],
        "chances": chances[top],
        "parameters": sum(w.numel() for w in page.model.net.tensors),
    }
