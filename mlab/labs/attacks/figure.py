"""Three pictures: images side by side, the plane, and accuracy against ε."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from mlab.core.figure import (
    Area,
    Arrow,
    Curves,
    Dots,
    Handle,
    Heat,
    Layer,
    Level,
    Note,
    Pad,
    Picture,
    Plot,
    Regions,
    Rings,
    Scores,
    Segments,
)
from mlab.core.points import Images, Points
from mlab.core.view import Home, View
from mlab.core.words import num, percent
from mlab.data.images import SIDE
from mlab.labs.attacks.algorithm import (
    Now,
    Siege,
    accuracies,
    best,
    class_field,
    distance,
    log_chances,
)
from mlab.labs.attacks.params import BOUNDED, Params
from mlab.labs.attacks.story import NORMS, reading
from mlab.labs.attacks.victims import Victim
from mlab.ml.geometry import ball, contours

COLOURS = {"standard": "primal", "robust": "dual"}
_ACROSS, _DOWN = 1.3, 1.3  # from one image to the next


def home(data: Points, p: Params) -> Home:
    if p.mode == "curve":
        return Home(np.array([(0, 0), (max(p.epsilons) or 1, 100)]), None)
    if isinstance(data, Images):
        low = -0.15 - _DOWN * p.compare
        return Home(np.array([(0.1, low), (2 * _ACROSS + 0.9, 1.1)]), np.ones(2))
    return Home(data.plane, np.ones(2))


def picture(m: Now, view: View) -> Picture:
    if m.params.mode == "curve":
        return _curves(m)
    if isinstance(m.data, Images):
        rows = [
            x
            for row, siege in enumerate(m.state.sieges)
            for x in _images(m, siege, row)
        ]
        return Picture(tuple(rows), None, axes=False)
    first, *other = (_plane(m, siege, view) for siege in m.state.sieges)
    beside = None
    if other:
        title = f"The {m.state.sieges[1].kind} model"
        said = (
            f"reads {reading(m.data, m.state.sieges[1], shown(m, m.state.sieges[1]))}"
        )
        plain = tuple(replace(layer, label="") for layer in other[0])
        beside = Plot(title, said, plain, view.xlim, view.ylim, {}, {}, True)
    return Picture((*first, Handle(m.state.x[0], "point")), m.data.plane, beside=beside)


def shown(m: Now, siege: Siege) -> np.ndarray:
    """The current attempt while the attack runs, and its best once it has ended."""
    if m.status == "converged":
        return best(siege)
    if siege is m.state.sieges[0] and m.phase and m.phase.name in ("gradient", "step"):
        return m.phase["moved" if m.phase.name == "step" else "x"][0].cpu().numpy()
    return siege.trail[-1]


def _images(m: Now, siege: Siege, row: int) -> list[Layer]:
    x0, x, y = m.state.x[0], shown(m, siege), -_DOWN * row
    middle, title = x - x0, "Change"
    caption = (
        f"L∞ {num(distance(middle, 'linf'), 2)},  L2 {num(distance(middle, 'l2'), 2)}"
    )
    if not row and m.phase and m.phase.name == "gradient":
        middle, title, caption = (
            m.phase["slope"][0].cpu().numpy(),
            "Gradient",
            "of the loss, by pixel",
        )
    reach = float(np.abs(middle).max())
    said, fooled = (
        reading(m.data, siege, x),
        log_chances(siege, x).argmax() != m.state.labels[0],
    )
    tiles = [
        (
            x0,
            (0, 1),
            "ink",
            f"Original, {siege.kind} model",
            f"reads {reading(m.data, siege, x0)}",
            "ink",
        ),
        (
            middle,
            (-reach - (not reach), reach + (not reach)),
            "signed",
            title,
            caption,
            "muted",
        ),
        (x, (0, 1), "ink", "Result", f"reads {said}", "bad" if fooled else "good"),
    ]
    layers: list[Layer] = []
    for column, (values, span, scale, heading, below, colour) in enumerate(tiles):
        left = column * _ACROSS
        tile = Heat.tile(values.reshape(SIDE, SIDE), span, (left, y), scale)  # type: ignore[arg-type]
        if column == 1 and not row:
            tile = replace(
                tile,
                label=f"{title} from {num(middle.min(), 2)} to {num(middle.max(), 2)}",
            )
        layers += [
            tile,
            Area(
                np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + (left, y), 0, colour="line"
            ),
            Note((left + 0.5, y + 1), heading, "muted", rise=11),
            Note((left + 0.5, y), below, colour, rise=-12, heading=column != 1),
        ]
    if title == "Change":
        gap = (1 + _ACROSS) / 2
        layers += [
            Note((gap + i * _ACROSS, y + 0.5), sign, rise=0, heading=True)
            for i, sign in enumerate("+=")
        ]
    assert isinstance(m.data, Images)
    return layers + [Pad((0, y))] * (m.data.drawing is not None and not row)


@lru_cache(4)
def _ground(victim: Victim, data: Points, view: View) -> tuple[Layer, ...]:
    values = class_field(victim, data, view)
    if len(data.present) > 2:
        return (Regions.of(values, view),)
    negative, positive = data.present
    (boundary,) = contours(values, view, (0.0,))
    return Scores.of(values / 2, view, (negative, positive)), Curves(boundary, width=2)


def _plane(m: Now, siege: Siege, view: View) -> list[Layer]:
    p, x0 = m.params, m.state.x[0]
    samples = 20_000 if len(m.data.present) == 2 else 120_000
    layers = [
        *_ground(siege.victim, m.data, view.at_most(samples)),
        Dots(m.data.x, m.data.y, 0.45),
    ]
    if p.method in BOUNDED:
        outline = x0 + p.epsilon * ball(np.inf if p.norm == "linf" else 2)
        layers.append(Area(outline, 0.07, width=1.4, label=f"The {NORMS[p.norm]} ball"))
    trail, steps = np.array(siege.trail), siege.attack.plan.steps
    tries = tuple(
        trail[i + bool(i or siege.attack.plan.random_start) : i + steps + 1]
        for i in range(0, len(trail) - 1, steps)
    )
    layers += [
        Curves(tries, colour="primal", width=1.6, label="Path"),
        Rings(trail[1:], 4, 1, colour="primal"),
    ]
    phase = m.phase
    if siege is m.state.sieges[0] and phase and phase.facts and m.status == "running":
        x, slope = (phase[name][0].cpu().numpy() for name in ("x", "slope"))
        reach = 0.13 * view.span.min() / (np.hypot(*slope) or 1)
        layers.append(
            Arrow(x, x + reach * slope, colour="muted", width=1.6, label="Gradient")
        )
        if phase.name != "gradient":
            moved = phase["moved"][0].cpu().numpy()
            layers.append(Arrow(x, moved, colour="bad", width=2, label="Step"))
            if phase.name == "project" and not np.allclose(
                moved, trail[-1], rtol=0, atol=1e-9 * p.epsilon
            ):
                layers.append(
                    Segments(
                        np.array([[moved, trail[-1]]]),
                        colour="good",
                        width=2,
                        label="Projection",
                    )
                )
    if siege.attack.done:
        colour = "bad" if siege.attack.fooled[0] else "good"
        layers.append(
            Rings(
                best(siege)[None], 13, 0.5, colour=colour, width=2, label="Best attempt"
            )
        )
    return layers


def _curves(m: Now) -> Picture:
    p, order = m.params, np.argsort(m.params.epsilons)
    layers: list[Layer] = [
        Level(level, colour="well") for level in (0, 25, 50, 75, 100)
    ]
    for siege in m.state.sieges:
        shares, colour = accuracies(siege, p)[order], COLOURS[siege.kind]
        path = np.column_stack([np.sort(p.epsilons), 100 * shares])
        layers += [
            Curves((path,), colour=colour, width=2.4, label=f"The {siege.kind} model"),
            Rings(path, 8, 1, colour=colour),
        ]
        rise = 15 if siege.kind == "robust" or not p.compare else -15
        layers += [
            Note(at, percent(share), colour, rise)
            for at, share in zip(path, shares, strict=True)
        ]
    return Picture(
        tuple(layers), None, names=(f"ε in {NORMS[p.norm]}", "accuracy in %")
    )
