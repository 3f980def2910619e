"""The side plots, formulas and numbers per point."""

import numpy as np

from mlab.core.figure import Details, Formula, Plot
from mlab.core.words import num
from mlab.labs.polynomial import design_plots, plots
from mlab.labs.polynomial.design import monomials
from mlab.labs.polynomial.state import Now, State
from mlab.labs.polynomial.validation import deal

_POLYNOMIAL = r"f(x) = c_0 + c_1 x + \dots + c_k x^k"
_ERROR = r"\tfrac{1}{n} \, {\textstyle\sum_i} \, (f(x_i) - y_i)^2"
_SPLIT = r"\text{bias}^2 + \text{variance} + \text{noise}"
_CONDITION = r"\kappa(A) = \sigma_{\max} \, / \, \sigma_{\min}"
_MONOMIALS = r"\text{monomials} = (d + k)! \, / \, (d! \; k!)"
_POWERS = ("", " x", " x²", " x³")


def details(m: Now) -> Details:
    s, p, captions = m.state, m.params, None
    fitted = m.data.y - s.fit.residuals[0]
    numbers = [("f(x)", fitted), ("residual", s.fit.residuals[0])]
    if s.truth:
        numbers.append(("true mean", s.truth.m(s.x)))
    if p.mode == "validate":
        names = np.array([f"Fold {number + 1}" for number in range(p.folds)], object)
        captions = names[deal(len(s.x), p.folds, s.seed)]
    return Details(_plots(s), _formulas(m), captions, tuple(numbers))


def _plots(s: State) -> tuple[Plot, ...]:
    if s.p.mode == "matrix":
        return design_plots.conditioning(s), design_plots.counter(s)
    if s.p.mode == "validate":
        return plots.errors_by_fold(s), plots.residuals(s)
    if study := s.study:
        return plots.parts_along_x(s, study), plots.errors_by_degree(s)
    return plots.errors_by_degree(s), plots.residuals(s)


def _formulas(m: Now) -> tuple[Formula, ...]:
    s, p = m.state, m.params
    if study := s.study:
        parts = study.parts[::-1, p.degree].tolist()
        return (
            Formula(_SPLIT, f"= {' + '.join(map(num, parts))} = {num(sum(parts))}"),
        )
    if p.mode == "matrix":
        d, k = p.variables, p.degree
        columns = num(float(monomials(d, k)))
        condition = design_plots.condition_text(s.condition)
        return (
            Formula(_CONDITION, "= " * np.isfinite(s.condition).item() + condition),
            Formula(_MONOMIALS, f"= {d + k:,}! / ({d:,}! {k}!) = {columns}"),
        )
    return Formula(_POLYNOMIAL, _written(m.results["coefficients"])), _objective(s)


def _written(c: np.ndarray | None) -> str:
    if c is None:
        return "Its coefficients are too large for float64"
    terms = [num(v) + power for v, power in zip(c.tolist(), _POWERS, strict=False)]
    if len(c) > len(terms):
        terms[3:] = [f"{len(c) - 3} more"]
    return "= " + " + ".join(terms).replace("+ −", "− ")


def _objective(s: State) -> Formula:
    if not s.p.ridge:
        return Formula(_ERROR, f"= {num(s.mse * (s.mse > s.rounding))}")
    w = s.fit.weights[0, -1, 0 if s.p.penalize_bias else 1 :]
    ridge, size = s.p.ridge, float(w @ w)
    return Formula(
        _ERROR + r" + \lambda \Vert w \Vert^2",
        f"= {num(s.mse)} + {num(ridge)} × {num(size)} = {num(s.mse + ridge * size)}",
    )
