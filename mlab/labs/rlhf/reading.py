"""Prompts, rankings and pairs, from the text that states them and back."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from mlab.core.errors import InputError

LETTERS = "ABCDEFGH"  # they name a prompt's answers, in the order typed
MOST_PROMPTS = 5
NOBODY = "-"  # the ranking that holds no answer
Pair = tuple[int, int, int]  # a prompt, the winner and the loser


@dataclass(frozen=True)
class Prompt:
    text: str
    answers: tuple[str, ...]


def read_prompts(text: str) -> tuple[Prompt, ...]:
    """Blank lines part the prompts. One with no answer yet is left out."""
    runs = groupby(re.split(r"\r\n?|\n", text), lambda line: bool(line.strip()))
    blocks = [tuple(lines) for filled, lines in runs if filled]
    prompts = tuple(Prompt(lines[0], lines[1:]) for lines in blocks if lines[1:])
    if len(prompts) > MOST_PROMPTS:
        raise InputError(
            f"There are {len(prompts)} prompts, and the limit is {MOST_PROMPTS}."
        )
    for number, prompt in enumerate(prompts, 1):
        if (size := len(prompt.answers)) > len(LETTERS):
            raise InputError(
                f"Prompt {number} has {size} answers, and the limit is "
                f"{len(LETTERS)}. A blank line begins the next prompt."
            )
    return prompts


def read_rankings(text: str, sizes: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """Each prompt's ranked answers, the best first. Left blank, it is as typed."""
    orders = [re.sub(r"[\s>]", "", part) for part in re.split("[,\n]", text.upper())]
    for order in orders:
        if order != NOBODY and len(set(order) & set(LETTERS)) < len(order):
            raise InputError(
                "A ranking names answers once each, such as BAC, or is - for none, "
                f"not {reprlib.repr(order)}."
            )
    orders += [""] * len(sizes)
    return tuple(
        tuple(LETTERS.index(c) for c in order or LETTERS if c in LETTERS[:size])
        for order, size in zip(orders, sizes, strict=False)
    )


def write_rankings(rankings: Iterable[Iterable[int]], sizes: Sequence[int]) -> str:
    """One that is as typed stays blank, so that it takes in answers typed later."""
    orders = ("".join(LETTERS[y] for y in order) or NOBODY for order in rankings)
    parts = (o * (o != LETTERS[:size]) for o, size in zip(orders, sizes, strict=True))
    return ", ".join(parts).rstrip(", ")


def read_pairs(text: str, sizes: Sequence[int]) -> tuple[Pair, ...]:
    """From such as "A>B, 2:C>A", leaving out those of answers that are not there."""
    pairs = []
    for part in filter(None, re.split("[,\n]", re.sub(r"[^\S\n]", "", text.upper()))):
        found = re.fullmatch(f"(?:([1-9]):)?([{LETTERS}])>([{LETTERS}])", part)
        if not found or found[2] == found[3]:
            raise InputError(
                "A pair names two answers, such as A>B, or 2:A>B for the second "
                f"prompt, not {reprlib.repr(part)}."
            )
        prompt, ends = int(found[1] or 1) - 1, [LETTERS.index(found[i]) for i in (2, 3)]
        if prompt < len(sizes) and max(ends) < sizes[prompt]:
            pairs.append((prompt, ends[0], ends[1]))
    return tuple(pairs)


def write_pairs(pairs: Iterable[Pair]) -> str:
    return ", ".join(
        f"{x + 1}:" * (x > 0) + f"{LETTERS[winner]}>{LETTERS[loser]}"
        for x, winner, loser in pairs
    )
