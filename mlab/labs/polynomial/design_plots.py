"""The design matrix, its condition number and its width, as plots."""

import math

import numpy as np

from mlab.core.charts import matrix_plot
from mlab.core.figure import Layer, Plot
from mlab.core.words import num
from mlab.labs.polynomial.design import TRUSTED, conditions, design_matrix, monomials
from mlab.labs.polynomial.plots import against_degree, log_axis, logarithm, traced
from mlab.labs.polynomial.state import State

_MOST_ROWS = 60


def condition_text(condition: float) -> str:
    return num(condition, 2) if condition < TRUSTED else f"over {num(TRUSTED)}"


def matrix(s: State) -> Plot:
    """Rows in order of x. Each column is shaded against its own largest entry."""
    A = design_matrix(s.x, s.p.degree, s.p.basis)
    n, columns = A.shape
    rows = np.argsort(s.x)[
        np.linspace(0, n - 1, min(n, _MOST_ROWS)).round().astype(int)
    ]
    shown = A[rows]
    with np.errstate(invalid="ignore"):
        shades = shown / np.maximum(np.abs(shown).max(axis=0), 1e-300)
    small = len(rows) <= 12 and columns <= 5
    texts = [[num(v, 2) for v in row] for row in shown.tolist()] if small else []
    named = np.linspace(0, len(rows) - 1, 6).round().astype(int)
    down = {float(len(rows) - 1 - i): f"x = {num(s.x[rows[i]])}" for i in named}
    letter = {"powers": "x", "chebyshev": "T", "orthogonal": "q"}[s.p.basis]
    digits = str.maketrans(
        "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹" if letter == "x" else "₀₁₂₃₄₅₆₇₈₉"
    )
    across = {
        float(j): letter + str(j).translate(digits)
        for j in range(0, columns, -(-columns // 9))
    }
    subtitle = f"{n:,} × {columns}" + f", {len(rows)} rows shown" * (len(rows) < n)
    plot = matrix_plot(
        "Design matrix A", subtitle, shades * (0.6 if small else 1), texts
    )
    return Plot(plot.title, subtitle, plot.layers, plot.xlim, plot.ylim, across, down)


def conditioning(s: State) -> Plot:
    degrees = sorted({*np.linspace(0, s.p.reach, 16).astype(int).tolist(), s.p.degree})
    layers: list[Layer] = []
    for basis, name, colour in (
        ("powers", "powers", "bad"),
        ("chebyshev", "Chebyshev", "dual"),
        ("orthogonal", "orthogonal", "primal"),
    ):
        heights = logarithm(conditions(s.x, degrees, basis)).clip(0, 17)
        layers += traced(degrees, heights, s.p.degree, name, colour)
    ticks = {float(power): num(10.0**power) for power in (0, 7, 14)}
    return against_degree(
        s, "Condition number", "by degree", layers, (-0.5, 15.5), ticks
    )


def counter(s: State) -> Plot:
    d, degrees = s.p.variables, range(s.p.reach + 1)
    heights = np.array([math.log10(monomials(d, k)) for k in degrees])
    layers = traced(degrees, heights, s.p.degree, "", "accent")
    subtitle = f"{num(float(monomials(d, s.p.degree)))} for d = {d:,}"
    return against_degree(s, "Monomials", subtitle, layers, *log_axis(0, heights[-1]))
