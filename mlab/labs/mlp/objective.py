"""The losses, and their slopes at the network's output.

Two classes share one score, the log-odds of the later one. More have one each.
The slopes serve tensors and arrays alike.
"""

import numpy as np
import torch

from mlab.core.points import Points
from mlab.labs.mlp.params import Params
from mlab.ml.dense import Values, library
from mlab.ml.losses import LOGISTIC, QUADRATIC, cross_entropy


def loss_name(data: Points, p: Params) -> str:
    return "regression" if data.regression else p.loss


def chances(scores: Values) -> Values:
    """The sigmoid of one score, or the softmax of several."""
    if scores.shape[1] == 1:
        return library(scores).activations["sigmoid"].apply(scores + 0)
    if isinstance(scores, torch.Tensor):
        return scores.softmax(1)
    e = np.exp(scores - scores.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


def slope(loss: str, scores: Values, y: Values) -> Values:
    """∂loss/∂scores for each point. y holds targets, or 1 for the true class."""
    if loss == "regression":
        return 2 * (scores - y)
    p = chances(scores)
    if loss == "cross-entropy":
        return p - y
    pull = 2 * (p - y) * p  # the chain rule, through the sigmoid or softmax
    return pull - p * pull.sum(1)[:, None]


def losses(loss: str, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(n,), in float64."""
    scores = scores.astype(float)
    if loss != "cross-entropy":
        guess = scores if loss == "regression" else chances(scores)
        return QUADRATIC.value(guess - y).sum(1)
    if scores.shape[1] == 1:
        return LOGISTIC.value((2 * y - 1) * scores)[:, 0]
    return cross_entropy(scores, y.argmax(1))


def winners(scores: np.ndarray) -> np.ndarray:
    """Which of the classes scores highest. A tie goes to the earlier."""
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(1)
