"""RLHF in two stages: fit a reward to the preferences, then tune the policy on it."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np

from mlab.core.device import Device
from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending, LastPhase, Moment, Phase
from mlab.core.points import Points
from mlab.labs.rlhf.params import Params
from mlab.labs.rlhf.policy import (
    normalised,
    objective,
    policy_move,
    policy_of,
    room_to_gain,
    worth,
)
from mlab.labs.rlhf.ppo import (
    advantages,
    draw,
    pretraining_gradient,
    surrogate_gradient,
)
from mlab.labs.rlhf.reading import read_prompts
from mlab.labs.rlhf.reward import (
    pair_loss,
    penalised,
    reward_gradient,
    reward_move,
    runs_away,
)
from mlab.labs.rlhf.task import Task, filled, task_of

PRECISION = 1e-10
PATIENCE = 30  # steps for which rewards that have no limit are followed
FORGOTTEN = -40.0  # an edit lifts lower tilts to this, so that they can soon recover


@dataclass
class State:
    task: Task
    rng: np.random.Generator
    budget: int
    weights: np.ndarray  # of the reward model
    rewards: np.ndarray  # (prompts, answers), as are the arrays below
    tilt: np.ndarray  # ln(π / π_ref)
    drawn: np.ndarray  # PPO's last batch: how often each answer came up,
    advantages: np.ndarray
    ratios: list[np.ndarray]  # and π / π_old before and after each update
    fitting: bool = False  # the first stage is under way
    unbounded: bool = False  # and has no minimum to reach
    fits: int = 0
    tunes: int = 0
    began: int = 0  # the iteration at which this policy left the reference
    edited: int = -1  # and that at which β or γ last changed
    objective: float = 0.0
    # The loss and the widest gap at each step of the first stage.
    fitting_log: list[tuple[float, float]] = field(default_factory=list)


Now = Moment[State, Params]


def step(s: State, data: Points, p: Params) -> Iterator[Phase]:
    if s.fitting:
        yield from fit_reward(s, p)
    elif p.method == "exact":
        yield from tune_exactly(s, p)
    else:
        yield from tune_by_ppo(s, p)


def fit_reward(s: State, p: Params) -> Iterator[Phase]:
    """Lower the mean of −ln σ(r_winner − r_loser), plus λ‖w‖²."""
    move = reward_move(s.weights, s.task, p.decay, stride(1.0, 1.4, s.fits))
    s.weights = ascend(lambda w: -penalised(w, s.task, p.decay), s.weights, move)
    s.rewards = s.task.inputs @ s.weights  # r = w·φ
    s.began = s.fits = s.fits + 1
    s.fitting = not fitted(s, p)
    log_fit(s)
    score(s, p)
    yield LastPhase("fit")


def tune_exactly(s: State, p: Params) -> Iterator[Phase]:
    """Raise E[r − β ln(π / π_ref)] + γ E_q[ln π], summing over every answer."""
    terms = s.rewards, s.task, p.beta, p.gamma
    move = policy_move(s.tilt, *terms, stride(0.05, 1.3, s.tunes))
    logits = ascend(lambda t: objective(normalised(t, s.task), *terms), s.tilt, move)
    s.tilt = normalised(logits, s.task)
    s.tunes += 1
    score(s, p)
    yield LastPhase("tune")


def tune_by_ppo(s: State, p: Params) -> Iterator[Phase]:
    """One round: draw answers, score them, and learn from them several times."""
    task, old = s.task, s.tilt
    s.drawn = draw(policy_of(old, task), p.samples, s.rng)
    s.advantages, s.ratios = np.zeros_like(old), [np.ones_like(old)]
    yield Phase("draw")
    s.advantages = advantages(s.drawn, s.rewards - p.beta * old)  # r − β ln(π/π_ref)
    yield Phase("score")
    rate = p.learning_rate / (1 + p.beta + p.gamma)  # the objective curves as β + γ
    for _ in range(p.epochs):
        policy, ratio = policy_of(s.tilt, task), s.ratios[-1]
        gradient = surrogate_gradient(policy, s.drawn, ratio, s.advantages, p.clip)
        gradient += p.gamma * pretraining_gradient(policy, task.pretraining)
        s.tilt = normalised(s.tilt + rate * gradient, task)
        s.ratios.append(np.exp((s.tilt - old) * (s.drawn > 0)))  # ρ = π / π_old
        score(s, p)
        yield Phase("update")
    s.tunes += 1
    yield LastPhase("round")


def stride(first: float, growth: float, steps: int) -> float:
    """Short steps at first, to be watched, and ever longer ones, to arrive."""
    return first * growth ** min(steps, 120)


def ascend(
    height: Callable[[np.ndarray], float], x: np.ndarray, move: np.ndarray
) -> np.ndarray:
    """x + move, with the move halved until it loses no more than rounding does."""
    here = height(x)
    for _ in range(60):
        if height(x + move) >= here - 1e-13 * (1 + abs(here)):
            return x + move
        move = move / 2
    return x


def score(s: State, p: Params) -> None:
    s.objective = objective(s.tilt, s.rewards, s.task, p.beta, p.gamma)


def log_fit(s: State) -> None:
    widest = float(s.task.gaps(s.rewards).max(initial=0))
    s.fitting_log.append((pair_loss(s.rewards, s.task), widest))


def fitted(s: State, p: Params) -> bool:
    slope = np.abs(reward_gradient(s.weights, s.task, p.decay)).max()
    return bool(slope <= PRECISION) and not s.unbounded


def tolerance(s: State, p: Params) -> float:
    """Tuning ends when no policy could gain more than this."""
    return PRECISION * (1 + float(np.abs(s.rewards).max()) + p.beta + p.gamma)


def needs(data: Points, p: Params) -> Ending | None:
    if read_prompts(p.prompts):
        return None
    return Ending("needs-data", "Type a prompt, and under it one answer on each line.")


def start(data: Points, p: Params, rng: np.random.Generator, device: Device) -> State:
    task = task_of(p)
    w, zeros = np.zeros(task.inputs.shape[-1]), np.zeros(task.real.shape)
    budget = 200 if p.method == "ppo" else 1_000
    s = State(task, rng, budget, w, zeros, zeros, zeros.astype(int), zeros, [])
    if p.reward_model == "given":
        s.rewards = filled(task.prompts, p.rewards, "true_reward")
    elif len(task.pairs):
        s.unbounded = p.decay == 0 and runs_away(task)
        s.fitting = not fitted(s, p)
    log_fit(s)
    score(s, p)
    return s


def resume(old: State, data: Points, p: Params) -> State:
    """After a change of β or γ, which leaves the reward as it is."""
    s = deepcopy(old)
    s.edited = s.fits + s.tunes
    if p.method == "ppo":  # it could not learn of answers that it no longer draws
        s.tilt, s.drawn, s.ratios = 0 * s.tilt, 0 * s.drawn, []
        s.advantages, s.began = 0 * s.advantages, s.edited
    elif s.tunes:
        s.tilt = normalised(np.maximum(s.tilt, FORGOTTEN), s.task)
    score(s, p)
    return s


def ending(s: State, data: Points, p: Params) -> Ending | None:
    if p.reward_model != "given" and not len(s.task.pairs):
        return Ending(
            "needs-data",
            "There are no pairs to learn from. Rank at least two answers to a prompt.",
        )
    if s.unbounded and s.fits >= PATIENCE:
        return Ending("diverged", offers=(Offer("Add decay", Set({"decay": 0.005})),))
    if s.fitting:
        return None
    worths = worth(s.tilt, s.rewards, s.task, p.beta, p.gamma)
    arrived = room_to_gain(s.tilt, worths, s.task) <= tolerance(s, p)
    return Ending("converged") if arrived else None


def measure(s: State) -> tuple[float, ...]:
    return s.objective, *s.tilt.ravel().tolist()
