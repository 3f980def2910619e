"""The prompts and preferences as arrays: a row a prompt, and a column an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mlab.core.frozen import Frozen
from mlab.labs.rlhf.examples import example
from mlab.labs.rlhf.params import Params, Rows
from mlab.labs.rlhf.reading import Pair, Prompt, read_pairs, read_prompts, read_rankings

COUNTS: dict[str, Callable[[str], int]] = {
    "length": len,
    "exclamations": lambda text: sum(c in "!！" for c in text),
    "digits": lambda text: sum(c.isdigit() for c in text),
}


@dataclass(frozen=True, eq=False)
class Task(Frozen):
    prompts: tuple[Prompt, ...]
    rankings: tuple[tuple[int, ...], ...]
    stated: tuple[Pair, ...]  # one by one, beside the rankings
    pairs: np.ndarray  # (n, 3): all of them, as prompt, winner and loser
    shares: np.ndarray  # (n,): each pair's part in the loss
    real: np.ndarray  # (P, K): false where a short row is padded
    reference: np.ndarray
    log_reference: np.ndarray
    pretraining: np.ndarray
    inputs: np.ndarray  # (P, K, d): what the reward model sees

    def gaps(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the winner's value less the loser's."""
        prompt, winner, loser = self.pairs.T
        return values[prompt, winner] - values[prompt, loser]


def filled(prompts: Sequence[Prompt], rows: Rows, usual: str) -> np.ndarray:
    """(P, K): the user's numbers, and the examples' where there are none."""
    table = np.zeros((len(prompts), max(len(p.answers) for p in prompts)))
    for x, prompt in enumerate(prompts):
        given = dict(enumerate(rows[x] if x < len(rows) else ()))
        for y, answer in enumerate(prompt.answers):
            default = getattr(example(prompt.text, answer, len(prompt.answers)), usual)
            table[x, y] = default if given.get(y) is None else given[y]
    return table


def _chances(weights: np.ndarray) -> np.ndarray:
    total = weights.sum(axis=1, keepdims=True)
    return weights / np.where(total > 0, total, 1)


def surface(
    texts: Sequence[str], prompts: Sequence[Prompt], features: Sequence[str]
) -> np.ndarray:
    """(n, d): counts in the texts, standardised over all of the prompts' answers."""
    answers = [answer for prompt in prompts for answer in prompt.answers]
    counts, usual = (
        np.array([[COUNTS[f](t) for f in features] for t in some], float)
        for some in (texts, answers)
    )
    spread = usual.std(axis=0)
    centred = counts.reshape(-1, len(features)) - usual.mean(axis=0)
    return centred / np.where(spread > 0, spread, 1)


def _inputs(prompts: Sequence[Prompt], real: np.ndarray, p: Params) -> np.ndarray:
    answers = [answer for prompt in prompts for answer in prompt.answers]
    if p.reward_model == "features":
        seen = surface(answers, prompts, p.features)
    else:
        seen = np.eye(len(answers))  # each answer has a weight of its own
    inputs = np.zeros((*real.shape, seen.shape[1]))
    inputs[real] = seen
    return inputs


def task_of(p: Params) -> Task:
    prompts = read_prompts(p.prompts)
    sizes = [len(prompt.answers) for prompt in prompts]
    rankings, stated = read_rankings(p.ranking, sizes), read_pairs(p.pairs, sizes)
    ranked = [
        (x, *two) for x, order in enumerate(rankings) for two in combinations(order, 2)
    ]
    pairs = np.array([*ranked, *stated], int).reshape(-1, 3)
    # A prompt's pairs are averaged once, and then the prompts that have any.
    counts = np.bincount(pairs[:, 0])
    shares = 1 / (counts[pairs[:, 0]] * np.count_nonzero(counts))
    real = np.arange(max(sizes)) < np.array(sizes)[:, None]
    reference = _chances(filled(prompts, p.reference, "reference"))
    with np.errstate(divide="ignore"):
        log_reference = np.log(reference)
    # Pre-training on an answer that the policy cannot give would cost infinitely much.
    pretraining = filled(prompts, p.pretraining, "pretraining") * (reference > 0)
    return Task(
        prompts,
        rankings,
        stated,
        pairs,
        shares,
        real,
        reference,
        log_reference,
        _chances(pretraining),
        _inputs(prompts, real, p),
    )
