"""A trained model behind a mask, and the attacks on it. All in the data's own units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from mlab.ml.attacks.base import Plan
from mlab.ml.attacks.direct import climb, random_search
from mlab.ml.dense import Dense
from mlab.ml.optimizers import Memory
from mlab.ml.rescale import Rescale

MEMBERS = 4  # of the random ensemble
STEEPNESS = 6.0  # a ripple's greatest slope; past 1 it can turn a gradient round


@dataclass(frozen=True)
class Guarded:
    """It is a plain value, so that what is found out about it can be cached."""

    weights: bytes
    dtype: str
    sizes: tuple[int, ...]
    shift: tuple[float, ...]
    scale: tuple[float, ...]
    defence: str
    grain: tuple[float, ...]
    seed: int

    @cached_property
    def net(self) -> Dense:
        flat = torch.tensor(np.frombuffer(self.weights, self.dtype))
        return Dense(self.sizes, flat, Memory())

    @cached_property
    def _columns(self) -> Tensor:
        return self.net.flat.new_tensor([self.shift, self.scale, self.grain])

    @property
    def members(self) -> range:
        return range(MEMBERS if self.defence == "ensemble" else 1)

    @property
    def exact(self) -> bool:
        """Whether a corner of each box is sure to be its worst place."""
        return len(self.sizes) == 2 and self.defence != "ensemble"

    def masked(self, x: Tensor, member: Tensor | int) -> tuple[Tensor, Tensor | float]:
        """What the net is shown in place of x, and the slope of that."""
        grain = self._columns[2]
        if self.defence == "quantised":
            return (x / grain).round() * grain, 0.0  # a staircase is flat
        if self.defence == "ensemble":
            height, own = grain / 4, x.new_tensor(np.arange(x.shape[1]))
            angle = STEEPNESS / height * x + (own + 2 * math.pi / MEMBERS * member)
            return x + height * angle.sin(), 1 + STEEPNESS * angle.cos()
        return x, 1.0

    def _forward(self, seen: Tensor) -> tuple[list[Tensor], Tensor]:
        """With the logits, which for a signed score f are (0, f)."""
        shift, scale, _ = self._columns
        plain = (self.shift, self.scale) == ((0,), (1,))
        values = self.net.forward(seen if plain else (seen - shift) / scale)
        return values, pad(values[-1], (1, 0)) if self.sizes[-1] == 1 else values[-1]

    def logits(self, x: Tensor) -> Tensor:
        """For the ensemble, those of the model that its members are copies of."""
        return self._forward(x if self.defence == "ensemble" else self.masked(x, 0)[0])[
            1
        ]

    def margin(self, x: Tensor, y: Tensor, member: Tensor | int = 0) -> Tensor:
        """How far the true class leads. At 0 or below, the answer is a mistake."""
        return _lead(self._forward(self.masked(x, member)[0])[1], y)[0]

    def hill(
        self, x: Tensor, y: Tensor, member: Tensor | int, skip_mask: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Minus the margin, and its slope by the chain rule."""
        seen, through_mask = self.masked(x, member)
        values, logits = self._forward(seen)
        lead, rival = _lead(logits, y)
        slope = torch.zeros_like(logits).scatter_(1, rival, 1).scatter_(1, y, -1)
        slope = (
            self.net.input_slope(values, slope[:, -self.sizes[-1] :]) / self._columns[1]
        )
        return -lead, slope if skip_mask else slope * through_mask

    def attacked(
        self, attack: str, x: Tensor, y: Tensor, reach: Tensor, plan: Plan
    ) -> Tensor:
        """Where the attack ends. It starts at x, so that no slope means no move."""
        rng = np.random.default_rng(self.seed)

        def anyone() -> Tensor | int:
            many = self.defence == "ensemble"
            return x.new_tensor(rng.integers(MEMBERS, size=(len(x), 1))) if many else 0

        def adaptive(at: Tensor) -> tuple[Tensor, Tensor]:
            """Treat rounding as if it were not there, and average over the members."""
            skip = self.defence == "quantised"
            hills = [self.hill(at, y, member, skip) for member in self.members]
            gain, slope = (
                torch.stack(part).mean(0) for part in zip(*hills, strict=True)
            )
            return gain, slope

        if attack == "random":
            low, high = box(x, reach, plan)
            return random_search(
                lambda at: -self.margin(at, y, anyone()), low, high, plan, rng
            )
        hill = (
            adaptive if attack == "adaptive" else lambda at: self.hill(at, y, anyone())
        )
        return climb(hill, x, reach, plan, rng)

    def module(self) -> nn.Sequential:
        layers = self.net.to(torch.device("cpu")).module().float()
        rounding = [Rounding(self._columns[2].float().clone())] * (
            self.defence == "quantised"
        )
        widening = [nn.ConstantPad1d((1, 0), 0.0)] * (self.sizes[-1] == 1)
        rescale = Rescale(self.shift, self.scale)
        return nn.Sequential(nn.Flatten(), *rounding, rescale, *layers, *widening)


class Rounding(nn.Module):
    grain: Tensor

    def __init__(self, grain: Tensor) -> None:
        super().__init__()
        self.register_buffer("grain", grain)

    def forward(self, x: Tensor) -> Tensor:
        return (x / self.grain).round() * self.grain


def _lead(logits: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """(n,) the lead of classes y over their best rivals, and (n, 1) those rivals."""
    if logits.shape[1] == 2:
        return (logits[:, 1] - logits[:, 0]) * (2 * y[:, 0] - 1), 1 - y
    best, rival = logits.scatter(1, y, -torch.inf).max(1, keepdim=True)
    return (logits.gather(1, y) - best)[:, 0], rival


def box(x: Tensor, reach: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    """The lowest and highest corners. Pixels stay in [0, 1]."""
    low, high = x - reach, x + reach
    return (low.clamp(0, 1), high.clamp(0, 1)) if plan.box else (low, high)
