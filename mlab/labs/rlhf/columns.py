"""The numbers beside each answer, and the knobs that set them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mlab.core.figure import Boxes, Knobs, Layer, Note, Place, Segments
from mlab.core.words import num, percent
from mlab.labs.rlhf.algorithm import Now
from mlab.labs.rlhf.answers import best, true_rewards, tuned
from mlab.labs.rlhf.params import LARGEST, Rows
from mlab.labs.rlhf.reading import LETTERS

REWARD, TRUE, POLICY, PRETRAINING = "primal", "dual", "accent", "class1"
SHARE = 0.32  # of the width, for the plot beside the table


@dataclass(frozen=True, eq=False)
class Lines:
    """Where a prompt's answers lie."""

    prompt: int
    middles: np.ndarray  # in the order typed
    pitch: float
    heads: float  # the height of the columns' names

    def of(self, table: np.ndarray) -> np.ndarray:
        return table[self.prompt, : len(self.middles)]


def word(
    place: Place, text: str, colour: str, anchor: float = 0.5, room: float = math.inf
) -> Note:
    return Note(place, text, colour, 0, backed=False, anchor=anchor, room=room)


def spans(left: Any, right: Any, middle: Any, half: float) -> np.ndarray:
    """(n, 2, 2): the corners of boxes, or the ends of lines."""
    ends = np.broadcast_arrays(left, middle - half, right, middle + half)
    return np.stack(ends, axis=-1).reshape(-1, 2, 2).astype(float)


def signed(value: float) -> str:
    text = f"{value:+.2f}" if abs(value) < 9.995 else "+" * (value > 0) + num(value)
    return "0.00" if text[1:] == "0.00" else text.replace("-", "−")


def sign_colour(advantage: float) -> str:
    return "good" if advantage > 0 else "bad" if advantage < 0 else "muted"


def layers(m: Now, lines: Lines, right: float) -> tuple[list[Layer], float]:
    """The columns that apply, and the left edge of the first."""
    p = m.params
    wanted: list[tuple[str, str, float, Callable[..., list[Layer]], object]] = [
        ("True", TRUE, 48, _true, p.reveal),
        ("Reward", REWARD, 54, _reward, True),
        ("Pre-tr.", PRETRAINING, 48, _pretraining, p.gamma),
        ("Ref.", "muted", 48, _reference, True),
        ("Drawn", "ink", 54, _drawn, p.method == "ppo"),
    ]
    chosen = [column[:4] for column in wanted if column[4]]
    chosen.append(("Tuned policy", POLICY, 160 if len(chosen) < 3 else 116, _policy))
    left = edge = right - sum(width for _, _, width, _ in chosen)
    made: list[Layer] = []
    for name, colour, width, draw in chosen:
        made.append(word((left + width / 2, lines.heads), name, colour))
        made += draw(m, lines, left, left + width)
        left += width
    return made, edge


def _with_row(rows: Rows, x: int, row: list[Any]) -> list[Any]:
    padded: list[Any] = [*rows, *[()] * (x + 1 - len(rows))]
    padded[x] = row
    return padded


def _set_reward(name: str, rows: Rows, x: int, y: int, to: float) -> Mapping[str, Any]:
    row = list(rows[x] if x < len(rows) else ())
    row += [None] * (y + 1 - len(row))
    row[y] = min(max(to, -LARGEST), LARGEST)
    return {name: _with_row(rows, x, row)}


def _set_chance(
    name: str, rows: Rows, x: int, chances: np.ndarray, y: int, to: float
) -> Mapping[str, Any]:
    """The others share what is left, in the proportions that they had."""
    others = np.arange(len(chances)) != y
    if not others.any():
        return {}
    rest = chances * others if chances[others].any() else 1.0 * others
    to = min(max(to, 0), 1)
    row = np.where(others, rest / rest.sum() * (1 - to), to)
    return {name: _with_row(rows, x, row.tolist())}


def _knobs(
    m: Now, lines: Lines, middle: float, name: str, table: np.ndarray, colour: str
) -> list[Layer]:
    values, known = lines.of(table), (name, getattr(m.params, name), lines.prompt)
    is_reward = name.endswith("rewards")
    what = name.replace("_", " ").removesuffix("s").capitalize()
    what += "" if is_reward else " chance"
    sets = (
        partial(_set_reward, *known)
        if is_reward
        else partial(_set_chance, *known, values)
    )
    places = np.column_stack([np.full(len(values), middle), lines.middles])
    names = [f"{what} of {letter}" for letter in LETTERS[: len(values)]]
    return [Knobs(places, values, names, sets, 0.02 if is_reward else 0.005, colour)]


def _true(m: Now, lines: Lines, left: float, right: float) -> list[Layer]:
    table = m.once(true_rewards)
    return _knobs(m, lines, (left + right) / 2, "true_rewards", table, TRUE)


def _reference(m: Now, lines: Lines, left: float, right: float) -> list[Layer]:
    table = m.state.task.reference
    return _knobs(m, lines, (left + right) / 2, "reference", table, "muted")


def _pretraining(m: Now, lines: Lines, left: float, right: float) -> list[Layer]:
    table = m.state.task.pretraining
    return _knobs(m, lines, (left + right) / 2, "pretraining", table, PRETRAINING)


def _reward(m: Now, lines: Lines, left: float, right: float) -> list[Layer]:
    middle, rewards = (left + right) / 2, m.state.rewards
    if m.params.reward_model == "given":
        return _knobs(m, lines, middle, "rewards", rewards, REWARD)
    values, under = lines.of(rewards), lines.middles - 8
    reach = values / max(np.abs(rewards).max(), 2) * (right - left - 6) / 2
    return [
        Boxes(spans(middle, middle + reach, under, 2.5), 0.85, colour=REWARD, width=0),
        Segments(spans(middle, middle, under, 4), colour="faint"),
        *(
            word((middle, height + 5), signed(value), REWARD)
            for height, value in zip(lines.middles, values.tolist(), strict=True)
        ),
    ]


def _drawn(m: Now, lines: Lines, left: float, right: float) -> list[Layer]:
    """How often each answer came up, and under that its advantage."""
    s, middle = m.state, (left + right) / 2
    scored = m.phase is None or m.phase.name != "draw"
    made: list[Layer] = [
        Boxes(np.empty((0, 2, 2)), 0.9, colour=sign_colour(sign), width=0, label=label)
        for sign, label in ((1, "Advantage > 0"), (-1, "< 0"))
    ]
    rows = lines.middles, lines.of(s.drawn).tolist(), lines.of(s.advantages).tolist()
    for height, times, advantage in zip(*rows, strict=True):
        at = middle, height
        if times and scored:
            colour = sign_colour(advantage)
            made.append(Note(at, f"{times:,}×", "ink", 7, backed=False))
            made.append(Note(at, signed(advantage), colour, -7, backed=False))
        else:
            made.append(
                word(at, f"{times:,}×", "ink") if times else word(at, "–", "faint")
            )
    return made


def _policy(m: Now, lines: Lines, left: float, right: float) -> list[Layer]:
    start, length, middles = left + 3, right - left - 46, lines.middles
    policy, optimum = lines.of(m.once(tuned)), lines.of(m.once(best))
    reference = lines.of(m.state.task.reference)
    # The scale holds still while the policy moves towards the optimum.
    scale = length / max(policy.max(), optimum.max(), reference.max(), 0.5)
    tick = start + scale * optimum
    return [
        Boxes(
            spans(start, start + scale * reference, middles + 7, 2.5),
            0.9,
            colour="faint",
            width=0,
            label="Reference",
        ),
        Boxes(
            spans(start, start + scale * policy, middles - 3, 6),
            0.9,
            colour=POLICY,
            width=0,
            label="Tuned policy",
        ),
        Segments(
            spans(tick, tick, middles - 3, 7.5),
            width=1.6,
            label="Optimum π*" + " if γ were 0" * bool(m.params.gamma),
        ),
        *(
            word((right + 2, height - 2), chance_in_words(chance), "ink", 1)
            for height, chance in zip(middles, policy.tolist(), strict=True)
        ),
    ]


def chance_in_words(chance: float) -> str:
    if 0 < chance < 0.0005:
        return "<0.1%"
    return percent(round(chance, 8))
