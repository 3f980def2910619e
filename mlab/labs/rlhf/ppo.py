"""Proximal policy optimisation, where an episode is one whole answer.

Draws of the same answer are alike, so a batch is a count for each answer.
"""

import numpy as np

from mlab.labs.rlhf.policy import total


def draw(policy: np.ndarray, samples: int, rng: np.random.Generator) -> np.ndarray:
    return rng.multinomial(samples, policy / total(policy))


def advantages(drawn: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each draw's score, less the mean of the other draws. That adds no bias."""
    others = (total(drawn * scores) - scores) / (total(drawn) - 1)
    return np.where(drawn > 0, scores - others, 0)


def surrogate(ratio: np.ndarray, advantage: np.ndarray, clip: float) -> np.ndarray:
    """min(ρ A, clip(ρ, 1 − ε, 1 + ε) A), with ρ = π / π_old."""
    return np.minimum(ratio * advantage, ratio.clip(1 - clip, 1 + clip) * advantage)


def clipped(ratio: np.ndarray, advantage: np.ndarray, clip: float) -> np.ndarray:
    """Where the surrogate is flat: the ratio has gone far enough its own way."""
    return np.sign(advantage) * (ratio - 1) > clip


def surrogate_gradient(
    policy: np.ndarray,
    drawn: np.ndarray,
    ratio: np.ndarray,
    advantage: np.ndarray,
    clip: float,
) -> np.ndarray:
    """Of the mean surrogate over a prompt's draws, in its logits."""
    push = drawn / total(drawn) * ratio * advantage * ~clipped(ratio, advantage, clip)
    return push - policy * total(push)  # ∂ρ(y) / ∂θ(k) = ρ(y) ([y = k] − π(k))


def pretraining_gradient(policy: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Of E_q[ln π]."""
    return q - policy * total(q)
