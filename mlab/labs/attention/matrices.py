"""Under the two planes: the whole matrices, and the formula filled in."""

from dataclasses import replace

import numpy as np

from mlab.core.charts import matrix_plot
from mlab.core.figure import (
    Details,
    Formula,
    Plot,
)
from mlab.core.words import num
from mlab.labs.attention.focus import Focus, focus, largest, named
from mlab.labs.attention.page import (
    attention_formula,
    cells,
    frame,
    rounded,
    shape_of,
    short,
)
from mlab.labs.attention.state import Now
from mlab.ml.language.drawing import QUERY


def details(m: Now) -> Details:
    p, shown = m.params, m.once(focus)
    seen, i = shown.seen, shown.query
    stage = next((n for n in ("mask", "scale") if n in seen), "scores")
    said = {"scores": "QKᵀ", "scale": "QKᵀ/√2", "mask": "masked"}[stage]
    plots = (
        _matrix(shown, stage, "Scores", said, shown.keys, 1),
        _matrix(shown, "softmax", "Weights", "softmax", shown.keys, 1),
        _matrix(shown, "mix", "Output", "", ["x", "y"], 0.6),
    )
    filled = "Not mixed yet"
    if "mix" in seen and i in shown.undefined:
        filled = f"{shown.queries[i]} may see no key: 0 / 0 is undefined"
    elif "mix" in seen:
        row, names = seen["softmax"][i], named("v", len(p.values))
        terms = [f"{w:.2f} {v}" for w, v in zip(row, names, strict=True) if w >= 0.005]
        filled = f"{shown.queries[i]}: {' + '.join(terms)} ≈ {rounded(seen['mix'][i])}"
    formulas = [attention_formula(p.scaled, "mask" in seen, filled)]
    if p.rope:
        latex = r"(R_i q) \cdot (R_j k) = (R_{i - j} \, q) \cdot k"
        at = num(p.start + len(p.keys) - len(p.queries) + i)
        words = f"R turns by a radian a place; {shown.queries[i]} is at i = {at}"
        formulas.append(Formula(latex, words))
    return Details(plots, tuple(formulas))


def _matrix(
    shown: Focus, name: str, title: str, said: str, columns: list[str], share: float
) -> Plot:
    if (values := shown.seen.get(name)) is None:
        return replace(Plot.blank(title, "Press Phase"), share=share)
    (m, n), finite = values.shape, np.where(np.isfinite(values), values, np.nan)
    top = 1 if name == "softmax" else largest(finite) or 1
    texts = [list(map(short, row)) for row in values] if m <= 5 and n <= 6 else []
    subtitle = f"{said}, {shape_of(values)}".lstrip(", ")
    plot = matrix_plot(
        title, subtitle, 0.6 * finite / top, texts, shown.queries, columns
    )
    whole = np.array([plot.xlim, plot.ylim]).T
    marked = frame(cells(whole, (m, 1), np.array([shown.query, 0])), QUERY, 1.5)
    return replace(
        plot,
        layers=(*plot.layers, marked),
        share=share,
        pick=lambda x, y: {"query": int(np.clip(round(m - y), 1, m))},
    )
