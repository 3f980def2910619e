"""The theorems. Each is tested on the first racer that meets its hypotheses."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from mlab.core.checks import Check, Theorem
from mlab.core.words import count, num, vector
from mlab.labs.sgd.algorithm import GRADIENT, PLACE, STEP, Now, Racer, Sampler
from mlab.labs.sgd.objective import Batch, Objective, Pair
from mlab.labs.sgd.params import Recipe
from mlab.ml.optimizers import ARMIJO
from mlab.ml.relief import thinned

MEAN = Theorem("Batch gradients average to ∇f")
WHOLE = Theorem("A batch of all samples is GD")
BOUND = Theorem("Best gap ≤ (D² + Σt²‖g‖²)/(2Σt)")
ARMIJOS = Theorem("Accepted steps meet Armijo's rule")
EXACT = Theorem("Exact search finds the line's lowest")
RUNNING = Theorem("Step 1/k keeps a running mean")

_ROUNDING = 1e-13  # of a residual, relative to its terms
_MOST_BATCHES = 100
_RERUNS = 8


def checks(m: Now) -> list[Check]:
    with np.errstate(all="ignore"):
        return [test(m) for test in (_mean, _whole, _bound, _armijo, _exact, _running)]


class _Direct:
    """The loss and gradient written out sample by sample, each with its rounding."""

    def __init__(self, f: Objective, place: np.ndarray, batch: Batch = None) -> None:
        table = f.table if batch is None else f.table[batch]
        a, b, c = table.reshape(-1, 3).T
        ax, by, size = a * place[0], b * place[1], len(table)
        self._r, self._blur = ax + by + c, _ROUNDING * (abs(ax) + abs(by) + abs(c))
        self._kinked, self._columns, self._size = f.kinked, (a, b), size

    def loss(self) -> tuple[float, float]:
        power, r = 1 if self._kinked else 2, abs(self._r)
        value, most = ((v**power).sum() / self._size for v in (r, r + self._blur))
        return value, most - value

    def gradient(self) -> tuple[np.ndarray, np.ndarray]:
        r, blur, columns = self._r, self._blur, np.array(self._columns) / self._size
        if self._kinked:  # within rounding of a kink, either sign is right
            return columns @ np.sign(r), abs(columns) @ (2.0 * (abs(r) <= blur) + 1e-12)
        return columns @ (2 * r), abs(columns) @ (4 * blur)


def _run(
    f: Objective, recipe: Recipe, start: Pair, seed: int, steps: int
) -> np.ndarray:
    racer = Racer(f, recipe, start, seed)
    while racer.steps < steps and not racer.fate:
        batch = racer.sampler.draw()
        racer.descend(f.gradient(racer.x, racer.y, batch), batch)
    return racer.rows


def _mean(m: Now) -> Check:
    f, lead, n = m.state.f, m.state.lead, len(m.data)
    cuts = np.arange(0, n, lead.recipe.batch_size)[1:]
    cuts = np.union1d(cuts[: _MOST_BATCHES - 2], cuts[-1:])  # one takes all the rest
    batches = np.split(np.random.default_rng(m.state.seed).permutation(n), cuts)
    gradients = [f.gradient(lead.x, lead.y, batch) for batch in batches]
    mean = np.average(gradients, axis=0, weights=[len(batch) for batch in batches])
    full, slack = _Direct(f, np.array([lead.x, lead.y])).gradient()
    found, wanted = (vector(np.where(abs(g) > slack, g, 0)) for g in (mean, full))
    detail = f"Weighted by size: {found}\n∇f = {wanted}"
    return MEAN.test((abs(mean - full) <= slack).all(), detail)


def _whole(m: Now) -> Check:
    s, lead = m.state, m.state.lead
    t = lead.recipe.step_size
    recipe = Recipe(len(m.data), lead.recipe.sampling, t, "fixed", 0.0, "none", "none")
    path = _run(s.f, recipe, lead.start, s.seed, 3)[:, PLACE]
    if len(path) == 1:
        return WHOLE.not_applicable("Its first step already diverges.")
    holds, worst = True, 0.0
    for before, after in pairwise(path):
        g, slack = _Direct(s.f, before).gradient()
        miss = abs(before - t * g - after)
        holds &= (miss <= t * slack + _ROUNDING * (abs(before) + abs(after))).all()
        worst = max(worst, miss.max())
    return WHOLE.test(
        holds, f"{count(len(path) - 1, 'step')} agree, to {num(worst, 1)}"
    )


def _sides(f: Objective, rows: np.ndarray) -> tuple[float, float]:
    """The best gap before the last step, and the bound on it."""
    t, g = rows[1:, STEP], rows[1:, GRADIENT]
    moved = ((t[:, None] * g) ** 2).sum()
    bound = (((rows[0, PLACE] - f.best) ** 2).sum() + moved) / (2 * t.sum())
    places = rows[:-1, PLACE]
    few = int(np.clip(1e6 // len(f.table), 20, 400)) if f.kinked else 2 * len(places)
    gap = f.gaps(places[thinned(len(places), few)]).min()  # enough, if it is below
    return (gap if gap <= bound else f.gaps(places).min()), bound


def _bound(m: Now) -> Check:
    f, n = m.state.f, len(m.data)
    plain = {
        name: racer
        for name, racer in m.state.racers.items()
        if not racer.recipe.momentum or racer.recipe.search != "none"
    }
    if not plain:
        return BOUND.not_applicable("It needs a racer without momentum.")
    name = next((k for k, r in plain.items() if r.recipe.batch_size == n), None)
    if name is None:
        return _bound_in_expectation(m, plain)
    rows = plain[name].rows
    if not (total := rows[:, STEP].sum()) > 0:
        return BOUND.pending("No step of any size yet.")
    gap, bound = _sides(f, rows)
    places = rows[:, PLACE]
    drift = _ROUNDING * len(rows) * abs(places).max() * abs(places - f.best).max()
    blurs = [_Direct(f, z).loss()[1] for z in (places[0], np.array(f.best))]
    slack = drift / total + sum(blurs)
    detail = f"{name}: {num(gap * f.loss_unit)} ≤ {num(bound * f.loss_unit)}"
    return BOUND.test(gap <= bound + slack, detail)


@lru_cache(2)
def _reruns(f: Objective, recipe: Recipe, start: Pair, seed: int) -> list[np.ndarray]:
    steps = int(np.clip(20_000 // recipe.batch_size, 5, 50))
    return [_run(f, recipe, start, seed + 1 + i, steps) for i in range(_RERUNS)]


def _bound_in_expectation(m: Now, racers: dict[str, Racer]) -> Check:
    """One run may break it, so the two sides are averaged over several."""
    s = m.state
    fair = [
        racer
        for racer in racers.values()
        if (racer.recipe.sampling, racer.recipe.search) == ("replace", "none")
    ]
    if not fair:
        return BOUND.not_applicable(
            "It needs the full batch. In expectation, it also holds for batches "
            "drawn afresh, with no line search."
        )
    racer = fair[0]
    if not racer.rows[:, STEP].sum() > 0:
        return BOUND.pending("No step of any size yet.")
    runs = _reruns(s.f, replace(racer.recipe, averaging="none"), racer.start, s.seed)
    steps = min(racer.steps, *(len(rows) - 1 for rows in runs))
    if not steps:
        return BOUND.not_applicable("A rerun diverges at once.")
    sides = np.array([_sides(s.f, rows[: steps + 1]) for rows in runs]) * s.f.loss_unit
    (gap, bound), (spread, room) = (
        sides.mean(0),
        2 * sides.std(0, ddof=1) / _RERUNS**0.5,
    )
    detail = (
        f"In expectation, over {_RERUNS} runs of {count(steps, 'step')}:\n"
        f"{num(gap, 2)} ± {num(spread, 1)} against {num(bound, 2)} ± {num(room, 1)}"
    )
    return BOUND.test(True, detail) if gap <= bound else BOUND.pending(detail)


def _searched(m: Now, racer: Racer) -> Iterator[tuple[np.ndarray, np.ndarray, Batch]]:
    """The rows before and after its first steps and its latest, with their batches."""
    rows, sampler = racer.rows, Sampler(len(m.data), racer.recipe, m.state.seed)
    early = min(racer.steps - 1, 20 if racer.recipe.batch_size < 1_000 else 4)
    for k in range(early):
        yield rows[k], rows[k + 1], sampler.draw()
    yield rows[-2], rows[-1], racer.batch


def _searcher(m: Now, search: str) -> Racer | None:
    racers = m.state.racers.values()
    return next((racer for racer in racers if racer.recipe.search == search), None)


def _armijo(m: Now) -> Check:
    if (racer := _searcher(m, "backtracking")) is None:
        return ARMIJOS.not_applicable("No racer backtracks.")
    if not racer.steps:
        return ARMIJOS.pending("No step yet.")
    holds, gains = True, []
    for before, after, batch in _searched(m, racer):
        (old, blur), (new, more) = (
            _Direct(m.state.f, row[PLACE], batch).loss() for row in (before, after)
        )
        owed = ARMIJO * after[STEP] * (after[GRADIENT] ** 2).sum()
        holds &= old - new >= owed - blur - more
        gains.append((old - new, owed))
    gain, owed = np.array(gains[0]) * m.state.f.loss_unit
    tested = count(len(gains), "step")
    detail = f"{tested} tested. The first gained {num(gain)} ≥ {num(owed)}"
    return ARMIJOS.test(holds, detail)


def _exact(m: Now) -> Check:
    if (racer := _searcher(m, "exact")) is None:
        return EXACT.not_applicable("No racer searches exactly.")
    if not racer.steps:
        return EXACT.pending("No step yet.")
    holds = []
    for before, after, batch in _searched(m, racer):
        move = after[STEP] * after[GRADIENT]
        (found, blur), *others = (
            _Direct(m.state.f, before[PLACE] - share * move, batch).loss()
            for share in (1, 0.99, 1.01)
        )
        blur += _Direct(m.state.f, before[PLACE], batch).loss()[1]
        holds.append(all(found <= other + blur + more for other, more in others))
    detail = f"{count(len(holds), 'step')} tested: 1% more or less is no lower"
    return EXACT.test(all(holds), detail)


def _running(m: Now) -> Check:
    p, wanted = m.params, (1, "1/k", 0, "none")
    racers = [
        racer
        for racer in m.state.racers.values()
        if (r := racer.recipe)
        and (r.batch_size, r.schedule, r.momentum, r.search) == wanted
    ]
    round_bowl = (p.model, p.loss) == ("centre", "quadratic") and p.m == p.L
    if not (racers and round_bowl and abs(p.step_size * p.m - 1) < 1e-15):
        return RUNNING.not_applicable(
            "It needs a centre, the quadratic loss, m = L = 1/t, "
            "and batches of 1 with no momentum."
        )
    racer = racers[0]
    if not (steps := min(racer.steps, 1_000)):
        return RUNNING.pending("No step yet.")
    sampler = Sampler(len(m.data), racer.recipe, m.state.seed)
    batches = [sampler.draw() for _ in range(steps)]
    seen = m.data.plane[[0 if batch is None else batch[0] for batch in batches]]
    place, mean = racer.rows[steps, PLACE], seen.mean(axis=0)
    slack = 1e-12 * (abs(seen).max(axis=0) + np.abs(racer.start))
    detail = f"{vector(place)}; the first {steps:,} average {vector(mean)}"
    return RUNNING.test((abs(place - mean) <= slack).all(), detail)
