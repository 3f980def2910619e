"""The two terms of every objective, with their slopes at a model's outputs.

`fit` compares outputs with labels. `gap` compares the outputs at x with those at a
moved x′. `harm` and `drift` are what an inner attack climbs to make each of them large.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from mlab.ml.losses import HINGE, LOGISTIC_BASE_2, Loss

SURROGATES = {"logistic": LOGISTIC_BASE_2, "hinge": HINGE}


@dataclass(frozen=True)
class Signed:
    """Two classes: one score f, and y = ±1. All have shape (n, 1)."""

    surrogate: Loss

    def _phi(self, z: Tensor) -> tuple[Tensor, Tensor]:
        at = z[:, 0].cpu().numpy()
        value, slope = self.surrogate.value(at), self.surrogate.slope(at)
        return z.new_tensor(value), z.new_tensor(slope)[:, None]

    def fit(self, f: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        value, slope = self._phi(y * f)  # Φ(y f(x))
        return value, slope * y

    def gap(self, f: Tensor, moved: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        value, slope = self._phi(f * moved)  # Φ(f(x) f(x′))
        return value, slope * moved, slope * f

    def harm(self, moved: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """Φ never rises, so it is largest where y f is least, even where it is flat."""
        return -(y * moved)[:, 0], -y

    def drift(self, moved: Tensor, f: Tensor) -> tuple[Tensor, Tensor]:
        return self.harm(moved, f.sign())


class Softmax:
    """More classes: logits, and one-hot y. All have shape (n, classes)."""

    def fit(self, logits: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        log_p = logits.log_softmax(1)
        return -(y * log_p).sum(1), log_p.exp() - y  # the cross-entropy

    def gap(self, logits: Tensor, moved: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        log_p, log_q = logits.log_softmax(1), moved.log_softmax(1)
        p, ratio = log_p.exp(), log_p - log_q
        kl = (p * ratio).sum(1)  # KL(p(x) ‖ p(x′))
        return kl, p * (ratio - kl[:, None]), log_q.exp() - p

    def harm(self, moved: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return self.fit(moved, y)

    def drift(self, moved: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        """Up to a constant, KL is the cross-entropy with p(x) for a label."""
        return self.fit(moved, torch.softmax(logits, 1))


Objective = Signed | Softmax
