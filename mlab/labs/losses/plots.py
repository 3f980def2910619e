"""Plots of one loss, small or large."""

import numpy as np

from mlab.core.charts import padded
from mlab.core.figure import Boxes, Curves, Layer, Level, Note, Plot, Rings, Segments
from mlab.core.words import num
from mlab.labs.losses.calibration import (
    POSTERIORS,
    agrees_with_bayes,
    best_at,
    calibrated,
    curve,
    risk,
)
from mlab.labs.losses.marks import (
    AXES,
    colour_of,
    dragged,
    graph,
    heights,
    samples,
    unit_of,
)
from mlab.labs.losses.params import NAMES, Params
from mlab.labs.losses.shapes import SMOOTH, Shape, chosen, shape

SPAN = (-3.0, 3.0)  # of margins and scores
_TALL = 3.5
_CHANCES = {0.0: "0", 0.25: "¼", 0.5: "½", 0.75: "¾", 1.0: "1"}


def _posterior(x: float, y: float) -> dict[str, float]:
    return {"posterior": max(dragged(x, 1), 0)}


def chord(one: Shape) -> list[Layer]:
    """The proof that a loss is not convex."""
    if one.chord is None:
        return []
    a, z, b = np.column_stack([one.chord, one.loss.value(one.chord)])
    under = (z[0], np.interp(z[0], (a[0], b[0]), (a[1], b[1])))
    return [
        Segments(np.array([[a, b], [z, under]]), colour="bad", width=2.2, dashed=True),
        Rings(np.array([a, z, b]), 6, 1, colour="bad"),
    ]


def loss_plot(one: Shape) -> Plot:
    z, unit = samples(SPAN), unit_of(one)
    line = graph(z, heights(one.loss, z, unit), colour=colour_of(one), width=2)
    subtitle = "by margin z" if one.convex else "not convex"
    return Plot("Loss", subtitle, (*AXES, line, *chord(one)), SPAN, (0, 3 * unit))


def slope_plot(one: Shape) -> Plot:
    z = samples(SPAN)
    z = z[z != 0]
    slope, unit = one.loss.slope(z), unit_of(one)
    sides = np.column_stack([(0, 0), one.slopes])
    low, high = padded(np.append(slope.clip(-4 * unit, 4 * unit), 0), 0.15)
    shown = slope.clip(2 * low - high, 2 * high - low)
    layers = (
        *AXES,
        graph(z, shown, colour=colour_of(one), width=2),
        Rings(sides, 7, 1, colour=colour_of(one)),
    )
    return Plot("Slope ℓ′", "by margin z", layers, SPAN, (low, high))


def risk_plot(one: Shape, eta: float) -> Plot:
    a, best = samples(SPAN), best_at(one, eta)
    layers = (
        *AXES,
        graph(a, risk(one.loss, eta, a), colour=colour_of(one), width=2),
        Rings(np.column_stack([best.score.clip(-9, 9), best.risk]), 7, 1),
    )
    limits = (0, 2.5 * unit_of(one))
    return Plot("Risk", f"by score, at η = {num(eta)}", layers, SPAN, limits)


def least_risk_plot(one: Shape, eta: float) -> Plot:
    least = curve(one).risk
    layers = (
        graph(
            POSTERIORS,
            np.minimum(POSTERIORS, 1 - POSTERIORS),
            colour="muted",
            dashed=True,
            label="Bayes error",
        ),
        graph(POSTERIORS, least, colour=colour_of(one), width=2, label=one.loss.title),
        Rings(np.array([[eta, best_at(one, eta).risk[0]]]), 7, 1),
    )
    top = 1.1 * max(least.max(), 0.5)
    return Plot(
        "Least risk", "by η", layers, (0, 1), (0, top), _CHANCES, pick=_posterior
    )


def _best_scores(one: Shape, width: float) -> list[Layer]:
    """A line where one score is best, and a bar where many are."""
    best, colour = curve(one), colour_of(one)
    low, high = np.clip([best.low, best.high], -2 * _TALL, 2 * _TALL)
    path = np.column_stack([POSTERIORS, best.score.clip(low, high).clip(-9, 9)])
    path[len(path) // 2] = path[len(path) // 2 - 1]  # the bar at ½ speaks for itself
    rises = np.abs(np.diff(path[:, 1]))
    around = np.maximum(np.roll(rises, 1), np.roll(rises, -1))
    # A convex risk is flat across a jump, so there the line may stay joined.
    jumps = 1 + np.flatnonzero((rises > 0.2) & (rises > 4 * around) & (not one.convex))
    bars = np.array([[POSTERIORS, low], [POSTERIORS, high]]).transpose(2, 0, 1)
    bars = bars[high - low > 1e-3]
    faint = 0.14 if len(bars) > 20 else 1.0
    return [
        Segments(bars, colour=colour, width=width, opacity=faint),
        Curves(tuple(np.split(path, jumps)), colour=colour, width=width),
    ]


def minimiser_plot(p: Params, large: bool) -> Plot:
    one, eta = chosen(p), p.posterior
    right = np.array([[(0, -_TALL), (0.5, 0)], [(0.5, 0), (1, _TALL)]])
    layers: list[Layer] = [
        Boxes(right, 0.09, colour="good", width=0),
        Level(0, colour="faint"),
        Level(eta, 0, colour="muted", dashed=True),
    ]
    shown = [one]
    if large and p.compare not in ("none", one.name):
        shown.append(shape(p.compare))
    for each in reversed(shown):
        best = best_at(each, eta)
        fine = agrees_with_bayes(best, eta).all()
        place = np.array([[eta, best.score[0].clip(-_TALL, _TALL)]])
        layers += _best_scores(each, 2.6 if large and each is one else 1.8)
        layers.append(Rings(place, 9, 1, colour=colour_of(each) if fine else "bad"))
    if large:
        layers.append(Note((0.72, -_TALL + 0.3), "green: the Bayes sign", "good", 0))
        layers += [
            Note((0.2, 3.1), each.loss.title, colour_of(each), -19 * row, heading=True)
            for row, each in enumerate(shown)
        ]
    subtitle = "by posterior η: drag it" if large else "by η"
    ticks = {float(a): num(a) for a in (range(-3, 4) if large else (-2, 0, 2))}
    limits = (-0.02, 1.02), (-_TALL, _TALL)
    return Plot(
        "Best score", subtitle, tuple(layers), *limits, _CHANCES, ticks, pick=_posterior
    )


def _verdicts(one: Shape) -> list[tuple[str, str]]:
    def said(yes: bool) -> tuple[str, str]:
        return ("yes", "good") if yes else ("no", "bad")

    slope = "jump" if one.jumps else "kink" if one.kink > SMOOTH else num(one.slopes[0])
    above = ("base 2", "good") if one.name == "logistic" else said(one.bounds_errors)

    return [said(one.convex), above, (slope, "ink"), said(calibrated(one))]


def table_plot(p: Params) -> Plot:
    """Every loss, with what the tests found. A click chooses one."""
    own = "slopes" if p.loss in NAMES else p.loss
    names = [*NAMES, own]
    shapes = [*map(shape, NAMES), chosen(Params(loss=own, left=p.left, right=p.right))]
    at, columns = names.index(p.loss), (2.3, 3.3, 4.15, 5.0)
    lit = np.array([[(0, -at - 0.45), (5.5, -at + 0.45)]])
    layers: list[Layer] = [Boxes(lit, 0.12, colour="accent", width=0)]
    headings = [(word, "muted") for word in ("Convex", "≥ 0-1", "ℓ′(0)", "Bayes")]
    for row, cells in enumerate([headings, *map(_verdicts, shapes)], -1):
        layers += [
            Note((x, -row), *cell, 0, backed=False)
            for x, cell in zip(columns, cells, strict=True)
        ]
    layers += [
        Note((0.88, -row), one.loss.title, colour_of(one), 0, heading=True)
        for row, one in enumerate(shapes)
    ]
    return Plot(
        "Which recover the Bayes rule?",
        "click one",
        tuple(layers),
        (0, 5.5),
        (0.5 - len(names), 1.5),
        {},
        {},
        pick=lambda x, y: {"loss": names[int(np.clip(round(-y), 0, len(names) - 1))]},
    )
