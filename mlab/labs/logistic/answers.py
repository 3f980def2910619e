"""What the fitted model says: results, predictions and the field."""

from typing import Any

import numpy as np
from scipy.special import softmax

from mlab.core.lab import with_predictions
from mlab.core.sheet import Columns
from mlab.core.view import View
from mlab.labs.logistic.algorithm import Now, State

RESULTS = ("w", "b", "loss", "objective", "accuracy", "has_optimum")
_STRIP = 32  # rows of a field that stay in the cache together


def results(m: Now) -> dict[str, Any]:
    s, space = m.state, m.state.risk.space
    w = space.slopes(s.now.weights)
    b = s.now.weights[:, -1] - w @ space.centre
    scores = s.risk.of_each_class(s.now.weights @ space.features)
    return {
        "w": w[0] if s.risk.binary else w,
        "b": float(b[0]) if s.risk.binary else b,
        "loss": s.now.loss,
        "objective": s.now.objective,
        "accuracy": float((leads(scores, s.risk.y) > 0).mean()),  # a tie is a mistake
        "has_optimum": s.escape is None,
    }


def leads(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far each point's own class scores above its best rival."""
    own = np.arange(len(scores))[:, None] == y
    return (scores * own).sum(axis=0) - np.where(own, -np.inf, scores).max(axis=0)


def class_scores(s: State, x: np.ndarray) -> np.ndarray:
    """(K, m)."""
    return s.risk.of_each_class(s.risk.space.scores(s.now.weights, x))


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    risk, scores = m.state.risk, class_scores(m.state, x)
    best = (scores[1] >= 0).astype(int) if risk.binary else scores.argmax(axis=0)
    return m.data.labels(np.array(risk.classes)[best])


def grid_scores(s: State, view: View) -> tuple[np.ndarray, np.ndarray]:
    """(rows, 1, width) and (rows, height, 1), whose sum is the grid's scores."""
    space, weights = s.risk.space, s.now.weights
    slopes = space.slopes(weights)
    across = slopes[:, :1] * (view.xs - space.centre[0]) + weights[:, -1:]
    up = np.zeros((len(weights), view.height))
    if len(space.centre) == 2:
        up += slopes[:, 1:] * (view.ys - space.centre[1])
    return across[:, None], up[:, :, None]


def field(m: Now, view: View) -> np.ndarray:
    (across, up), risk = grid_scores(m.state, view), m.state.risk
    if risk.binary:
        return across[0] + up[0]
    winners = np.empty((view.height, view.width), int)
    for row in range(0, view.height, _STRIP):
        strip = slice(row, row + _STRIP)
        best = across[0] + up[0, strip]
        winner = np.full(best.shape, risk.classes[0], np.uint8)
        for k in range(1, len(risk.classes)):  # in rising order, so a later win counts
            score = across[k] + up[k, strip]
            np.maximum(winner, (score > best) * np.uint8(risk.classes[k]), out=winner)
            np.maximum(best, score, out=best)
        winners[strip] = winner
    return winners


def table(m: Now) -> Columns:
    risk = m.state.risk
    scores = m.state.now.weights @ risk.space.features
    chances = softmax(risk.of_each_class(scores), axis=0)
    names = (f"probability of {m.data.classes[k]}" for k in risk.classes)
    return [
        *with_predictions(m),
        *zip(names, chances, strict=True),
        ("loss", risk.losses(scores)),
    ]
