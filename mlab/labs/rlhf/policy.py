"""The objective, its optimum, and its exact gradient. Arrays are (prompts, answers).

A policy is held as its tilt θ = ln(π / π_ref), so it starts at θ = 0,
and an answer that the reference never gives is never given.
"""

import numpy as np
from scipy.special import xlogy

from mlab.labs.rlhf.task import Task

TIE = 2.0**-30  # rewards this close count as equal
LONGEST = 10.0  # the most that one step changes a logit


def total(values: np.ndarray) -> np.ndarray:
    """Over each prompt's answers."""
    return values.sum(axis=-1, keepdims=True)


def policy_of(tilt: np.ndarray, task: Task) -> np.ndarray:
    return np.exp(task.log_reference + tilt)  # π = π_ref e^θ


def log_total(tilt: np.ndarray, task: Task) -> np.ndarray:
    """ln Σ π_ref e^θ."""
    return np.logaddexp.reduce(task.log_reference + tilt, axis=-1, keepdims=True)


def normalised(tilt: np.ndarray, task: Task) -> np.ndarray:
    return tilt - log_total(tilt, task)


def expected(policy: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Over the answers, and then evenly over the prompts. Of the tilt, it is the KL."""
    return (policy * values).sum(axis=(-2, -1)) / policy.shape[-2]


def likelihood(tilt: np.ndarray, task: Task) -> float:
    """E ln π, under the pre-training distribution q."""
    q = task.pretraining
    return float((xlogy(q, task.reference) + q * tilt).sum() / len(q))


def objective(
    tilt: np.ndarray, r: np.ndarray, task: Task, beta: float, gamma: float
) -> float:
    """E[r − β ln(π / π_ref)] + γ E_q[ln π]."""
    earned = float(expected(policy_of(tilt, task), r - beta * tilt))
    return earned + gamma * likelihood(tilt, task) if gamma else earned


def top(values: np.ndarray, task: Task) -> np.ndarray:
    """The most among the answers that the reference can give."""
    return np.where(task.reference > 0, values, -np.inf).max(axis=-1, keepdims=True)


def best_tilt(r: np.ndarray, task: Task, beta: float | np.ndarray) -> np.ndarray:
    return normalised((r - top(r, task)) / beta, task)  # π* ∝ π_ref e^(r/β)


def optimum(r: np.ndarray, task: Task, beta: float) -> np.ndarray:
    """π*, the best policy when γ = 0."""
    if beta > 0:
        return policy_of(best_tilt(r, task, beta), task)
    r = np.where(task.real, r, -np.inf)
    best = r >= r.max(axis=1, keepdims=True) - TIE
    shared = best * task.reference  # tied answers keep their proportions
    shared = np.where(total(shared) > 0, shared, best)
    return shared / total(shared)


def bound(r: np.ndarray, task: Task, beta: float) -> float:
    """β ln Σ π_ref e^(r/β): the objective of π*."""
    if beta == 0:
        return float(expected(optimum(r, task, 0), r))
    highest = top(r, task)
    return float(np.mean(highest + beta * log_total((r - highest) / beta, task)))


def _pull(tilt: np.ndarray, task: Task, gamma: float) -> np.ndarray | float:
    """γ q / π."""
    if not gamma:
        return 0.0
    return gamma * task.pretraining / np.maximum(policy_of(tilt, task), 1e-290)


def worth(
    tilt: np.ndarray, r: np.ndarray, task: Task, beta: float, gamma: float
) -> np.ndarray:
    """∂objective / ∂π, up to a constant: what a little more of an answer would earn.

    The gradient in a prompt's logits is π (worth − E worth): a sum over every answer.
    """
    return r - beta * tilt + _pull(tilt, task, gamma)


def room_to_gain(tilt: np.ndarray, worths: np.ndarray, task: Task) -> float:
    """The objective is concave in π, so no policy is better by more than this."""
    return float((top(worths, task) - total(policy_of(tilt, task) * worths)).max())


def policy_move(
    tilt: np.ndarray,
    r: np.ndarray,
    task: Task,
    beta: float,
    gamma: float,
    stride: float,
) -> np.ndarray:
    """The natural gradient: the gradient over π, so that rare answers keep pace."""
    policy, worths = policy_of(tilt, task), worth(tilt, r, task, beta, gamma)
    bend = beta + _pull(tilt, task, gamma)  # the objective's curvature, times π
    if gamma:  # it grows as π shrinks, so far from the optimum a long step overshoots
        bend = np.maximum(bend, np.abs(worths - total(policy * worths)))
    ease = 1 / (1 / stride + bend)
    baseline = total(policy * ease * worths) / total(policy * ease)  # γ = 0: E worth
    return (ease * (worths - baseline)).clip(-LONGEST, LONGEST)
