"""How the game stands."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import rel_entr
from torch.nn.functional import logsigmoid

from mlab.labs.gan.exact import Densities
from mlab.labs.gan.losses import GAMES
from mlab.labs.gan.networks import Networks

LN4 = float(np.log(4))
PUSHED = 150  # samples whose gradients are measured and drawn
_JUDGED = 500


@dataclass(frozen=True)
class Standing:
    samples: np.ndarray
    real: np.ndarray  # probabilities, by bin
    fake: np.ndarray
    value: float  # V; for a critic, its mean on real less its mean on fake
    push: float  # the mean size of the gradient that reaches G's samples
    coverage: np.ndarray | None = None  # per mode

    @property
    def jsd(self) -> float:
        middle = (self.real + self.fake) / 2 + 1e-320
        total = rel_entr(self.real, middle).sum() + rel_entr(self.fake, middle).sum()
        return max(float(total) / 2, 0.0)

    def trace(self, loss: str) -> tuple[float, ...]:
        """V and a critic's gap are different things, so each has its own column."""
        values = (
            (np.nan, self.value) if GAMES[loss].belief is None else (self.value, np.nan)
        )
        return *values, self.jsd, self.push

    @property
    def covered(self) -> int | None:
        """Modes with at least half their share of the samples."""
        return None if self.coverage is None else int((self.coverage >= 0.5).sum())


def terms(raw: torch.Tensor, loss: str) -> tuple[np.ndarray, np.ndarray]:
    """log D and log(1 − D), from logits where there are any."""
    raw = raw.double()
    if GAMES[loss].belief is None:
        return raw.numpy(), -raw.numpy()
    if loss == "least-squares":
        raw = raw.logit(eps=1e-6)
    return logsigmoid(raw).numpy(), logsigmoid(-raw).numpy()


def standing(players: Networks | Densities) -> Standing:
    loss, samples = players.p.loss, players.samples()
    if isinstance(players, Densities):
        fake, (on_real, on_fake) = (
            players.fake,
            terms(torch.from_numpy(players.a), loss),
        )
        slope = np.gradient(players.of(GAMES[loss].g_loss), players.bin)
        value = players.real @ on_real + fake @ on_fake
        return Standing(
            samples, players.real, fake, float(value), float(fake @ np.abs(slope))
        )
    target = players.target
    real = target.x[
        np.linspace(0, len(target.x) - 1, min(len(target.x), _JUDGED)).astype(int)
    ]
    value = terms(players.judge(real), loss)[0].mean()
    value += terms(players.judge(samples[:_JUDGED]), loss)[1].mean()
    push = np.linalg.norm(
        players.pushes(players.fixed_noise[:PUSHED]).astype(float), axis=1
    ).mean()
    fake = target.histogram(target.flat(samples))
    coverage = None if target.images else target.coverage(samples)
    return Standing(samples, target.density, fake, float(value), float(push), coverage)
