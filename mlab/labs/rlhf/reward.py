"""The reward model r = w·φ(answer), fitted to pairs of a winner and a loser.

It gives the winner the chance σ(r_winner − r_loser), as in Bradley and Terry's model.
"""

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from mlab.labs.rlhf.task import Task
from mlab.ml.losses import LOGISTIC


def pair_loss(rewards: np.ndarray, task: Task) -> float:
    """The mean of −ln σ(gap) over a prompt's pairs, then over the prompts."""
    return float(task.shares @ LOGISTIC.value(task.gaps(rewards)))


def penalised(w: np.ndarray, task: Task, decay: float) -> float:
    return pair_loss(task.inputs @ w, task) + decay * float(w @ w)


def reward_gradient(w: np.ndarray, task: Task, decay: float) -> np.ndarray:
    z = task.gaps(task.inputs)  # (n, d)  φ(winner) − φ(loser)
    return (task.shares * LOGISTIC.slope(z @ w)) @ z + 2 * decay * w


def reward_move(w: np.ndarray, task: Task, decay: float, stride: float) -> np.ndarray:
    """A gradient step while `stride` is small, and Newton's once it is large."""
    z = task.gaps(task.inputs)
    chance = expit(z @ w)
    curvature = z.T * (task.shares * chance * (1 - chance)) @ z
    damping = (2 * decay + 1 / stride) * np.eye(len(w))
    return -np.linalg.solve(curvature + damping, reward_gradient(w, task, decay))


def runs_away(task: Task) -> bool:
    """Whether some direction widens a gap and narrows none, so no w is the best.

    There is none just if the pairs cancel under weights that are all 1 or more.
    """
    z = task.gaps(task.inputs)
    return bool(nnls(z.T, -z.sum(axis=0), maxiter=10_000)[1] > 1e-7)
