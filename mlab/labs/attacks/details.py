"""Class bars, the loss, the norm balls and the formula."""

from dataclasses import replace

import numpy as np

from mlab.core.figure import (
    Area,
    Arrow,
    Bars,
    Details,
    Formula,
    Heat,
    Layer,
    Plot,
    Rings,
    trace_curve,
)
from mlab.core.points import Images
from mlab.core.words import num
from mlab.data.images import SIDE
from mlab.labs.attacks.algorithm import Now, Siege, budget, log_chances, measure, shown
from mlab.labs.attacks.figure import COLOURS
from mlab.labs.attacks.params import PROJECTED, is_photo
from mlab.labs.attacks.photo_figure import top_classes
from mlab.ml.attacks.minimal import Penalised
from mlab.ml.geometry import ball

_STEEPEST = {"linf": r"\text{sign}(g)", "l2": r"g / \|g\|_2"}
_PENALISED = r"\min_\delta \; \|\delta\|_2^2 + c \cdot \text{loss}(x + \delta)"


def details(m: Now) -> Details:
    loss = "Target's loss" if m.state.attack.plan.targeted else "Loss"
    if m.params.mode == "curve":
        plots = [_progress(m, "Mean accuracy", 100), *_examples(m)]
    elif is_photo(m.data):
        plots = [*top_classes(m), replace(_progress(m, loss, 1), share=0.7)]
    else:
        plots = [_chances(m, siege) for siege in m.state.sieges] + [
            _progress(m, loss, 1)
        ]
        plots += [_balls(m)] * (len(m.state.sieges) == 1)
    return Details(tuple(plots), (_formula(m),))


def _formula(m: Now) -> Formula:
    p, attack = m.params, m.state.attack
    if isinstance(attack, Penalised):
        return Formula(
            _PENALISED, f"with c = {num(float(attack.c.median()))} in this round"
        )
    if attack.minimal:
        changed = int((attack.x != attack.x0).sum(dim=1).max())
        return Formula(
            r"\text{pick the largest } g_i \cdot \text{room}_i",
            f"{changed:,} of {attack.x.shape[1]:,} inputs changed",
        )
    sign = "-" if attack.plan.targeted else "+"
    stride = r"\varepsilon" if p.method == "fgsm" else r"\gamma"
    move = rf"x {sign} {stride} \, {_STEEPEST[p.norm]}"
    move = rf"\text{{project}}({move})" if p.method in PROJECTED else move
    size = num(float(attack.stride.max()))
    filled = (
        f"with ε = {size}"
        if p.method == "fgsm"
        else f"with γ = {size}, {attack.plan.steps} times"
    )
    return Formula(
        rf"x \leftarrow {move}", filled + ", at the largest ε" * (p.mode == "curve")
    )


def _chances(m: Now, siege: Siege) -> Plot:
    chances, classes = np.exp(log_chances(siege, shown(m, siege))), m.data.classes
    kinds = np.where(
        np.arange(len(chances)) == m.state.labels[0], 0, 1 + (chances == chances.max())
    )
    numbered = isinstance(m.data, Images)
    names = {float(i): str(i if numbered else label) for i, label in enumerate(classes)}
    title = siege.title if m.state.named else "Class chances"
    bars, ticks = (
        Bars(chances, kinds, ("good", "faint", "bad")),
        {0.0: "0", 0.5: "½", 1.0: "1"},
    )
    return Plot(
        title,
        "green is true",
        (bars,),
        (-0.6, len(classes) - 0.4),
        (0, 1),
        names,
        ticks,
    )


def _progress(m: Now, title: str, scale: float) -> Plot:
    steps, *columns = m.trace.until(m.iteration, measure(m.state)).T
    layers: list[Layer] = []
    for siege, values in zip(m.state.sieges, columns, strict=True):
        label = siege.kind * (len(columns) > 1)
        layers += trace_curve(
            steps, scale * values, colour=COLOURS[siege.kind], label=label
        )
    top = 1.1 * scale * max(values.max() for values in columns)
    return Plot(
        title,
        "by step",
        tuple(layers),
        (0, budget(m.state)),
        (0, max(top, 0.01)),
        whole_x=True,
    )


def _balls(m: Now) -> Plot:
    """The best move in each unit ball, for the gradient's two largest parts."""
    slope = m.state.attack.slope[0].cpu().numpy().astype(float)
    g = slope if len(slope) == 2 else np.array([slope.max(), slope.min()])
    layers: list[Layer] = []
    for p, name, colour in (
        (np.inf, "L∞", "primal"),
        (2, "L2", "dual"),
        (1, "L1", "warn"),
    ):
        layers.append(Area(outline := ball(p), 0, colour=colour, label=name))
        if g.any():
            layers.append(
                Rings(
                    outline[[(outline @ (g / np.abs(g).max())).argmax()]],
                    7,
                    1,
                    colour=colour,
                )
            )
    if g.any():
        layers.append(Arrow((0, 0), 0.6 * g / np.abs(g).max(), width=1.4, label="g"))
    return Plot(
        "Best moves",
        "in two pixels" * (len(slope) > 2),
        tuple(layers),
        (-1.05, 1.05),
        (-1.05, 1.05),
        {},
        {},
        True,
    )


def _examples(m: Now) -> list[Plot]:
    """The first input at each budget."""
    attack, p = m.state.attack, m.params
    if not isinstance(m.data, Images) or attack.minimal:
        return []
    images = attack.best[:: len(m.state.x)].cpu().numpy().reshape(-1, SIDE, SIDE)
    tiles = [
        Heat.tile(image, (0, 1), (1.08 * i, 0), "ink") for i, image in enumerate(images)
    ]
    ticks = {1.08 * i + 0.5: num(epsilon, 2) for i, epsilon in enumerate(p.epsilons)}
    return [
        Plot(
            "The first image",
            "at each ε",
            tuple(tiles),
            (0, 1.08 * len(tiles)),
            (0, 1),
            ticks,
            {},
            True,
            share=1.6,
        )
    ]
