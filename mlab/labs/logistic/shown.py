"""The model as it is on screen: the fit, times the scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, softmax

from mlab.labs.logistic.algorithm import Now
from mlab.labs.logistic.answers import class_scores
from mlab.labs.logistic.params import has_threshold


@dataclass
class Shown:
    scores: np.ndarray  # (K, n)
    losses: np.ndarray  # (n,)
    probe: np.ndarray  # (d,)
    probe_scores: np.ndarray  # (K,)
    cut: float  # of two classes, the score above which a point is called positive

    @property
    def probe_chances(self) -> np.ndarray:
        return softmax(self.probe_scores)


def shown(m: Now) -> Shown:
    s, p, risk = m.state, m.params, m.state.risk
    scores = p.scale * s.now.weights @ risk.space.features
    probe = np.array(p.probe[: m.data.inputs]) if p.probe else _empty_spot(m.data.x)
    return Shown(
        risk.of_each_class(scores),
        risk.losses(scores),
        probe,
        p.scale * class_scores(s, probe[None])[:, 0],
        float(logit(p.threshold)) if has_threshold(p, m.data) else 0.0,
    )


def _empty_spot(x: np.ndarray) -> np.ndarray:
    """Low in the middle, where it seldom hides a point."""
    low, high = np.array([(column.min(), column.max()) for column in x.T]).T
    return low + (high - low) * (0.5, 0.1)[: x.shape[1]]


def some_rows(losses: np.ndarray, most: int) -> np.ndarray:
    """The rows to draw: all, or the costliest and a spread of the others."""
    if (n := len(losses)) <= most:
        return np.arange(n)
    worst = np.argpartition(losses, -10)[-10:]
    return np.union1d(np.arange(most - 10) * 104_729 % n, worst)
