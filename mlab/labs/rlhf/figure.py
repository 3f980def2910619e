"""The canvas: one prompt's answers in their ranking, with a row of numbers each."""

from functools import partial
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from mlab.core.figure import Boxes, Layer, Note, Picture, Segments, Zone
from mlab.core.points import Points
from mlab.core.view import Home, View
from mlab.labs.rlhf import columns
from mlab.labs.rlhf.algorithm import Now
from mlab.labs.rlhf.answers import shown
from mlab.labs.rlhf.columns import Lines, spans, word
from mlab.labs.rlhf.frontier import frontier_plot
from mlab.labs.rlhf.graph import pairs_plot
from mlab.labs.rlhf.params import Params
from mlab.labs.rlhf.reading import LETTERS, write_rankings
from mlab.labs.rlhf.sampling import clip_plot
from mlab.labs.rlhf.task import Task

# Lengths are about a pixel each in the smallest window.
_LEFT, _RIGHT, _TEXT = 8, 488, 44
_TITLE, _HEADS, _TOP, _BOTTOM = 320, 292, 281, 8
_TALLEST, _DIVIDER, _TAB, _LETTER = 52, 18, 26, 6.3
LINE = -1  # among the rows: the answers under it are not ranked
_BESIDE = {"frontier": frontier_plot, "pairs": pairs_plot, "clip": clip_plot}


def home(data: Points, p: Params) -> Home:
    """It lies inside the table, since Fit adds a margin."""
    return Home(np.array([(30, 37), (466, 321)]), None, tools=False)


def picture(m: Now, view: View) -> Picture:
    task, x = m.state.task, shown(m)
    answers, ranked = task.prompts[x].answers, task.rankings[x]
    order = [*ranked, LINE, *(y for y in range(len(answers)) if y not in ranked)]
    pitch = min((_TOP - _BOTTOM - _DIVIDER) / len(answers), _TALLEST)
    heights = np.array([_DIVIDER if y == LINE else pitch for y in order])
    slots = _TOP - heights.cumsum() + heights / 2
    middles = slots[[order.index(y) for y in range(len(answers))]]
    numbers, edge = columns.layers(m, Lines(x, middles, pitch, _HEADS), _RIGHT - 4)

    half = pitch / 2 - 1.5
    grips = (middles[:, None] + (-3, 0, 3)).ravel()
    layers: list[Layer] = [
        *_heading(m),
        word((_LEFT, _HEADS), "Answers, the best first", "muted", 0, edge - _LEFT),
        Boxes(spans(_LEFT, _RIGHT, middles, half), 0.55, colour="well", width=0),
        Segments(spans(_LEFT + 5, _LEFT + 13, grips, 0), colour="faint"),
        *_divider(slots[len(ranked)], len(ranked) < len(answers)),
    ]
    for y, (answer, middle) in enumerate(zip(answers, middles.tolist(), strict=True)):
        colour = "ink" if y in ranked else "muted"
        layers.append(Note((_TEXT - 11, middle), LETTERS[y], colour, 0, heading=True))
        layers += _wrapped(answer, (_TEXT, middle), edge - _TEXT, colour)
    for y, slot, height in zip(order, slots, heights, strict=True):
        tip = "Answers under this line are in no pair of the ranking. Drag it."
        if y != LINE:  # a tip hides other rows, so only text that may be cut has one
            cut = len(answers[y]) > 1.5 * _fitting(answers[y], edge - _TEXT)
            tip = _quoted(answers[y]) * cut
        move = partial(_ranked, task, x, order, slots, y)
        layers.append(Zone(spans(_LEFT, _RIGHT, slot, height / 2)[0], move, tip))
    beside = _BESIDE[m.params.plot](m)
    return Picture((*layers, *numbers), None, axes=False, beside=beside)


def _heading(m: Now) -> list[Layer]:
    """A tab for each prompt, and the words of the one on screen."""
    prompts, x = m.state.task.prompts, shown(m)
    tabs = range(len(prompts) if len(prompts) > 1 else 0)
    layers: list[Layer] = []
    for i in tabs:
        left = _LEFT + i * _TAB
        box, chosen = spans(left, left + _TAB - 3, _TITLE, 11), i == x
        layers += [
            Boxes(box, 1, colour="ink" if chosen else "well", width=0),
            word(box[0].mean(axis=0), str(i + 1), "card" if chosen else "ink"),
            Zone(box[0], partial(_show, i + 1), _quoted(prompts[i].text)),
        ]
    left, text = _LEFT + len(tabs) * _TAB, prompts[x].text
    return [
        *layers,
        Note((left, _TITLE), text, rise=0, heading=True, anchor=0, room=_RIGHT - left),
        Zone(spans(left, _RIGHT, _TITLE, 11)[0], lambda stroke: {}, _quoted(text)),
    ]


def _show(number: int, stroke: np.ndarray) -> dict[str, Any]:
    return {"shown": number}


def _divider(height: float, used: bool) -> list[Layer]:
    text = "not ranked" if used else "drag an answer here to leave it unranked"
    return [
        Segments(spans(_LEFT, _RIGHT, height, 0), colour="faint", dashed=True),
        Note((_TEXT, height), text, "muted", 0, anchor=0),
    ]


def _ranked(
    task: Task,
    x: int,
    order: list[int],
    slots: np.ndarray,
    held: int,
    stroke: np.ndarray,
) -> dict[str, Any]:
    """The rankings, with the row that is held in the slot nearest to its new place."""
    if len(stroke) == 1:
        return {}
    height = slots[order.index(held)] + stroke[-1, 1] - stroke[0, 1]
    rows = [y for y in order if y != held]
    rows.insert(int(np.abs(slots - height).argmin()), held)
    new = [*task.rankings[:x], rows[: rows.index(LINE)], *task.rankings[x + 1 :]]
    return {"ranking": write_rankings(new, task.real.sum(axis=1).tolist())}


def _fitting(text: str, room: float) -> int:
    """About how many of its characters go on a line."""
    widths = [_LETTER * (1 + (east_asian_width(c) in "WF")) for c in text[:200]]
    return max(int((room - 6) * len(widths) / sum(widths)), 1)


def _wrapped(
    text: str, place: tuple[float, float], room: float, colour: str
) -> list[Layer]:
    """On one line or two, and then cut short."""
    fits = _fitting(text, room)
    if len(text) <= fits:
        return [word(place, text, colour, 0, room)]
    cut = text.rfind(" ", fits // 3, fits + 1) + 1 or fits
    return [
        Note(place, part, colour, rise, backed=False, anchor=0, room=room)
        for part, rise in ((text[:cut], 7), (text[cut:300], -7))
    ]


def _quoted(text: str) -> str:
    return f"“{text[:400]}{'…' * (len(text) > 400)}”"
