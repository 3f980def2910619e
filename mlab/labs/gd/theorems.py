"""The guarantees for plain gradient descent: their hypotheses, bounds and checks."""

import math
from dataclasses import dataclass

import numpy as np

from mlab.core.checks import Check, Theorem
from mlab.core.words import num
from mlab.labs.gd.algorithm import Now

DESCENT = Theorem("Each step gains at least (t/2)‖∇f‖²")
CONVEX = Theorem("Convex: the error falls as 1/k")
STRONG = Theorem("Strongly convex: it falls as γᵏ")
GENERAL = Theorem("Any f: the best ‖∇f‖ falls as 1/√k")
GRADIENT = Theorem("The gradient matches finite differences")

_SLACK = 1 + 1e-12
_MARKS = {True: "✓", False: "✗", None: "?"}


@dataclass(frozen=True)
class Guarantee:
    theorem: Theorem
    hypotheses: dict[str, bool | None]
    # Per step, when the hypotheses hold. Step 0 of `bound` may be infinite.
    measured: np.ndarray | None = None
    bound: np.ndarray | None = None
    rounding: float = 0.0


def guarantees(m: Now) -> list[Guarantee]:
    facts, t, racer = (
        m.params.landscape.facts,
        m.params.step_size,
        m.state.racers.get("gd"),
    )
    L, low = facts.smooth or math.nan, facts.convex or math.nan

    def has(fact: str) -> bool | None:
        return None if fact in facts.unknown else getattr(facts, fact) is not None

    def step_within(limit: float) -> bool | None:
        return None if math.isnan(limit) else 0 < t <= limit * _SLACK

    smooth, small = {"L-smooth": has("smooth")}, {"0 < t ≤ 1/L": step_within(1 / L)}
    strong = {
        "m > 0": has("convex") and low > 0,
        "0 < t ≤ 2/(m+L)": step_within(2 / (low + L)),
    }
    hypotheses = {
        DESCENT: smooth | small,
        CONVEX: smooth
        | {"convex": has("convex"), "a minimiser": has("minimiser")}
        | small,
        STRONG: smooth | strong,
        GENERAL: smooth | {"bounded below": has("least")} | small,
    }
    found = []
    for theorem, needed in hypotheses.items():
        if racer is None or not racer.log:
            found.append(Guarantee(theorem, {"GD is racing": False} | needed))
        elif all(needed.values()):
            found.append(_measured(m, theorem, needed, racer.rows))
        else:
            found.append(Guarantee(theorem, needed))
    return found


def _measured(
    m: Now, theorem: Theorem, needed: dict[str, bool | None], rows: np.ndarray
) -> Guarantee:
    facts, t = m.params.landscape.facts, m.params.step_size
    values, slopes, k = (
        rows[:, 2],
        np.hypot(rows[:, 3], rows[:, 4]),
        np.arange(len(rows)),
    )
    error = values - (facts.least or 0)
    size = np.abs(rows[:, :2]).max() ** 2 * (facts.smooth or 0)
    rounding = 1e-13 * (np.abs(values).max() + size + 1)
    away = math.dist(rows[0, :2], facts.minimiser or (0, 0)) ** 2
    if theorem is DESCENT:
        promised = values[:-1] - t / 2 * slopes[:-1] ** 2
        return Guarantee(theorem, needed, values, np.append(np.inf, promised), rounding)
    if theorem is CONVEX:
        bound = np.append(np.inf, away / (2 * t * k[1:]))
        return Guarantee(theorem, needed, error, bound, rounding)
    if theorem is STRONG:
        L, low = facts.smooth or 0, facts.convex or 0
        gamma = max(1 - 2 * t * low * L / (low + L), 0)
        return Guarantee(theorem, needed, error, gamma**k * L / 2 * away, rounding)
    bound = np.sqrt(2 * max(error[0], 0) / (t * (k + 1)))
    return Guarantee(
        theorem, needed, np.minimum.accumulate(slopes), bound, math.sqrt(rounding / t)
    )


def checks(m: Now) -> list[Check]:
    return [*map(_check, guarantees(m)), _gradient(m)]


def _check(g: Guarantee) -> Check:
    ticks = "  ".join(
        f"{_MARKS[ok]} {name}".replace(" ", "\xa0") for name, ok in g.hypotheses.items()
    )
    if g.measured is None or g.bound is None:
        return g.theorem.not_applicable(ticks)
    if len(g.measured) == 1:
        return g.theorem.pending(ticks)
    holds = (g.measured <= g.bound + g.rounding).all()
    sign = "≤" if g.measured[-1] <= g.bound[-1] or not holds else "≈"
    return g.theorem.test(
        holds, f"{ticks}\n{num(g.measured[-1])} {sign} {num(g.bound[-1])}"
    )


def _gradient(m: Now) -> Check:
    """At the start, which the user can drag anywhere."""
    f, here = m.params.landscape, np.array(m.params.origin)
    value, *exact = f.slope(*m.params.origin)
    h = 1e-6 * (1 + np.abs(here))
    with np.errstate(all="ignore"):
        ahead, behind, far_ahead, far_behind = (
            f.value(*(here + k * np.diag(h)).T)[0] for k in (1, -1, 2, -2)
        )
        central = (ahead - behind) / (2 * h)
        # How far the differences can be trusted: curvature, kinks and rounding.
        doubt = (np.abs(ahead + behind - 2 * value) + 1e-13 * (1 + abs(value))) / h
        doubt += 10 * np.abs((far_ahead - far_behind) / (4 * h) - central)
        gap, scale = np.abs(central - exact), np.abs(central).max()
    if not (doubt < 1e-2 * (1 + scale)).all() or not np.isfinite(gap).all():
        return GRADIENT.not_applicable("f is not smooth enough at the start to test it")
    return GRADIENT.test(
        (gap <= doubt + 1e-6 * scale).all(),
        f"They differ by {num(gap.max(), 2)} at the start",
    )
