"""Results, predictions and the exported table."""

from typing import Any

import numpy as np

from mlab.core.errors import InputError
from mlab.core.sheet import Columns
from mlab.labs.attention.algorithm import one_layer
from mlab.labs.attention.focus import focus, gaps, guess
from mlab.labs.attention.modes import reading
from mlab.labs.attention.state import Decoding, Now, Sentence

RESULTS = ("weights", "output", "top_weight")


def _defined(array: np.ndarray | None) -> np.ndarray | None:
    """A copy. What is undefined is masked, which makes it null in JSON."""
    if array is None or not array.size:
        return None
    return np.ma.masked_invalid(array) if np.isnan(array).any() else array.copy()


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def triangle(s: Decoding) -> np.ndarray:
    """(h, done, done): the weights that each token gave when it was new."""
    weights = np.zeros((s.sublayer.design.heads, s.done, s.done))
    for token, row in enumerate(s.weights):
        weights[:, token, : token + 1] = row
    return weights


def results(m: Now) -> dict[str, Any]:
    row = m.once(focus).row
    top = None if row is None else _number(row.max())
    return dict.fromkeys(RESULTS) | {"top_weight": top} | _BY_MODE[m.params.mode](m)


def _lookup(m: Now) -> dict[str, Any]:
    seen, row = m.state.seen, m.once(focus).row
    weighed = row is not None and not np.isnan(row).any()
    return {
        "scores": _defined(seen.get("scores")),
        "weights": _defined(seen.get("softmax")),
        "output": _defined(seen.get("mix")),
        "undefined": [query + 1 for query in m.once(focus).undefined],
        "top_key": int(row.argmax()) + 1 if row is not None and weighed else None,
    }


def _wide(m: Now) -> dict[str, Any]:
    s = m.state
    scaled, unscaled = (
        np.array([weights.max(axis=1).mean() for weights in kind])
        for kind in (s.scaled, s.unscaled)
    )
    return {
        "sizes": s.sizes[: s.done],
        "spreads": _defined(np.array([np.sqrt(np.mean(x**2)) for x in s.scores])),
        "top_weights": _defined(scaled),
        "top_weights_unscaled": _defined(unscaled),
        "top_weight": float(scaled[-1]) if s.done else None,
        "top_weight_unscaled": float(unscaled[-1]) if s.done else None,
    }


def _sublayer(m: Now) -> dict[str, Any]:
    layer, seen = m.state.sublayer, m.state.seen
    return _lookup(m) | {
        "output": _defined(seen.get("residual")),
        "tokens": list(layer.words),
        "x": layer.x.numpy().copy(),
        "parameters": layer.parameters,
    }


def _cache(m: Now) -> dict[str, Any]:
    s = m.state
    return {
        "weights": _defined(triangle(s)),
        "output": _defined(np.array(s.outputs)),
        "tokens": list(s.sublayer.words),
        "full_output": _defined(s.full["residual"]),
        "gap": _number(gaps(s).max()) if s.done else None,
        "score_rows": sum(s.rows),
        "cached_numbers": 2 * s.done * m.params.width * m.params.cache,
    }


def _model(m: Now) -> dict[str, Any]:
    s, shown = m.state, m.once(focus)
    found = {
        "weights": _defined(shown.seen.get("softmax")),
        "output": s.x.copy(),
        "attention": np.stack([x["softmax"] for x in s.layers]) if s.done else None,
        "tokens": list(s.sentence.tokens.pieces),
        "left_out": s.sentence.left_out,
    } | dict.fromkeys(("likeliest", "likeliest_ids", "chances", "top_chance"))
    if guessed := guess(m):
        _, ids, chances = guessed
        found |= {
            "likeliest": [_piece(s.sentence, token) for token in ids],
            "likeliest_ids": ids.tolist(),
            "chances": chances.copy(),
            "top_chance": float(chances[0]),
        }
    return found


_BY_MODE = {
    "lookup": _lookup,
    "wide": _wide,
    "sublayer": _sublayer,
    "cache": _cache,
    "model": _model,
}


def _piece(sentence: Sentence, token: int) -> str:
    return sentence.model.vocabulary.pieces([int(token)])[0]


def predict(m: Now, texts: np.ndarray) -> np.ndarray:
    """The likeliest token after each text, or at its first [MASK]."""
    if m.params.mode != "model":
        raise InputError('Only a trained model predicts: set mode="model".')
    answers = []
    for text in texts:
        sentence = Sentence.of(m.params.model, m.device, text)
        if sentence.left_out:
            raise InputError(f"A text may have {len(sentence.tokens)} tokens at most.")
        if not sentence.asked:
            raise InputError("This model predicts only at a [MASK], if at all.")
        s = reading(sentence)
        for _ in range(s.steps):
            list(one_layer(s, m.params))
        answers.append(_piece(sentence, s.guesses[0][0][0]))
    return np.array(answers, object)


def table(m: Now) -> Columns:
    """A row for each weight: in every head of a sublayer, or a model's one on show."""
    s, shown = m.state, m.once(focus)
    if m.params.mode == "wide":
        names = "sizes", "spreads", "top_weights_unscaled", "top_weights"
        return [(name, m.results[name] if s.done else []) for name in names]
    queries, keys, first = shown.queries, shown.keys, 0
    if m.params.mode == "cache":
        queries = keys = list(s.sublayer.words)
        weights = triangle(s)
    else:
        seen = s.seen if m.params.mode == "sublayer" else shown.seen
        first = shown.head * (m.params.mode == "model")
        shape = len(queries), len(keys)
        weights = seen.get("softmax", np.full(shape, np.nan)).reshape(-1, *shape)
    head, i, j = np.indices(weights.shape).reshape(3, -1)
    return [
        ("head", first + head + 1),
        ("query", i + 1),
        ("query token", np.array(queries, object)[i]),
        ("key", j + 1),
        ("key token", np.array(keys, object)[j]),
        ("weight", weights.ravel()),
    ]
