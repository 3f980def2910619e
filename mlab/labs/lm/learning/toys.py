"""Made-up languages, in which the best possible is known."""

import numpy as np
from scipy.special import entr

from mlab.labs.lm.learning.task import (
    EXAM_SEED,
    EXAM_TOKENS,
    Examples,
    Task,
    design_for,
)
from mlab.labs.lm.params import Params
from mlab.ml.language.tokens import Letters
from mlab.ml.transformer.training import UNSCORED, shifted

FIRST = len(Letters.specials)  # the token of an alphabet's first letter
SOURCE = Letters("abcd")
HABITS = np.array([[0, 4, 0, 0], [2, 0, 2, 0], [1, 0, 0, 3], [2, 1, 1, 0]]) / 4
CODES = Letters("0123456789:ABCDE ")
KEYS, QUESTIONS = 5, 3
BINARY = Letters("01= ")
_ONE_IN = 11  # of the parity problems is kept for the exam


def transitions(predictability: float) -> np.ndarray:
    """(4, 4): a row's letter is followed by a column's."""
    return predictability * HABITS + (1 - predictability) / len(HABITS)


def stationary(chain: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.eye(len(chain)) - chain.T + 1, np.ones(len(chain)))


def entropy(chain: np.ndarray) -> float:
    """Of a letter, given the one before."""
    return float(stationary(chain) @ entr(chain).sum(axis=1))


def markov(p: Params) -> Task:
    chain = transitions(p.predictability)
    opening, onward = stationary(chain).cumsum()[:-1], chain.cumsum(axis=1)[:, :-1]

    def walks(count: int, length: int, rng: np.random.Generator) -> np.ndarray:
        luck, rows = rng.random((length, count, 1)), np.empty((count, length), np.int64)
        for i in range(length):
            rows[:, i] = (luck[i] >= (onward[rows[:, i - 1]] if i else opening)).sum(1)
        return FIRST + rows

    def draw(count: int, rng: np.random.Generator) -> Examples:
        return Examples(*shifted(walks(count, p.context + 1, rng)))

    # The exam's rows run on in eights, so that they read as one text.
    count, rng = EXAM_TOKENS // p.context // 8, np.random.default_rng(EXAM_SEED)
    long = shifted(walks(count, 8 * p.context + 1, rng))
    exam = Examples(long[0].reshape(-1, p.context), long[1].reshape(-1, p.context))
    design = design_for(SOURCE, p.context, p)
    return Task(SOURCE, design, draw, exam, levels={"entropy": entropy(chain)})


def recall(p: Params) -> Task:
    """Such as A3B8…:B8A3. Each line has a code of its own, so no weight can hold it."""

    def draw(count: int, rng: np.random.Generator) -> Examples:
        code = rng.integers(10, size=(count, KEYS))
        questions = rng.integers(KEYS, size=(count, QUESTIONS))
        keys = np.hstack([np.tile(np.arange(KEYS), (count, 1)), questions])
        pairs = np.stack([11 + keys, np.take_along_axis(code, keys, 1)], axis=2)
        rows = np.insert(pairs.reshape(count, -1), 2 * KEYS, 10, axis=1)
        places = np.arange(rows.shape[1])
        return _lines(CODES, rows, (places > 2 * KEYS) & (places % 2 == 0))

    exam = draw(64, np.random.default_rng(EXAM_SEED))
    design = design_for(CODES, exam.inputs.shape[1], p)
    return Task(
        CODES, design, draw, exam, levels={"guess": float(np.log(10))}, answer=1
    )


def parity(p: Params) -> Task:
    """Is the number of ones odd? 1101=1, or with the working, 1101=1001."""

    def posed(numbers: np.ndarray) -> Examples:
        bits = numbers[:, None] >> np.arange(p.bits) & 1
        so_far = bits.cumsum(axis=1) % 2
        answer = so_far if p.scratchpad else so_far[:, -1:]
        rows = np.hstack([bits, np.full((len(bits), 1), 2), answer])
        return _lines(BINARY, rows, np.arange(rows.shape[1]) > p.bits)

    def numbers(count: int, rng: np.random.Generator) -> np.ndarray:
        return _ONE_IN * rng.integers(2**p.bits // _ONE_IN, size=count)

    def draw(count: int, rng: np.random.Generator) -> Examples:
        return posed(numbers(count, rng) + rng.integers(1, _ONE_IN, size=count))

    exam = posed(numbers(64, np.random.default_rng(EXAM_SEED)))
    design = design_for(BINARY, exam.inputs.shape[1], p)
    levels, answer = {"guess": float(np.log(2))}, p.bits if p.scratchpad else 1
    return Task(BINARY, design, draw, exam, levels=levels, answer=answer)


def _lines(letters: Letters, rows: np.ndarray, asked: np.ndarray) -> Examples:
    """Each ends in a space, and only the tokens that are asked for are scored."""
    ends = (0, 0), (0, 2)
    spaced = np.pad(FIRST + rows, ends, constant_values=len(letters) - 1)
    scored = np.pad(np.broadcast_to(asked, rows.shape), ends)
    inputs, targets = shifted(spaced.astype(np.int64))
    return Examples(inputs, np.where(scored[:, 1:], targets, UNSCORED))
