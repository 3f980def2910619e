"""The plot beside the canvas: from score to probability, or to loss."""

import numpy as np
from scipy.special import expit, logsumexp, softmax

from mlab.core.charts import padded
from mlab.core.figure import (
    Curves,
    Dots,
    Layer,
    Level,
    Note,
    Plot,
    Rings,
    Segments,
    class_colour,
)
from mlab.core.words import percent
from mlab.labs.logistic import judging
from mlab.labs.logistic.algorithm import Now, measure
from mlab.labs.logistic.answers import class_scores
from mlab.labs.logistic.shown import shown, some_rows
from mlab.ml.losses import LOGISTIC

_MOST_DOTS = 400
_CHANCES = (-0.06, 1.06)
_CHANCE_TICKS = {0.0: "0", 0.5: "½", 1.0: "1"}


def beside(m: Now) -> Plot | None:
    match m.params.beside:
        case "curve" if m.data.inputs == 1:
            return _log_odds(m)
        case "curve":
            return _sigmoid(m) if m.state.risk.binary else _softmax(m)
        case "loss":
            return _losses(m)
        case "confusion":
            return judging.confusion_plot(m)
        case "roc":
            return judging.roc_plot(m)
    return None


def chance_curves(m: Now, xs: np.ndarray, heights: np.ndarray) -> list[Layer]:
    return [
        Curves((np.column_stack([xs, row]),), colour=class_colour(index), width=2.2)
        for index, row in zip(m.state.risk.classes, heights, strict=True)
    ]


def _probe_marks(x: float, heights: np.ndarray) -> list[Layer]:
    places = np.column_stack([np.full(len(heights), x), heights])
    return [Level(x, 0, dashed=True, colour="muted"), Rings(places, 7, 1)]


def _thinned(m: Now, rows: np.ndarray) -> list[str]:
    return [f"{len(rows)} drawn"] * (len(rows) < len(m.data))


def _sigmoid(m: Now) -> Plot:
    """The plane seen along the boundary. The score is ‖w‖ times the distance."""
    seen, size, scale = m.once(shown), measure(m.state)[1], m.params.scale
    if size < 1e-200:
        return Plot.blank("Sigmoid", "w = 0, so there is no normal")
    distances = seen.scores[1] / (scale * size)
    probe = seen.probe_scores[1] / (scale * size)
    xlim = padded(np.append(distances, probe))
    steep = np.linspace(-8, 8, 81) / (scale * size)
    xs = np.union1d(np.linspace(*xlim, 120), steep.clip(*xlim))
    rows = some_rows(seen.losses, _MOST_DOTS)
    labels = np.column_stack([distances[rows], m.state.risk.y[rows]])
    layers: list[Layer] = [Level(0, 0, colour="faint")]
    if scale != 1:
        fitted = np.column_stack([xs, expit(size * xs)])
        layers.append(Curves((fitted,), colour="faint", width=1.6, label="fit"))
    layers += [
        Curves((np.column_stack([xs, expit(scale * size * xs)]),), width=2.2),
        Dots(labels, m.data.y[rows], 0.8, 0.8),
        *_probe_marks(probe, seen.probe_chances[1:]),
    ]
    by = "by distance" if _thinned(m, rows) else "by distance from the line"
    subtitle = ", ".join([by, *_thinned(m, rows)])
    return Plot("Sigmoid", subtitle, tuple(layers), xlim, _CHANCES, None, _CHANCE_TICKS)


def _through_probe(m: Now) -> tuple[np.ndarray, np.ndarray]:
    """Places from left to right through the probe, and each class's score there."""
    probe = m.once(shown).probe
    xs = np.linspace(*padded(np.append(m.data.x[:, 0], probe[0])), 300)
    places = np.column_stack([xs, np.tile(probe[1:], (len(xs), 1))])
    return xs, m.params.scale * class_scores(m.state, places)


def _softmax(m: Now) -> Plot:
    seen, (xs, scores) = m.once(shown), _through_probe(m)
    layers = (
        *chance_curves(m, xs, softmax(scores, axis=0)),
        *_probe_marks(seen.probe[0], seen.probe_chances),
    )
    subtitle, xlim = "along the probe's line", (xs[0], xs[-1])
    return Plot("Softmax", subtitle, layers, xlim, _CHANCES, None, _CHANCE_TICKS)


def _log_odds(m: Now) -> Plot:
    """With one input the canvas shows the probability, so this shows the score."""
    seen, (xs, scores) = m.once(shown), _through_probe(m)
    if m.state.risk.binary:
        title, subtitle = "Log-odds", "ln(p / (1 − p)) = wx + b"
        lines: list[Layer] = [Curves((np.column_stack([xs, scores[1]]),), width=2.2)]
        at_probe = seen.probe_scores[1:]
    else:
        title, subtitle = "Scores", "the highest wins"
        lines, at_probe = chance_curves(m, xs, scores), seen.probe_scores
    layers = (Level(0, colour="faint"), *lines, *_probe_marks(seen.probe[0], at_probe))
    return Plot(title, subtitle, layers, (xs[0], xs[-1]), padded(scores))


def _losses(m: Now) -> Plot:
    """Every point on its loss curve. Labels of ±1 fold the two curves into one."""
    seen, risk = m.once(shown), m.state.risk
    rows = some_rows(seen.losses, _MOST_DOTS)
    scores, losses = seen.scores[:, rows], seen.losses[rows]
    own = np.arange(len(scores))[:, None] == risk.y[rows]
    across = (scores * own).sum(0) - logsumexp(np.where(own, -np.inf, scores), axis=0)
    curves = {"ink": 1}
    by = "by margin y·a" if risk.binary else "by log-odds of the truth"
    if risk.binary and m.params.coding == "bits":
        across, by = scores[1], "by score a"
        curves = dict(zip(map(class_colour, risk.classes), (-1, 1), strict=True))
    xlim, top = padded(np.append(across, (-2, 2))), 1.18 * max(losses.max(), 2)
    xs = np.union1d(np.linspace(*xlim, 60), np.linspace(-5, 5, 41).clip(*xlim))
    places = np.column_stack([across, losses])
    layers: list[Layer] = [
        Curves((np.column_stack([xs, LOGISTIC.value(sign * xs)]),), colour=c, width=1.5)
        for c, sign in curves.items()
    ]
    stems = np.stack([places * (1, 0), places], axis=1)[losses > 0.02 * top]
    layers += [
        Segments(stems, colour="bad", opacity=0.5, width=1.4),
        Dots(places, m.data.y[rows], size=0.9),
    ]
    if losses.max() > 0.1 * (total := seen.losses.sum()):
        x, y = places[losses.argmax()]
        x = np.clip(x, *np.interp((0.2, 0.8), (0, 1), xlim))
        layers.append(Note((x, y), f"{percent(y / total)} of all loss", "bad"))
    subtitle = ", ".join([by, *_thinned(m, rows)])
    return Plot("Each point's loss", subtitle, tuple(layers), xlim, (-0.03 * top, top))
