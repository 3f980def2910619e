"""The order of the errors, their sum, the TRADES bound, and boxes that meet."""

import numpy as np

from mlab.core.checks import Check, Theorem
from mlab.core.words import count, num, percent
from mlab.labs.robustness import exam
from mlab.labs.robustness.algorithm import Now
from mlab.labs.robustness.answers import shown, tested
from mlab.labs.robustness.defences import Guarded
from mlab.ml.dense import LEAK

ORDER = Theorem("Natural ≤ attacked ≤ robust error")
SUM = Theorem("Robust = natural + boundary error")
BOUND = Theorem("Robust error ≤ TRADES loss")
CLASH = Theorem("Where unlike boxes meet, one point fails")


def checks(m: Now) -> list[Check]:
    return [_order(m), _sum(m), _bound(m), _clash(m)]


def _layers(model: Guarded) -> list[tuple[np.ndarray, np.ndarray]]:
    """In float64, and with a signed score as the logits (0, f)."""
    layers = [(W.double().numpy(), b.double().numpy()) for W, b in model.net.layers]
    if model.sizes[-1] == 1:
        layers[-1] = layers[-1][0] * (0, 1), layers[-1][1] * (0, 1)
    return layers


def _leads(
    model: Guarded, seen: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The true class's lead over each other one, and how far rounding may move it."""
    h = (seen.astype(float) - model.shift) / model.scale
    size = np.abs(h)
    for number, (W, b) in enumerate(_layers(model)):
        h = (np.maximum(h, LEAK * h) if number else h) @ W + b
        size = size @ np.abs(W) + np.abs(b)
    leads = np.take_along_axis(h, y, axis=1) - h
    np.put_along_axis(leads, y, np.inf, axis=1)
    return leads, 16 * np.finfo(model.dtype).eps * size.max(axis=1)


def _share(least: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """The lowest and highest error that these margins allow."""
    return np.array([(least <= -doubt).mean(), (least <= doubt).mean()])


def _within(value: float, limits: np.ndarray) -> bool:
    return bool(limits[0] - 1e-12 <= value <= limits[1] + 1e-12)


def _order(m: Now) -> Check:
    """The attack's places are judged again, apart from its own records."""
    model, sample, r = shown(m), m.once(tested), m.results
    places = exam.under_attack(model, sample, m.params.attack).places
    x, y = sample.x.double().numpy(), sample.y.numpy()
    slack = 4 * np.finfo(model.dtype).eps * (np.abs(x) + sample.reach.numpy())
    inside = (np.abs(places.numpy() - x) <= sample.reach.numpy() + slack).all()
    again = [
        _leads(model, model.masked(places, k)[0].numpy(), y) for k in model.members
    ]
    limits = np.mean(
        [_share(leads.min(axis=1), doubt) for leads, doubt in again], axis=0
    )
    natural, attacked, robust = (
        r[f"{n}_error"] for n in ("natural", "attacked", "robust")
    )
    ordered = natural <= attacked and limits[0] <= robust + 1e-12
    last = percent(robust) if model.exact else f"{percent(robust)} or more"
    return ORDER.test(
        inside and _within(attacked, limits) and ordered,
        f"{percent(natural)} ≤ {percent(attacked)} ≤ {last}",
    )


def _sum(m: Now) -> Check:
    """Robust error comes from asking at corners, and its parts here from Hölder."""
    model, sample, r = shown(m), m.once(tested), m.results
    if not model.exact:
        return SUM.not_applicable("Needs a fixed linear model: these are lower bounds")
    x, low, high = (
        model.masked(t, 0)[0].double().numpy() for t in (sample.x, *sample.corners)
    )
    ((W, _),), y = _layers(model), sample.y.numpy()
    leads, doubt = _leads(model, x, y)
    doubt = doubt + _leads(model, low, y)[1] + _leads(model, high, y)[1]
    lost = np.empty_like(leads)
    for rival, column in enumerate(W.T):  # ε‖w‖₁, where no wall is in the way
        w = (W.T[y[:, 0]] - column) / model.scale
        lost[:, rival] = np.maximum(w * (x - low), w * (x - high)).sum(axis=1)
    lead, least = leads.min(axis=1), (leads - lost).min(axis=1)
    near = [((lead > d) & (least <= -d)).mean() for d in (doubt, -doubt)]
    return SUM.test(
        _within(r["robust_error"], _share(lead, doubt) + near)
        and _within(r["boundary_error"], np.array(near)),
        f"{percent(r['robust_error'])} = {percent(r['natural_error'])} + "
        f"{percent(r['boundary_error'])}",
    )


def _bound(m: Now) -> Check:
    p, loss, robust = m.params, m.results["trades_loss"], m.results["robust_error"]
    if loss is None:
        return BOUND.not_applicable("Needs two classes: with more, TRADES uses KL")
    if p.defence != "none":
        return BOUND.not_applicable("The loss is of the model without its mask")
    numbers = f"error {num(robust)}, loss {num(loss)}"
    if p.weight < 1:
        return BOUND.not_applicable(f"Needs λ ≤ 1: {numbers}")
    if not shown(m).exact:
        return BOUND.not_applicable(f"Needs an exact inner maximum: {numbers}")
    return BOUND.test(robust <= loss + 1e-12, f"{num(robust)} ≤ {num(loss)}")


def _clash(m: Now) -> Check:
    sample = m.once(tested)
    if m.state.subject:
        return CLASH.not_applicable("Tested on points only")
    if not len(pairs := sample.clashes):
        return CLASH.not_applicable("No boxes of different classes meet")
    wrong = exam.robust(shown(m), sample, m.params.attack).wrong.numpy()
    failing = int((wrong[pairs].sum(axis=1) >= 1).sum())
    floor = percent(len(pairs) / len(wrong))
    return CLASH.test(
        failing == len(pairs),
        f"{failing:,} of {count(len(pairs), 'pair')}: no model gets below {floor}",
    )
