import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import mlab
from mlab.ml.formula import Program, derivative, parse

XY = ("x", "y")


def value(text, x=2.0, y=3.0):
    return Program([parse(text, XY)], XY)(x, y)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2 + y**2", 13),
        ("-x^2", -4),
        ("2^3^2", 512),
        ("x^-1*y", 1.5),
        ("  X² − 2×Y\n", -2),
        ("1e-1*x + 1E2", 100.2),
        ("ln(e) + cos(π)", 0),
        ("min(x, y) + max(x, 7) + abs(-y)", 12),
        ("(x <= 2) + (x < 2) + 2*(y > x) + 4*(y >= 3)", 7),
    ],
)
def test_reading(text, expected):
    assert value(text) == pytest.approx(expected)
    assert value(text, np.array([2.0]), np.array([3.0])) == pytest.approx([expected])


@pytest.mark.parametrize(
    "text", ["log(-x)", "1/(x - 2)*0 + sqrt(-y)", "(-x)^0.5", "9^9^9^9"]
)
def test_undefined_values_are_nan(text):
    assert math.isnan(value(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x^2 + z", r"z is unknown.*character 7: x\^2 \+ ▸z"),
        ("x^2 + 3y", r"Write \* to multiply.*3▸y"),
        ("(x)(y)", r"Write \*"),
        ("sin(x", "bracket has no partner.*sin▸"),
        ("x +", "breaks off.*character 4"),
        ("x ^^ 2", "character 4"),
        ("foo(x)", "The functions are"),
        ("max(x)", "two arguments"),
        ("x.real", "Only arithmetic"),
        ("x, y", "Only arithmetic"),
        ("sin x", "with brackets"),
        ("x y", r"Write \*"),
        ("__import__('os')", "cannot be in a formula.*character 1"),
        ("1e999", "too large"),
        ("", "empty"),
        ("-" * 300 + "x", "nest"),
        ("(" * 199 + "x" + ")" * 190, "bracket"),
    ],
)
def test_a_bad_formula_is_pointed_at(text, message):
    with pytest.raises(mlab.InputError, match=message):
        mlab.Run("gd", function=text)


def test_a_huge_formula_is_refused_by_its_length():
    with pytest.raises(mlab.InputError, match="400 characters"):
        parse("x+" * 10**6, XY)


def test_the_deepest_formula_has_derivatives_of_a_modest_size():
    tree = parse("sin(" * 24 + "x*y" + ")^x" * 24, XY)
    second = Program([derivative(derivative(tree, "x"), "y")], XY)
    assert len(second._steps) < 5_000


@given(st.text("xy0129.+-*/^()<, esincoglab", max_size=14))
def test_any_text_is_read_or_refused(text):
    try:
        assert isinstance(value(text), float)
    except mlab.InputError as error:
        assert str(error)


FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "1.5"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(["sin", "cos", "tanh", "atan", "abs"]),
            inner,
        )
        | st.builds(
            "{}(2 + sin({}))".format,
            st.sampled_from(["log", "sqrt", "exp", "cosh", "sinh", "tan"]),
            inner,
        )
        | st.builds(
            "(2 + cos({})){}(2 + sin({}))".format, inner, st.sampled_from("/^"), inner
        )
        | st.builds(
            "{}({}, 0.3 + x*{})".format, st.sampled_from(["min", "max"]), inner, inner
        )
    ),
    max_leaves=6,
)


@given(FORMULAS)
def test_derivatives_equal_autograd(text):
    tree, at = parse(f"x*y*{text}", XY), torch.tensor([0.7, -0.4], dtype=torch.float64)

    def f(v):
        return Program([tree], XY).run(torch, list(v))[0] + 0 * v.sum()

    first = [derivative(tree, v) for v in XY]
    second = [derivative(g, v) for g in first for v in XY]
    expected = [
        *torch.func.grad(f)(at),
        *torch.func.jacrev(torch.func.grad(f))(at).ravel(),
    ]
    found = Program(first + second, XY)(0.7, -0.4)
    assert found == pytest.approx([float(e) for e in expected], rel=1e-8, abs=1e-10)
