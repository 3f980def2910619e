"""The confusion matrix and the ROC curve, on the training points."""

import numpy as np
from scipy.special import expit, log_softmax

from mlab.core.charts import matrix_plot
from mlab.core.figure import Area, Curves, Layer, Note, Plot, Rings, class_colour
from mlab.core.words import num, percent
from mlab.labs.logistic.algorithm import Now
from mlab.labs.logistic.shown import shown

_MOST_CORNERS = 300  # of a drawn curve
_RATES = (-0.03, 1.03)
_RATE_TICKS = {0.0: "0", 0.5: "½", 1.0: "1"}


def confusion(m: Now) -> np.ndarray:
    """(K, K + 1): true classes in rows, calls in columns, and then the ties."""
    seen, y = m.once(shown), m.state.risk.y
    scores, classes = seen.scores.copy(), len(seen.scores)
    scores[0] += seen.cut
    best = scores == scores.max(axis=0)
    calls = np.where(best.sum(axis=0) > 1, classes, np.arange(classes) @ best)
    counts = np.bincount(y * (classes + 1) + calls, minlength=classes * (classes + 1))
    return counts.reshape(classes, -1)


def confusion_plot(m: Now) -> Plot:
    counts = confusion(m)
    names = [str(m.data.classes[index]) for index in m.state.risk.classes]
    names = [name if len(name) <= 10 else f"{name[:9]}…" for name in names]
    counts = counts if counts[:, -1].any() else counts[:, :-1]
    # The root keeps a few mistakes visible, and the cap keeps the text readable.
    depth = 0.45 * np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    return matrix_plot(
        "Confusion",
        "truth in rows, calls in columns",
        np.where(np.eye(*counts.shape), -depth, depth),
        [[f"{n}" if n or len(names) < 6 else "" for n in row] for row in counts],
        names,
        [*names, "tie"][: counts.shape[1]],
    )


def roc(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct scores, falling; and from (0, 0) the rates as each is let in."""
    order = np.argsort(-scores)
    ranked = scores[order]
    last = np.flatnonzero(np.append(ranked[:-1] > ranked[1:], True))
    hits = np.cumsum(positive[order])[last]
    counts = np.vstack([(0, 0), np.column_stack([last + 1 - hits, hits])])
    return ranked[last], counts / counts[-1]


def area_under(rates: np.ndarray) -> float:
    return float(np.diff(rates[:, 0]) @ (rates[1:, 1] + rates[:-1, 1]) / 2)


def _drawn(rates: np.ndarray) -> np.ndarray:
    """Its corners, or an even spread of them."""
    (ax, ay), (bx, by) = np.diff(rates[:-1], axis=0).T, np.diff(rates[1:], axis=0).T
    corners = rates[np.flatnonzero(np.r_[True, ax * by != ay * bx, True])]
    return np.vstack([corners[: -1 : 1 + len(corners) // _MOST_CORNERS], rates[-1]])


def roc_plot(m: Now) -> Plot:
    seen, risk = m.once(shown), m.state.risk
    layers: list[Layer] = [
        Curves((np.array([(0, 0), (1, 1)]),), colour="faint", dashed=True)
    ]
    frame = (_RATES, _RATES, _RATE_TICKS, _RATE_TICKS)
    if not risk.binary:
        for k, chances in enumerate(log_softmax(seen.scores, axis=0)):
            rates, colour = roc(chances, risk.y == k)[1], class_colour(risk.classes[k])
            label = f"{area_under(rates):.3f}"
            layers.append(Curves((_drawn(rates),), colour=colour, width=2, label=label))
        return Plot(
            "ROC", "each class against the rest, with areas", tuple(layers), *frame
        )

    levels, rates = roc(seen.scores[1], risk.y == 1)
    now, path = rates[np.count_nonzero(levels > seen.cut)], _drawn(rates)
    layers += [
        Area(np.vstack([path, (1, 0)]), 0.08, colour="dual", opacity=0),
        Curves((path,), width=2.2),
        Rings(now[None], 11, 1, colour="dual"),
        Note((0.66, 0.24), f"{percent(now[1])} found", "dual", 0, backed=False),
        Note(
            (0.66, 0.24), f"{percent(now[0])} false alarms", "dual", -17, backed=False
        ),
        Note((0.66, 0.24), f"area {num(area_under(rates))}", "ink", -34, backed=False),
    ]

    def pick(x: float, y: float) -> dict[str, float]:
        """The threshold that gives the nearest point of the curve."""
        edges = np.r_[levels[0] + 2, levels, levels[-1] - 2]
        nearest = np.hypot(*(rates - (x, y)).T).argmin()
        chance = expit(edges[nearest : nearest + 2].mean())
        return {"threshold": float(np.clip(chance, 1e-6, 1 - 1e-6))}

    return Plot(
        "ROC", "share found by share of false alarms", tuple(layers), *frame, pick=pick
    )
