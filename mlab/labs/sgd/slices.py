"""The loss along one line: the lead's last step, or a kink and its subgradients."""

import numpy as np

from mlab.core.charts import padded
from mlab.core.figure import Area, Curves, Layer, Note, Plot, Rings, Segments
from mlab.core.words import num
from mlab.labs.sgd.algorithm import GRADIENT, PLACE, STEP, Now
from mlab.labs.sgd.maps import colours
from mlab.labs.sgd.objective import Batch, Objective, Pair
from mlab.ml.optimizers import ARMIJO


def plot(m: Now, big: bool) -> Plot:
    colour = m.once(colours)[next(iter(m.state.racers))]
    fan = m.state.f.kinked and m.state.lead.recipe.search == "none"
    return (_fan if fan else _along_step)(m, colour, big)


def _curve(
    f: Objective, xs: np.ndarray, places: np.ndarray, batch: Batch
) -> np.ndarray:
    if batch is None:
        values = f.least + f.gaps(places)
    else:
        values = np.array([f.value(x, y, batch) for x, y in places.tolist()])
    return np.column_stack([xs, values * f.loss_unit])


def nearest_kink(f: Objective, x: float, y: float) -> tuple[np.ndarray, float, Pair]:
    """With y held: every kink, the one nearest x, and f's slope on each side of it."""
    a, b, c = f.all_rows[f.all_rows[:, 0] != 0].T
    kinks, weights = -(b * y + c) / a, np.abs(a) / len(f.table)
    kink = float(kinks[np.abs(kinks - x).argmin()]) + 0.0
    left = float(weights @ np.where(kinks < kink, 1, -1))
    return kinks, kink, (left, left + 2 * float(weights[kinks == kink].sum()))


def _fan(m: Now, colour: str, big: bool) -> Plot:
    f, lead = m.state.f, m.state.lead
    if not f.all_rows[:, 0].any():
        return Plot.blank("Nearest kink", "There is none.")
    kinks, kink, (left, right) = nearest_kink(f, lead.x, lead.y)
    reach = max(1.5 * abs(lead.x - kink), 0.6 * abs(lead.start[0] - f.best[0])) or 1.0
    xs = np.linspace(kink - reach, kink + reach, 41)
    if len(kinks) <= 40:  # or their corners are too slight to see
        xs = np.union1d(xs, kinks[np.abs(kinks - kink) < reach])
    curve = _curve(f, xs, np.column_stack([xs, 0 * xs + lead.y]), None)
    tip = np.array([kink, f.value(kink, lead.y) * f.loss_unit])
    slopes = np.linspace(left, right, 9) * f.loss_unit
    arms = reach * np.column_stack([np.ones(9), slopes])
    lines = np.stack([tip - arms, tip + arms], axis=1)
    here = np.array([[lead.x, f.value(lead.x, lead.y) * f.loss_unit]])
    bow_tie = np.concatenate([lines[0], lines[-1, ::-1]])
    layers: list[Layer] = [
        Area(bow_tie, 0.1, colour="accent", width=0, opacity=0),
        Segments(lines, colour="accent", opacity=0.8),
        Curves((curve,), width=2.2),
        Rings(tip[None], 7, 1, colour="accent"),
        Rings(here, 9, 1, colour=colour),
    ]
    ylim = padded(np.concatenate([curve[:, 1], lines[:, :, 1].ravel()]))
    span = f"{num(slopes[0], 2)} to {num(slopes[-1], 2)}"
    if big:
        place = kink, ylim[0] + 0.03 * (ylim[1] - ylim[0])
        layers.append(Note(place, f"subgradients: slopes {span}", "accent", 0))
    axis = "x" if m.params.model == "centre" else "the slope"
    subtitle = f"f along {axis}" if big else f"slopes {span}"
    title = "Supporting lines at a kink" if big else "Kink"
    return Plot(title, subtitle, tuple(layers), padded(xs, 0), ylim)


def _along_step(m: Now, colour: str, big: bool) -> Plot:
    """Against the step size, from where the step began and along its −g."""
    f, lead = m.state.f, m.state.lead
    if not lead.steps:
        return Plot.blank("Along −g", "Take a step.")
    done = lead.fate == "rests"  # its last step is too small to show anything
    before, after = lead.rows[:2] if done else lead.rows[-2:]
    here, g, t = before[PLACE], after[GRADIENT], after[STEP]
    with np.errstate(all="ignore"):
        lowest = f.lowest_along(tuple(here), tuple(g), lead.batch) if g.any() else 0.0
        halved = lead.recipe.search == "backtracking" and t < 1
        tried = np.array([t, 2 * t][: 1 + halved])  # the step, and the last refused
        ts = np.linspace(0, max(1.15 * tried[-1], 2.2 * lowest) or 1.0, 33)
        places = here - ts[:, None] * g
        whole = _curve(f, ts, places, None)
        seen = whole if lead.batch is None else _curve(f, ts, places, lead.batch)
        taken = _curve(f, tried, here - tried[:, None] * g, lead.batch)
        armijo = seen[0, 1] - ARMIJO * ts * (g @ g) * f.loss_unit
    layers: list[Layer] = [Curves((whole,), width=1.8, label="f")]
    if lead.batch is not None:
        layers.append(Curves((seen,), colour=colour, width=1.6, label="batch"))
    if lead.recipe.search == "backtracking":
        line = np.column_stack([ts, armijo])
        layers.append(
            Curves((line,), colour="warn", dashed=True, width=1.4, label="Armijo")
        )
    if lead.recipe.search != "none" or not lead.recipe.momentum:
        layers.append(Rings(taken[:1], 8, 1, colour=colour))
        layers.append(Rings(taken[1:], 8, colour=colour, width=1.5))
    ylim = padded(np.concatenate([whole[:, 1], seen[:, 1]]), 0.12)
    subtitle = f"by size of step {1 if done else lead.steps:,}"
    ticks: dict[float, str] | None = None if big else {}
    return Plot("Along −g", subtitle, tuple(layers), (0, ts[-1]), ylim, None, ticks)
