"""What a run says of itself: its models, their errors and their predictions."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from mlab.core.errors import InputError
from mlab.core.lab import with_predictions
from mlab.core.points import Points
from mlab.core.sheet import Columns
from mlab.core.view import View
from mlab.data.images import SIDE, pixels
from mlab.labs.robustness import exam
from mlab.labs.robustness.algorithm import Now, unit
from mlab.labs.robustness.defences import Guarded
from mlab.labs.robustness.exam import Sample
from mlab.labs.robustness.objectives import SURROGATES
from mlab.labs.robustness.params import ATTACKS, DEFENCES, METHODS, hand_set
from mlab.ml.attacks.base import Plan

ERRORS = ("natural_error", "attacked_error", "boundary_error", "robust_error")
RESULTS = (*ERRORS, "exact", "adversarial_loss", "trades_loss")


def trained(m: Now) -> list[Guarded]:
    """One for each recipe. Points are judged in float64."""
    s, p = m.state, m.params
    dtype, grain = "f4" if s.subject else "f8", tuple(p.grain * unit(m.data, p))
    frame = tuple(s.scaling.shift.tolist()), tuple(s.scaling.scale.tolist())
    weights = (flat.cpu().numpy().astype(dtype).tobytes() for flat in s.examined)
    sizes = s.nets[0].sizes
    return [
        Guarded(w, dtype, sizes, *frame, p.defence, grain, s.exam_seed) for w in weights
    ]


def own_line(m: Now) -> tuple[np.ndarray, float]:
    """w and b. At first the score is ∓1 at the means of the two classes."""
    data, line = m.data, m.params.line
    if line is not None:
        return np.array([*line[:-1], 0, 0], float)[: data.inputs], line[-1]
    first, last = (data.x[data.y == c].mean(axis=0) for c in data.present)
    scale = unit(data, m.params)
    across = (last - first) / scale
    w = 2 * across / (across @ across or 1) / scale
    return w, float(-w @ (first + last) / 2)


def models(m: Now) -> dict[str, Guarded]:
    """Those that stand side by side."""
    named = dict(zip(METHODS, m.once(trained), strict=False))
    if hand_set(m.params, m.data):
        weights, d = np.append(*own_line(m)).tobytes(), m.data.inputs
        named["own"] = replace(
            named["standard"],
            weights=weights,
            sizes=(d, 1),
            shift=(0,) * d,
            scale=(1,) * d,
        )
    return named


def shown_name(m: Now) -> str:
    return "own" if hand_set(m.params, m.data) else m.params.method


def shown(m: Now) -> Guarded:
    return m.once(models)[shown_name(m)]


def plan_of(m: Now) -> Plan:
    steps, images = m.params.attack_steps, bool(m.state.subject)
    straight = m.state.nets[0].sizes[1:] == (1,) and not m.params.table
    # Against a line with no ripples, one step goes where ten would.
    walk = 1 if straight and m.params.defence != "ensemble" else steps
    return Plan(walk, box=images, queries=3 * steps, side=SIDE * images)


def tested(m: Now) -> Sample:
    p, s = m.params, m.state
    usual = 100 if s.subject else 500 if p.classifier == "network" else len(m.data)
    reach = tuple(p.radius * unit(m.data, p))
    return sample_of(s.subject or m.data, 0, p.count or usual, reach, plan_of(m))


@lru_cache(4)
def sample_of(
    source: Points | str, first: int, count: int, reach: tuple[float, ...], plan: Plan
) -> Sample:
    """Test images from `first` on, or the same random choice of points each time."""
    if isinstance(source, str):
        x, y = pixels(source, "test")
        rows = (first + np.arange(min(count, len(x)))) % len(x)
    else:
        x, y = source.x, np.searchsorted(source.present, source.y)
        rows = np.sort(np.random.default_rng(0).permutation(len(x))[:count])
    inputs = torch.tensor(x[rows]).flatten(1)
    return Sample(
        rows, inputs, torch.tensor(y[rows, None]), inputs.new_tensor(reach), plan
    )


def errors(m: Now, model: Guarded) -> dict[str, float]:
    sample, attack = m.once(tested), m.params.attack
    natural, worst = exam.clean(model, sample), exam.robust(model, sample, attack)
    boundary = float((worst.wrong - natural.wrong).clamp(min=0).mean())
    attacked = exam.under_attack(model, sample, attack).error
    return dict(
        zip(ERRORS, (natural.error, attacked, boundary, worst.error), strict=True)
    )


def standings(m: Now) -> dict[str, dict[str, float]]:
    return {name: errors(m, model) for name, model in m.once(models).items()}


def surrogates(m: Now) -> tuple[float, float, float] | None:
    """The adversarial loss, and TRADES's two terms, of the shown model unmasked."""
    if len(m.state.classes) != 2:
        return None
    model, sample = replace(shown(m), defence="none"), m.once(tested)
    phi = SURROGATES[m.params.loss].value
    f, y = model.logits(sample.x)[:, 1], 2 * sample.y[:, 0] - 1
    worst = exam.robust(model, sample, m.params.attack).margin.numpy()
    # Where f has the label's sign, the same place is the worst for both.
    steady = np.where(y * f > 0, worst, exam.least_score(model, sample, f))
    terms = worst, (y * f).numpy(), f.abs().numpy() * steady
    adversarial, fit, gap = (float(phi(z).mean()) for z in terms)
    return adversarial, fit, gap


def attack_table(m: Now) -> np.ndarray:
    """(masks, 1 + attacks): the shown model's error with no attack, then under each."""
    sample = m.once(tested)
    return np.array(
        [
            [exam.clean(model, sample).error]
            + [exam.under_attack(model, sample, attack).error for attack in ATTACKS]
            for model in (replace(shown(m), defence=defence) for defence in DEFENCES)
        ]
    )


def trade_off(m: Now) -> np.ndarray:
    """Rows of 1/λ, natural error and robust error, from standard training on."""
    weights = [0.0, *(weight for _, weight in m.params.recipes[2:])]
    standard, _, *trades = m.once(trained)
    found = [errors(m, model) for model in (standard, *trades)]
    rows = [
        (w, e["natural_error"], e["robust_error"])
        for w, e in zip(weights, found, strict=True)
    ]
    return np.array(sorted(rows))


def results(m: Now) -> dict[str, Any]:
    p, table, losses = m.params, m.once(standings), m.once(surrogates)
    found: dict[str, Any] = table[shown_name(m)] | {
        "exact": shown(m).exact,
        "adversarial_loss": losses and losses[0],
        "trades_loss": losses and losses[1] + p.weight * losses[2],
        "tested": len(m.once(tested).x),
    }
    found |= {f"{name}_{e}": table[name][e] for name in METHODS for e in ERRORS}
    if p.table:
        found["table"] = m.once(attack_table).copy()
    if p.sweep:
        found["curve"] = m.once(trade_off).copy()
    return found


def logits(model: Guarded, x: np.ndarray) -> np.ndarray:
    inputs = model.net.flat.new_tensor(x).flatten(1)[:, : model.sizes[0]]
    return torch.cat([model.logits(part) for part in inputs.split(4_096)]).numpy()


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    said = np.array(m.state.classes)[logits(shown(m), x).argmax(axis=1)]
    return said if m.state.subject else m.data.labels(said)


def field_of(model: Guarded, classes: list[int], view: View) -> np.ndarray:
    """The score for two classes, and otherwise the class."""
    values = logits(model, view.places).reshape(view.height, view.width, -1)
    return values[..., 1] if len(classes) == 2 else np.array(classes)[values.argmax(-1)]


def field(m: Now, view: View) -> np.ndarray:
    if m.state.subject:
        raise InputError("A model of images has no field over the plane.")
    return field_of(shown(m), m.state.classes, view)


def model(m: Now) -> torch.nn.Module:
    return shown(m).module()


def fates(m: Now, model: Guarded) -> np.ndarray:
    """For each tested input: 0 if it holds, 1 if it can be broken, 2 if it is wrong."""
    sample = m.once(tested)
    natural, worst = (
        exam.clean(model, sample),
        exam.robust(model, sample, m.params.attack),
    )
    return np.where(natural.wrong >= 0.5, 2, (worst.wrong >= 0.5).numpy())


def table(m: Now) -> Columns:
    sample, words = m.once(tested), np.array(["none found", "boundary", "natural"])
    columns: Columns = [("test image", sample.rows), ("label", sample.y[:, 0].numpy())]
    if not m.state.subject:
        columns = with_predictions(m)
    for name, guarded in m.once(models).items():
        said = np.full(len(columns[0][1]), "not tested", object)
        said[sample.rows] = words[fates(m, guarded)]
        columns.append((f"error of {name}", said))
    return columns
