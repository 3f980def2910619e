"""Attacks that seek the smallest change that fools the model. They ignore ε."""

from collections.abc import Generator
from typing import Any

import torch
from torch import Tensor

from mlab.core.lab import Phase
from mlab.ml.attacks.base import Attack, Model, Rows, Step
from mlab.ml.optimizers import Memory, adam

SEARCH_ROUNDS = 6  # values of c that are tried
_RECALL = 5  # pairs that L-BFGS remembers
_HALVINGS = 8
SALIENT = {"image": 2, "photo": 50}  # values that a step of Saliency changes

Descent = Generator[Phase, None, Tensor]  # returns the move


class Penalised(Attack):
    """Minimise ‖δ‖² − c·gain, and search for the least c that fools."""

    minimal = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.c = torch.ones_like(self.epsilon)
        self.too_small = torch.zeros_like(self.c)
        self.enough = torch.full_like(self.c, torch.inf)
        self.round_fooled = self.fools.clone()

    def step(self, model: Model, rows: Rows) -> Step:
        if self.round_begins:
            self.next_round(rows)
            yield from self.visit(model, self.x0[rows].clone(), rows, counts=False)
        x, slope = self.x[rows].clone(), self.slope[rows].clone()
        yield Phase("gradient", x=x, slope=slope)

        moved = x - (yield from self.descent(model, rows))
        yield Phase("step", x=x, slope=slope, moved=moved)

        self.arrive(model, self.valid(moved), rows)
        self.round_fooled[rows] |= self.fools[rows]
        return {"x": x, "slope": slope, "moved": moved}

    def next_round(self, rows: Rows) -> None:
        """Raise c tenfold until it fools the model; then bisect."""
        if self.done:
            c, fooled = self.c[rows], self.round_fooled[rows][:, None]
            low = self.too_small[rows] = torch.where(fooled, self.too_small[rows], c)
            high = self.enough[rows] = torch.where(fooled, c, self.enough[rows])
            self.c[rows] = torch.where(high.isinf(), 10 * c, (low + high) / 2)
        self.round_fooled[rows] = False

    def gradient(self, rows: Rows) -> Tensor:
        """Of the objective, leaving out pixels that press against 0 or 1."""
        x = self.x[rows]
        g = 2 * (x - self.x0[rows]) - self.c[rows] * self.slope[rows]
        return g * ~((x <= 0) & (g > 0) | (x >= 1) & (g < 0)) if self.plan.box else g

    def descent(self, model: Model, rows: Rows) -> Descent:
        raise NotImplementedError


class CarliniWagner(Penalised):
    """The gain is the logit margin, which stops at success. Adam descends."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.velocity, self.squares = (torch.zeros_like(self.x) for _ in range(2))

    def gain_of(self, logits: Tensor, aim: Tensor) -> Tensor:
        return self.margin(logits, aim).clamp(max=0.01)

    def descent(self, model: Model, rows: Rows) -> Descent:
        yield from ()  # it asks the model nothing
        k = self.done % self.plan.steps
        memory = Memory(k, self.velocity[rows] * bool(k), self.squares[rows] * bool(k))
        direction = adam(self.gradient(rows), memory, 0.6)
        self.velocity[rows], self.squares[rows] = memory.velocity, memory.squares
        return self.stride[rows] * (1 - k / self.plan.steps) * direction


class Lbfgs(Penalised):
    """The gain is a log-probability. Curvature is learned from gradients alone."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        shape = len(self.x), _RECALL, self.x.shape[1]
        self.moves, self.changes = self.x.new_zeros(shape), self.x.new_zeros(shape)
        self.last_x, self.last_g = self.x.clone(), self.x.clone()

    def gain_of(self, logits: Tensor, aim: Tensor) -> Tensor:
        if self.plan.targeted:
            return super().gain_of(logits, aim)
        others = logits.scatter(1, aim[:, None], -torch.inf)  # any wrong class will do
        return others.logsumexp(dim=1) - logits.logsumexp(dim=1)

    def descent(self, model: Model, rows: Rows) -> Descent:
        x, g = self.x[rows], self.gradient(rows)
        for past, new in (
            (self.moves, x - self.last_x[rows]),
            (self.changes, g - self.last_g[rows]),
        ):
            past[rows] = torch.cat([new[:, None], past[rows][:, :-1]], 1) * (
                not self.round_begins
            )
        self.last_x[rows], self.last_g[rows] = x, g
        move = self.inverse_hessian_times(g, rows) * (g != 0)

        def objective(at: Tensor, gain: Tensor) -> Tensor:
            return (at - self.x0[rows]).square().sum(dim=1) - self.c[rows][:, 0] * gain

        before = objective(self.seen(x, rows), self.gain[rows])
        for halving in range(_HALVINGS, -1, -1):
            tried = self.seen(self.valid(x - move), rows)
            with torch.no_grad():
                worse = ~(
                    objective(tried, self.gain_of(model(tried), self.aim[rows]))
                    <= before
                )
            yield from self.breath()
            if not worse.any():
                break
            move = torch.where(worse[:, None], move * (0.5 if halving else 0), move)
        return move

    def inverse_hessian_times(self, g: Tensor, rows: Rows) -> Tensor:
        """The two-loop recursion, starting from the Hessian of ‖δ‖²."""
        pairs = []
        for s, y in zip(
            self.moves[rows].unbind(1), self.changes[rows].unbind(1), strict=True
        ):
            curvature = (s * y).sum(dim=1, keepdim=True)
            rho = torch.where(curvature > 1e-10, 1 / curvature, 0)
            a = rho * (s * g).sum(dim=1, keepdim=True)
            g = g - a * y
            pairs.append((s, y, rho, a))
        g = g / 2
        for s, y, rho, a in reversed(pairs):
            g = g + s * (a - rho * (y * g).sum(dim=1, keepdim=True))
        return g


class Saliency(Attack):
    """Change few inputs: each step, the few pixels that help most go to 0 or 1."""

    minimal = True

    @property
    def satisfied(self) -> bool:
        return bool(self.fooled.all())

    def gain_of(self, logits: Tensor, aim: Tensor) -> Tensor:
        return self.margin(logits, aim)

    def step(self, model: Model, rows: Rows) -> Step:
        if self.round_begins:
            yield from self.visit(model, self.x0[rows].clone(), rows, counts=False)
        x, slope = self.x[rows].clone(), self.slope[rows].clone()
        yield Phase("gradient", x=x, slope=slope)

        if self.plan.box:  # each pixel changes at most once
            change = ((slope > 0).to(x) - x) * (x == self.x0[rows])
            count = SALIENT["photo" if self.plan.photo else "image"]
        else:
            change, count = self.stride[rows] * slope.sign(), 1
        saliency = slope * change  # the gain that each would bring
        chosen = saliency.topk(count).indices
        picked = torch.zeros_like(x).scatter(1, chosen, 1) * (saliency > 0)
        moved = x + picked * change
        yield Phase("step", x=x, slope=slope, moved=moved)

        self.arrive(model, self.valid(moved), rows)
        return {"x": x, "slope": slope, "moved": moved}
