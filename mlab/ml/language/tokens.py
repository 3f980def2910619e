"""Text as tokens, and tokens as text again, exactly as it was typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

MASK = "[MASK]"
MOST_LETTERS = 4_000


@dataclass(frozen=True)
class Tokenised:
    ids: tuple[int, ...]
    # Each token's share of the text. Without the added ones, they join to all of it.
    pieces: tuple[str, ...]
    added: tuple[bool, ...]  # by the model, such as the token that starts a text

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def labels(self) -> list[str]:
        """For tokens that stand alone. "…" is a further part of the letter before."""
        return [visible(piece.strip(" ") or piece) or "…" for piece in self.pieces]

    def first(self, count: int) -> Self:
        return type(self)(self.ids[:count], self.pieces[:count], self.added[:count])


def visible(piece: str) -> str:
    """Space is part of a token, so it must be seen."""
    return piece.translate({32: "␣", 160: "⍽", 9: "⇥", 10: "↵", 13: "↵"})


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@dataclass(frozen=True)
class Letters:
    """A token for each character of an alphabet, after three special ones."""

    alphabet: str
    start = 0
    unknown = 1
    mask = 2
    specials = ("<s>", "<unk>", MASK)
    unwritten = (start, unknown, mask)  # a model should not be left to write these

    @classmethod
    def of(cls, text: str) -> Self:
        """The commonest characters, in Unicode's order."""
        counts = np.bincount(code_points(text))
        used = np.flatnonzero(counts)
        common = used[np.argsort(-counts[used], kind="stable")[:MOST_LETTERS]]
        return cls("".join(map(chr, np.sort(common))))

    def __len__(self) -> int:
        return len(self.specials) + len(self.alphabet)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return *self.specials, *self.alphabet

    def ids(self, text: str) -> np.ndarray:
        """One for each character, with nothing added. It suits a whole book."""
        known, codes = code_points(self.alphabet), code_points(text)
        table = np.full(
            1 + max(known.max(initial=0), codes.max(initial=0)), self.unknown
        )
        table[known] = np.arange(len(self.specials), len(self))
        return table.astype(np.int16)[codes]

    def tokenise(self, text: str) -> Tokenised:
        """Only an empty text gets the start token."""
        if not text:
            return Tokenised((self.start,), self.specials[:1], (True,))
        pieces = re.findall(f"{re.escape(MASK)}|.", text, re.DOTALL)
        ids = self.ids("".join(piece[0] for piece in pieces))
        ids[[piece == MASK for piece in pieces]] = self.mask
        return Tokenised(tuple(ids.tolist()), tuple(pieces), (False,) * len(pieces))

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return [self._names[token] for token in ids]

    def label(self, token: int) -> str:
        return visible(self._names[token])


@dataclass(frozen=True, eq=False)
class Subwords:
    """A pretrained model's own tokenizer, with the same methods as Letters."""

    tokenizer: Any
    start: int
    unknown: int | None
    mask: int | None
    unwritten = ()

    def __len__(self) -> int:
        return self.tokenizer.get_vocab_size()

    def tokenise(self, text: str) -> Tokenised:
        found = self.tokenizer.encode(text)
        if not found.ids:
            name = self.tokenizer.id_to_token(self.start)
            return Tokenised((self.start,), (name,), (True,))
        added = tuple(sequence is None for sequence in found.sequence_ids)
        pieces, done = list(found.tokens), 0
        typed = [i for i, extra in enumerate(added) if not extra]
        for i, (_, end) in enumerate(found.offsets):
            if not added[i]:
                end = len(text) if i == typed[-1] else max(end, done)
                pieces[i], done = text[done:end], end
        return Tokenised(tuple(found.ids), tuple(pieces), added)

    def pieces(self, ids: Sequence[int]) -> list[str]:
        """A letter that takes several tokens appears with the last of them."""
        pieces: list[str] = []
        waiting: list[int] = []
        for token in ids:
            text = self.tokenizer.decode([*waiting, token], skip_special_tokens=False)
            whole = not text.endswith("\ufffd") or len(waiting) == 3
            pieces.append(text * whole)
            waiting = [] if whole else [*waiting, token]
        return pieces

    def label(self, token: int) -> str:
        text = self.tokenizer.decode([token], skip_special_tokens=False)
        return visible(re.sub("\ufffd+", "…", text))


Vocabulary = Letters | Subwords
