"""The model diagram, the game's history, and the formula."""

import numpy as np

from mlab.core.figure import (
    Area,
    Arrow,
    Curves,
    Details,
    Formula,
    Layer,
    Level,
    Note,
    Plot,
    log_ticks,
    trace_curve,
)
from mlab.core.words import num
from mlab.labs.gan.algorithm import Now, of
from mlab.labs.gan.exact import Densities
from mlab.labs.gan.figure import FAKE, REAL
from mlab.labs.gan.losses import GAMES
from mlab.labs.gan.measures import LN4

_VALUE = r"V = \mathrm{E} \log D(x) + \mathrm{E} \log(1 - D(G(z)))"
_GAP = r"\mathrm{E} \, D(x) - \mathrm{E} \, D(G(z))"
_NODES = {
    "z": (0, 0),
    "G": (1, 0),
    "fake": (2.1, 0),
    "real": (2.1, 1),
    "D": (3.3, 0.5),
    "loss": (4.4, 0.5),
}
_LINKS = [("z", "G"), ("G", "fake"), ("fake", "D"), ("real", "D"), ("D", "loss")]
# By phase: the links in use, and whether a gradient flows back along them.
_ACTIVE = {
    "sample": ([0, 1], False),
    "judge": ([2, 3, 4], False),
    "update D": ([4], True),
    "fool": ([0, 1, 2, 4], False),
    "update G": ([1, 2, 4], True),
}


def details(m: Now) -> Details:
    now, players = of(m), m.state.players
    rows = m.trace.until(m.iteration, now.trace(m.params.loss))
    critic = GAMES[m.params.loss].belief is None
    rows = np.delete(rows, 1 if critic else 2, axis=1)
    first = _bend(players) if isinstance(players, Densities) else _diagram(m)
    kind = "exactly" if isinstance(players, Densities) else "estimated from samples"
    filled = f"= {num(now.value, 4)}, {kind}" + f"; −ln\xa04\xa0=\xa0{num(-LN4, 4)}" * (
        not critic
    )
    return Details(
        (first, _value(rows, critic), _push(rows)),
        (Formula(_GAP if critic else _VALUE, filled),),
    )


def _diagram(m: Now) -> Plot:
    name = m.phase.name if m.phase else ""
    active, back = _ACTIVE.get(name, ([], False))
    layers: list[Layer] = []
    for number, link in enumerate(_LINKS):
        tail, head = (np.array(_NODES[node], float) for node in link)
        tail, head = tail + (0.33, 0), head - (0.35, 0)
        on = number in active
        colour = ("bad" if back else "accent") if on else "faint"
        ends = (head, tail) if on and back else (tail, head)
        layers.append(Arrow(*ends, colour=colour, width=1.6))
    for node, place in _NODES.items():
        colour = {"real": REAL, "fake": FAKE}.get(
            node, "bad" if name == f"update {node}" else "ink"
        )
        if node in "GD":
            layers.append(
                Area(
                    place + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (0.3, 0.3),
                    0.1,
                    colour=colour,
                )
            )
        layers.append(Note(place, node, colour, 0, heading=True))
    return Plot(
        "The game", name, tuple(layers), (-0.15, 4.75), (-0.4, 1.3), {}, {}, share=1.25
    )


def _bend(players: Densities) -> Plot:
    z = np.linspace(0.004, 0.996, 150)
    path = np.column_stack([z, players.generate(z)])
    ylim = path[0, 1] - players.bin, path[-1, 1] + players.bin
    ticks = {0.0: "0", 0.5: "noise z", 1.0: "1"}
    return Plot(
        "G(z)",
        "bends uniform noise",
        (Curves((path,), colour=FAKE, width=2),),
        (0, 1),
        ylim,
        ticks,
    )


def _value(rows: np.ndarray, critic: bool) -> Plot:
    steps, value, jsd, _ = rows.T
    layers = trace_curve(steps, jsd, colour="dual", width=1.4, label="JSD")
    layers += trace_curve(
        steps, value, colour="primal", width=1.4, label="gap" if critic else "V"
    )
    xlim = (0, max(steps[-1], 10))
    if critic:
        ylim = min(np.nanmin(value), 0), max(1.1 * np.nanmax(value), 0.75)
        return Plot("Value", "by iteration", tuple(layers), xlim, ylim, whole_x=True)
    layers.insert(0, Level(-LN4, colour="muted", dashed=True))
    ticks = {-LN4: "−ln 4", 0.0: "0", LN4 / 2: "ln 2"}
    return Plot(
        "Value",
        "by iteration",
        tuple(layers),
        xlim,
        (min(-1.7, 1.05 * value[-1]), 0.8),
        None,
        ticks,
        whole_x=True,
    )


def _push(rows: np.ndarray) -> Plot:
    rows = rows[1:] if len(rows) > 1 and not rows[0, 3] else rows  # a flat first D
    steps, logs = rows[:, 0], np.log10(np.maximum(rows[:, 3], 1e-12))
    ylim = min(logs.min(), -2), max(logs.max(), 0.3)
    layers = tuple(trace_curve(steps, logs, colour="bad", width=1.4))
    return Plot(
        "G's gradient",
        "",
        layers,
        (0, max(steps[-1], 10)),
        ylim,
        None,
        log_ticks(ylim),
        whole_x=True,
        share=0.85,
    )
