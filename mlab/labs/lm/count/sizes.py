"""How many parameters a design like GPT-2's has."""

from typing import Any

from mlab.core.checks import Check
from mlab.core.lab import Moment
from mlab.labs.lm.params import Params
from mlab.labs.lm.theorems import COUNTED, formula
from mlab.ml.transformer.shape import Design

Sum = Moment[Any, Params]
KNOWN = {  # V, T, d and L
    "Opticks GPT": (93, 0, 64, 6),
    "GPT-1": (40_478, 512, 768, 12),
    "GPT-2 small": (50_257, 1_024, 768, 12),
    "GPT-2 medium": (50_257, 1_024, 1_024, 24),
    "GPT-2 large": (50_257, 1_024, 1_280, 36),
    "GPT-2 XL": (50_257, 1_024, 1_600, 48),
    "GPT-3": (50_257, 2_048, 12_288, 96),
}


def parts(p: Params) -> dict[str, int]:
    return {
        "tokens": p.V * p.d,
        "positions": p.T * p.d,
        "attention": p.L * (4 * p.d**2 + 4 * p.d),
        "feed-forward": p.L * (8 * p.d**2 + 5 * p.d),
        "norms": (2 * p.L + 1) * 2 * p.d,
    }


def results(m: Sum) -> dict[str, Any]:
    p = m.params
    return {"parameters": formula(p.V, p.T, p.d, p.L)}


def checks(m: Sum) -> list[Check]:
    p, expected = m.params, m.results["parameters"]
    sizes = Design(p.V, p.T, p.d, p.L, heads=1).sizes
    detail = f"The model's {len(sizes):,} arrays would hold {sum(sizes):,}"
    return [COUNTED.test(sum(sizes) == expected, detail)]
