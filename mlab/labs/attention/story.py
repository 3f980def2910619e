"""One sentence on what just happened."""

import numpy as np

from mlab.core.words import count, num, percent
from mlab.data.models import title_of
from mlab.labs.attention.focus import Focus, focus, gaps, influence, largest, line
from mlab.labs.attention.page import quoted, rounded, shape_of
from mlab.labs.attention.state import Now

# For each phase: the tensor whose shape is given, and what the line did.
_LINES = {
    "given": ("q", "Q holds a query in each row, and K and V hold a row for each key"),
    "norm": ("norm", "The norm brings each token's vector to one size"),
    "project": ("q", "Three matrices make queries, keys and values, cut into heads"),
    "rope": ("q", "RoPE turns each query and key by its position"),
    "cache": ("k", "The new key and value join those in the cache"),
    "scores": ("scores", "Each query is scored against each key, by a dot product"),
    "scale": ("scale", "The scores are divided by √d"),
    "mask": ("mask", "A blocked score becomes −∞, so its weight will be exactly 0"),
    "softmax": ("softmax", "Softmax turns each row into weights that sum to 1"),
    "mix": ("mix", "Each query takes the average of the values, by its weights"),
    "merge": ("merge", "The heads are set side by side, and one matrix blends them"),
    "residual": ("residual", "The result is added to the input, x"),
}


def narrate(m: Now) -> str:
    if stage := line(m):
        name, words = _LINES[stage]
        return f"{words}. Shape: {shape_of(m.state.seen[name])}."
    return _BY_MODE[m.params.mode](m)


def _favourite(shown: Focus, quote: bool = True) -> str:
    name = quoted if quote else str
    query, row = name(shown.queries[shown.query]), shown.row
    assert row is not None
    if np.isnan(row).any():
        return f"{query} may see no key, so its output is undefined"
    best, used = int(row.argmax()), row[row > 0]
    if len(used) > 1 and np.ptp(used) < 1e-9:
        return f"{query} weighs {len(used)} keys alike, and gets their values' mean"
    own = shown.keys is shown.queries and best == shown.query
    key = "itself" if own else name(shown.keys[best])
    return f"{query} gives {percent(float(row[best]))} of its weight to {key}"


def _lookup(m: Now) -> str:
    shown = m.once(focus)
    said = _favourite(shown, quote=False)
    if shown.query in shown.undefined:
        return f"{said}."
    return f"{said}. Its output is {rounded(shown.seen['mix'][shown.query])}."


def _wide(m: Now) -> str:
    if not m.state.done:
        return "Each step draws random queries and keys, in a wider head than the last."
    found = m.results
    return (
        f"At d = {found['sizes'][-1]}, the top key takes "
        f"{percent(found['top_weight_unscaled'])} of the weight on average. "
        f"Divided by √d, it takes {percent(found['top_weight'])}."
    )


def _sublayer(m: Now) -> str:
    shown = m.once(focus)
    if m.params.leaks:
        moved = num(largest(np.triu(m.once(influence), 1)))
        return (
            f"Each token sees only its future, which moves it by up to {moved}. "
            "The last sees nothing."
        )
    said = f"In head {shown.head + 1}, {_favourite(shown)}."
    if m.params.cross:
        return f"{said} Keys and values come from the other text."
    return said


def _cache(m: Now) -> str:
    s, p = m.state, m.params
    if not s.done:
        fate = "keeps its key and value" if p.cache else "all the others again"
        return f"Each step reads one more token, and {fate}."
    if p.leaks:
        return "The inverted mask shows a token only its future. A new one has none."
    work = f"{count(s.done, 'token')} took {count(sum(s.rows), 'row')} of scores"
    gap = float(gaps(s).max())
    if p.misplaces:
        return (
            f"Every token was turned as if it were first: outputs are {num(gap)} off."
        )
    if not p.causal:
        return (
            f"With no mask a full pass sees ahead, so the outputs are {num(gap)} off."
        )
    if p.cache:
        plain = s.done * (s.done + 1) // 2
        return f"{work}, against {plain} with no cache. No output differs."
    return f"{work}, since each step scored every token again."


def _model(m: Now) -> str:
    s, shown = m.state, m.once(focus)
    if not s.done:
        tokens = count(len(shown.keys), "token")
        return f"{title_of(m.params.model)} reads {tokens}. Each step runs one layer."
    return f"{_favourite(shown)}.{_habit(shown.seen['softmax'])}"


def _habit(weights: np.ndarray) -> str:
    """What a head mostly does, if it is one of the plain kinds."""
    if len(weights) < 5:
        return ""
    shares = {
        "the token before": np.diagonal(weights, -1)[1:],
        "the token after": np.diagonal(weights, 1),
        "the token itself": np.diagonal(weights)[1:],
        "the first token": weights[2:, 0],
        "the last token": weights[:-2, -1],
    }
    where = max(shares, key=lambda name: shares[name].mean())
    share = float(shares[where].mean())
    return f" Over all queries, this head gives {percent(share)} to {where}." * (
        share > 0.5
    )


_BY_MODE = {
    "lookup": _lookup,
    "wide": _wide,
    "sublayer": _sublayer,
    "cache": _cache,
    "model": _model,
}
