"""The side plots and formulas. Any of the first three can be shown large."""

import math

import numpy as np

from mlab.core.charts import padded
from mlab.core.figure import (
    Arrow,
    Details,
    Dots,
    Formula,
    Layer,
    Plot,
    Rings,
    log_ticks,
    trace_curve,
)
from mlab.core.words import num, vector
from mlab.labs.sgd import maps, slices
from mlab.labs.sgd.algorithm import COST, GRADIENT, STEP, Now, Sampler
from mlab.labs.sgd.outcome import answers
from mlab.ml.relief import thinned

_MOST_BATCHES = 300
_DECADES = 9  # of error shown below the start's
_STEPS = {"fixed": "t", "1/k": r"\frac{t}{k}", "1/sqrt": r"\frac{t}{\sqrt{k}}"}


def large(m: Now) -> Plot:
    return _PLOTS[m.params.beside](m, True)


def details(m: Now) -> Details:
    p = m.params
    names = [name for name in _PLOTS if name != p.beside]
    if len(m.data) == 1 and "gradients" in names:
        names.remove("gradients")  # one sample has nothing to scatter
    plots = tuple(_PLOTS[name](m, False) for name in names[:3])
    if p.model == "centre":
        return Details(plots, (_formula(m),))
    residuals = m.lab.predict(m, m.data.x) - m.data.y
    numbers = ("residual", residuals), ("loss", m.state.f.loss.value(residuals))
    return Details(plots, (_formula(m), _line(m)), numbers=numbers)


def _line(m: Now) -> Formula:
    w, b = m.results["w"], m.results["b"]
    sign = "−" if b < 0 else "+"
    filled = f"{num(w, 4)} x {sign} {num(abs(b), 4)}, in the data's own units"
    return Formula(r"\hat{y} = w x + b", filled)


def _formula(m: Now) -> Formula:
    lead = m.state.lead
    recipe, row = lead.recipe, lead.rows[-1]
    t = _STEPS[recipe.schedule] if recipe.search == "none" else "t_k"
    latex = rf"z \leftarrow z - {t} \, g"
    if recipe.momentum and recipe.search == "none":
        latex = rf"v \leftarrow \beta v + g, \quad z \leftarrow z - {t} \, v"
    if not lead.steps:
        return Formula(latex, f"z starts at {vector(lead.start)}")
    slope = row[GRADIENT]
    slope = np.where(abs(slope) > 1e-13 * abs(slope).max(), slope, 0)  # rounding
    step, g = num(row[STEP], 2), vector(slope, 2)
    return Formula(latex, f"Step {lead.steps:,}: size {step}, g = {g}")


def _powers(values: np.ndarray) -> np.ndarray:
    return np.log10(np.maximum(values, 1e-300))


def _error(m: Now, big: bool) -> Plot:
    """The start costs nothing, so a log axis begins with the first step."""
    f, curves = m.state.f, {}
    most = int(np.clip(1e6 // len(m.data), 60, 400)) if f.kinked else 400
    for name, path in m.once(answers).items():
        if len(path) > 1:
            steps = 1 + thinned(len(path) - 1, most)
            gaps = f.gaps(path[steps]) * f.loss_unit
            curves[name] = (
                _powers(m.state.racers[name].rows[steps, COST]),
                _powers(gaps),
            )
    if not curves:
        return Plot.blank("Error", "Take a step.")
    first = f.gaps(np.array([m.state.lead.start]))[0] * f.loss_unit
    costs, heights = map(np.concatenate, zip(*curves.values(), strict=True))
    top = math.log10(first) if first > 0 else max(heights.max(), -12)
    low = max(min(heights.min(), top - 1.5), top - _DECADES)
    noisy = [ys for n, (_, ys) in curves.items() if m.state.racers[n].batch is not None]
    if noisy:  # the full batch's plunge would flatten their noise
        floor = min(np.quantile(ys[len(ys) // 2 :], 0.3) for ys in noisy)
        low = max(low, min(floor - 1.5, top - 1.5))
    ylim = low - 0.1, min(max(heights.max(), top), top + _DECADES) + 0.3
    xlim = math.floor(costs.min()), max(costs.max(), math.floor(costs.min()) + 1)
    layers: list[Layer] = []
    for name, (xs, ys) in sorted(curves.items(), key=lambda c: -maps.length(c[1][1])):
        colour = m.once(maps.colours)[name]
        layers += trace_curve(xs, ys, colour=colour, width=1.2 + 0.4 * big)
    subtitle = "f − f* by gradient evaluations" if big else "by evaluations"
    ticks = log_ticks(xlim), log_ticks(ylim)
    return Plot("Error", subtitle, tuple(layers), xlim, ylim, *ticks)


def _gradients(m: Now, big: bool) -> Plot:
    """What the batches of one epoch would say where the lead stands."""
    s, lead, n = m.state, m.state.lead, len(m.data)
    truth = np.array(s.f.gradient(lead.x, lead.y))
    slopes = s.f.loss.slope(s.f.table @ (lead.x, lead.y, 1.0))
    each = np.einsum("nq,nqc->nc", slopes, s.f.table[:, :, :2])
    clouds = {}
    for name, racer in s.racers.items():
        size = racer.recipe.batch_size
        if size == n or not (
            racer is lead or m.params.race in ("batch_size", "sampling")
        ):
            continue
        order = Sampler(n, racer.recipe, s.seed).new_order()[: size * _MOST_BATCHES]
        cuts = np.arange(0, len(order), size)
        sizes = np.diff(cuts, append=len(order))
        clouds[name] = np.add.reduceat(each[order], cuts) / sizes[:, None]
    layers: list[Layer] = []
    for name, cloud in sorted(clouds.items(), key=lambda item: -len(item[1])):
        dot = (0.5 if len(cloud) > 60 else 0.8) * (1 if big else 0.7)
        classes = np.zeros(len(cloud), int)
        layers.append(Dots(cloud, classes, 0.8, dot, m.once(maps.colours)[name]))
    layers += [
        Rings(np.zeros((1, 2)), 4, 1),
        Arrow((0, 0), truth, "∇f" * big, colour="bad", width=2.2),
        Rings(truth[None], 11, colour="bad", width=1.6),
    ]
    # Single samples have long tails, which would shrink everything else to a dot.
    tails = [0.08 if len(cloud) > 60 else 0.0 for cloud in clouds.values()]
    bulk = [
        np.quantile(cloud, (tail, 1 - tail), axis=0)
        for cloud, tail in zip(clouds.values(), tails, strict=True)
    ]
    xlim, ylim = (padded(v, 0.12) for v in np.vstack([(0, 0), truth, *bulk]).T)
    thin = any(len(cloud) == _MOST_BATCHES for cloud in clouds.values())
    subtitle = f"the first {_MOST_BATCHES}" if thin else "round ∇f"
    ticks: dict[float, str] | None = None if big else {}
    return Plot(
        "Batch gradients",
        subtitle,
        tuple(layers),
        xlim,
        ylim,
        ticks,
        ticks,
        True,
        share=0 if big else 1,
    )


def _step_sizes(m: Now, big: bool) -> Plot:
    layers: list[Layer] = []
    tallest = 0.0
    for name, racer in reversed(m.state.racers.items()):
        if racer.steps:
            steps = 1 + thinned(racer.steps)
            sizes = racer.rows[steps, STEP]
            layers += trace_curve(
                steps, sizes, colour=m.once(maps.colours)[name], width=1.4
            )
            tallest = max(tallest, sizes.max())
    if not layers:
        return Plot.blank("Step size", "Take a step.")
    xlim, ylim = (0, max(4, m.state.steps)), (0, 1.1 * tallest or 1)
    return Plot("Step size", "by step", tuple(layers), xlim, ylim, whole_x=True)


_PLOTS = {
    "error": _error,
    "gradients": _gradients,
    "slice": slices.plot,
    "steps": _step_sizes,
}
