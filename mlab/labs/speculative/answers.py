"""Results and tables."""

from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

import numpy as np

from mlab.core.errors import InputError
from mlab.core.sheet import Columns, single_numbers
from mlab.labs.speculative import theory
from mlab.labs.speculative.algorithm import residual
from mlab.labs.speculative.race import usual
from mlab.labs.speculative.state import Now
from mlab.labs.speculative.writing import Pair
from mlab.ml.language.models import language_model
from mlab.ml.language.tokens import Vocabulary

RESULTS = (
    *("acceptance_rate", "counts", "alpha", "rounds", "examined"),
    *("tokens_per_round", "expected_tokens"),
    *("residual", "output", "distance", "speedup", "best_length"),  # on the bars
    *("text", "tokens", "timing"),  # on text
)


def results(m: Now) -> dict[str, Any]:
    s, tally, K = m.state, m.state.tally, m.params.draft_length
    _, rate, alpha, _ = tally.standing if tally.examined else (0, None, None, 0)
    alpha = alpha if s.alpha is None else s.alpha
    found = dict.fromkeys(RESULTS) | {
        "acceptance_rate": rate,
        "counts": (counts := tally.by_fate.sum(axis=0)),
        "alpha": alpha,
        "rounds": tally.rounds,
        "examined": tally.examined,
        "tokens_per_round": tally.emitted / tally.rounds if tally.rounds else None,
    }
    if alpha is not None or not K:
        found["expected_tokens"] = theory.expected_tokens(alpha or 0.0, K)
    if s.writing:
        ids = [entry[0] for entry in s.writing.written]
        text = "".join(m.once(vocabulary).pieces(ids))
        return found | {"text": text, "tokens": ids, "timing": _timing(m, alpha)}
    assert alpha is not None
    speedups = theory.speedups(alpha, m.params.draft_cost)
    if tally.rounds:
        found["distance"] = theory.distance(counts / tally.emitted, s.p)
    return found | {
        "residual": None if theory.agree(s.p, s.q) else residual(s.p, s.q),
        "output": m.once(output_law).copy(),
        "speedup": float(speedups[K]),
        "best_length": int(speedups.round(12).argmax()),
    }


def _timing(m: Now, alpha: float | None) -> dict[str, float] | None:
    clock, tally, K = m.state.clock, m.state.tally, m.params.draft_length
    guess, check, one_pass = map(usual, (clock.draft, clock.check, clock.alone))
    if not (check and one_pass):
        return None
    speculative = guess * clock.guesses + check * tally.rounds
    draft_cost, check_cost = guess / one_pass, check / one_pass
    return {
        "speculative": speculative,
        "plain": (plain := one_pass * tally.emitted),
        "speedup": plain / speculative,
        "draft_cost": draft_cost,
        "check_cost": check_cost,
        "predicted": theory.speedup(alpha or 0.0, K, draft_cost),
        "predicted_with_check": theory.speedup(alpha or 0.0, K, draft_cost, check_cost),
    }


def output_law(m: Now) -> np.ndarray:
    s = m.state
    return theory.output_law(
        s.p, s.q, "residual" if m.params.exact else m.params.resample
    )


def vocabulary(m: Now) -> Vocabulary:
    return language_model(m.params.target, m.device).vocabulary


def namer(m: Now) -> Callable[[int], str]:
    """How a token reads on its own."""
    if m.state.writing:
        return m.once(vocabulary).label
    if len(m.state.p) <= len(ascii_uppercase):
        return ascii_uppercase.__getitem__
    return lambda token: str(token + 1)


def predict(m: Now, texts: np.ndarray) -> np.ndarray:
    """α for the token that follows each text."""
    if not m.state.writing:
        raise InputError('The bars read no text. Set mode="text" first.')
    begun = (Pair.begun(m.params, m.device, text) for text in texts)
    return np.array([theory.overlap(p, q) for _, p, q in begun])


def table(m: Now) -> Columns:
    """A row for each bar, or for each token written."""
    s, name = m.state, m.once(namer)
    ways = "accepted", "resampled", "bonus"
    if s.writing:
        ids, fates, ps, qs, rolls = (
            [entry[i] for entry in s.writing.written] for i in range(5)
        )
        return [
            ("token", m.once(vocabulary).pieces(m.results["tokens"])),
            ("id", ids),
            ("fate", [ways[int(fate)] for fate in fates]),
            *zip("pqr", (ps, qs, rolls), strict=True),
        ]
    rest = m.results["residual"]
    return [
        ("token", [name(token) for token in range(len(s.p))]),
        ("p", s.p),
        ("q", s.q),
        ("residual", np.full(len(s.p), np.nan) if rest is None else rest),
        ("count", m.results["counts"]),
        *zip(ways, s.tally.by_fate, strict=True),
    ]


def numbers(m: Now) -> dict[str, Any]:
    """Without the text, and the results that this mode never has."""
    ours = RESULTS[:7] if m.state.writing else RESULTS[:-3]
    return single_numbers({name: m.results[name] for name in ours})
