"""What every attack shares: asking the model, and keeping the best attempt."""

import copy
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from mlab.core.lab import Breather, LastPhase, Phase
from mlab.ml.image_net import repeatable

Model = Callable[[Tensor], Tensor]  # (n, d) → logits
Rows = Tensor | slice
Step = Generator[Phase, None, dict[str, Tensor]]  # returns what the last phase shows


@dataclass(frozen=True)
class Plan:
    steps: int  # in each round
    rounds: int = 1
    norm: str = "linf"  # or l2
    box: bool = True  # inputs must stay in [0, 1]
    targeted: bool = False
    random_start: bool = False
    queries: int = 0  # a step; for the attack that has no gradient
    side: int = 0  # of the image, if the inputs are images
    photo: bool = False  # they have three 8-bit channels, and the model is slow


def length(delta: Tensor, norm: str) -> Tensor:
    return delta.abs().amax(dim=1) if norm == "linf" else delta.norm(dim=1)


def in_levels(delta: Tensor, norm: str | None) -> Tensor:
    """The change in whole 255ths. Rounding may not make it longer in `norm`."""
    wanted = 255 * delta
    if norm is None:
        return wanted.round()
    room = length(wanted, norm)[:, None] + 1e-4  # float32 leaves 2 as 1.99999
    if norm == "linf":
        return wanted.round().clamp(-room.floor(), room.floor())
    share = torch.zeros_like(room)  # bisect for the most of it that fits
    for halvings in range(12):
        tried = (share + 0.5**halvings).clamp(max=1)
        fits = length((tried * wanted).round(), norm)[:, None] <= room
        share = torch.where(fits, tried, share)
    return (share * wanted).round()


class Attack:
    """One attempt for each row of x0. `aim` is the true label, or the target."""

    minimal = False  # it seeks the least change, and not the most loss within ε

    def __init__(
        self,
        x0: Tensor,
        aim: Tensor,
        epsilon: Tensor,
        stride: Tensor,
        plan: Plan,
        rng: np.random.Generator,
    ) -> None:
        self.x0, self.aim, self.plan, self.rng = x0, aim, plan, rng
        self.epsilon, self.stride = epsilon, stride  # each (n, 1)
        self.x, self.best = x0.clone(), x0.clone()
        self.slope = torch.zeros_like(x0)  # of the gain, at x
        self.gain = x0.new_zeros(len(x0))  # what the attacker wants to raise
        self.best_merit = torch.full_like(self.gain, -torch.inf)
        self.fools = torch.zeros_like(aim, dtype=torch.bool)  # at x
        self.fooled = self.fools.clone()  # at `best`
        self.done = 0  # steps, over all rounds
        self.trail = [x0[0].cpu().numpy().copy()]  # where `walk` has taken row 0

    def step(self, model: Model, rows: Rows) -> Step:
        """Move these rows once. The caller then adds 1 to `done`."""
        raise NotImplementedError

    def walk(self, model: Model) -> Iterator[Phase]:
        """One whole step of every row."""
        facts = {} if self.satisfied else (yield from self.step(model, slice(None)))
        self.done += 1
        if self.plan.side:  # nobody draws an image's path, and it would be large
            self.trail.clear()
        self.trail.append(self.seen(self.x, slice(None))[0].cpu().numpy().copy())
        yield LastPhase("project", **facts)

    @property
    def satisfied(self) -> bool:
        """Whether further steps would only do harm."""
        return False

    @property
    def round_begins(self) -> bool:
        return self.done % self.plan.steps == 0

    def gain_of(self, logits: Tensor, aim: Tensor) -> Tensor:
        """The true label's loss, or minus the target's."""
        loss = cross_entropy(logits, aim, reduction="none")
        return -loss if self.plan.targeted else loss

    def margin(self, logits: Tensor, aim: Tensor) -> Tensor:
        """In logits, how far past success the attack is."""
        own = logits.gather(1, aim[:, None])[:, 0]
        rival = logits.scatter(1, aim[:, None], -torch.inf).amax(dim=1)
        return own - rival if self.plan.targeted else rival - own

    def ask(self, model: Model, x: Tensor, rows: Rows) -> tuple[Tensor, Tensor, Tensor]:
        """At x: the logits, the gain and its gradient."""
        with torch.enable_grad(), repeatable():
            x = x.detach().requires_grad_()
            logits = model(x)
            gain = self.gain_of(logits, self.aim[rows])
            (slope,) = torch.autograd.grad(gain.sum(), x)
        return logits.detach(), gain.detach(), slope

    def seen(self, x: Tensor, rows: Rows) -> Tensor:
        """What the model is shown of x: a photo's bytes, as a screen or file has them.
        x itself is not rounded, so that steps of less than a level add up."""
        if not self.plan.photo:
            return x
        x0 = self.x0[rows]
        change = in_levels(x - x0, None if self.minimal else self.plan.norm)
        return ((255 * x0).round() + change) / 255

    def breath(self, **facts: Any) -> Iterator[Phase]:
        """Between two passes of a slow model, so that Pause is prompt."""
        if self.plan.photo:
            yield Breather("ask", **facts)

    def visit(
        self, model: Model, x: Tensor, rows: Rows, counts: bool = True
    ) -> Iterator[Phase]:
        """Arrive at x. If that is only a round's start, more passes are to come."""
        self.arrive(model, x, rows, counts)
        if not counts:
            yield from self.breath()

    def arrive(self, model: Model, x: Tensor, rows: Rows, counts: bool = True) -> None:
        """Stand at x. If it `counts`, keep it where it is the best so far:
        a later step can be weaker than an earlier one."""
        seen = self.seen(x, rows)
        logits, gain, self.slope[rows] = self.ask(model, seen, rows)
        fools = (logits.argmax(dim=1) == self.aim[rows]) == self.plan.targeted
        self.x[rows], self.gain[rows], self.fools[rows] = x, gain, fools
        if counts:
            merit, fooled = gain, self.fooled[rows]
            if self.minimal:
                merit = torch.where(fools, -length(seen - self.x0[rows], "l2"), gain)
            better = (fools & ~fooled) | (fools == fooled) & (
                merit > self.best_merit[rows]
            )
            self.best[rows] = torch.where(better[:, None], seen, self.best[rows])
            self.best_merit[rows] = torch.where(better, merit, self.best_merit[rows])
            self.fooled[rows] = fooled | fools

    def valid(self, x: Tensor) -> Tensor:
        return x.clamp(0, 1) if self.plan.box else x

    def drawn(self, numbers: np.ndarray) -> Tensor:
        """Random numbers come from the run's own generator, on any device."""
        return torch.from_numpy(numbers).to(self.x0)

    def move_to(self, device: torch.device) -> None:
        def moved(value: Any) -> Any:
            return value.to(device) if isinstance(value, Tensor) else value

        vars(self).update({name: moved(value) for name, value in vars(self).items()})

    def __deepcopy__(self, memo: dict[int, Any]) -> "Attack":
        """Several times quicker than torch's own deep copies."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, Tensor) and value is not self.x0:
                setattr(twin, name, value.clone())
        twin.rng, twin.trail = copy.deepcopy(self.rng), self.trail.copy()
        return twin
