"""What a run gives to Python and to files, whatever its job."""

import math
from typing import Any

import numpy as np

from mlab.core.errors import InputError
from mlab.core.lab import Moment
from mlab.core.sheet import Columns, single_numbers
from mlab.labs.lm.algorithm import State
from mlab.labs.lm.compare import reactions
from mlab.labs.lm.count import sizes
from mlab.labs.lm.glance import Module, answer, model_for, sampler_of
from mlab.labs.lm.learning import exam, samples
from mlab.labs.lm.learning.trainer import Trainer
from mlab.labs.lm.params import Params
from mlab.labs.lm.reading import answers as reading
from mlab.labs.lm.twins import likeness
from mlab.ml.language.models import LanguageModel
from mlab.ml.language.tokens import MASK

Now = Moment[Any, Params]
RESULTS = (
    *("loss", "held_out_loss", "perplexity", "accuracy", "label_accuracy"),
    *("honest_loss", "bigram_loss", "uniform_loss", "entropy", "parameters"),
    *("text", "tokens", "token_losses", "unknown", "truncated"),
    *("attention", "guesses", "chances", "gpt_change", "bert_change"),
    *("similarity", "similarities", "embeddings"),
)


def _training_results(m: Now) -> dict[str, Any]:
    return exam.results(m) | {"text": "".join(m.once(samples.latest_sample).pieces)}


def results(m: Now) -> dict[str, Any]:
    """Those of other jobs are None."""
    own = {
        "read": reading.results,
        "compare": reactions.results,
        "twins": likeness.results,
        "count": sizes.results,
    }.get(m.params.mode, _training_results)
    return dict.fromkeys(RESULTS) | own(m)


def measure(s: State) -> tuple[float, ...]:
    return exam.traced(exam.marks(s.task, s.weights)) if isinstance(s, Trainer) else ()


def _language_model(m: Now, text: str = "") -> LanguageModel:
    p = m.params
    if isinstance(m.state, Trainer):
        return exam.model_of(m.state.task, m.state.weights)
    if p.mode == "count":
        raise InputError("The calculator builds no model. Choose another mode.")
    return model_for(p.loads[-1 if MASK in text else 0], m.device)


def predict(m: Now, texts: np.ndarray) -> np.ndarray:
    p = m.params
    if p.mode == "twins":
        encoder = _language_model(m)
        rows = [likeness.likeness(encoder, (text,)).vectors for text in texts]
        return np.reshape(rows, (len(texts), encoder.net.design.width))
    if isinstance(m.state, Trainer):
        return np.array([samples.predict(m, text) for text in texts], object)
    how = sampler_of(p), m.state.seed, p.length
    return np.array([answer(_language_model(m, t), t, *how) for t in texts], object)


def model(m: Now) -> Module:
    return Module(_language_model(m), pooled=m.params.mode == "twins")


def numbers(m: Now) -> dict[str, Any]:
    own = exam.exam_results(m) if isinstance(m.state, Trainer) else m.results
    return {n: x for n, x in single_numbers(own).items() if isinstance(x, int | float)}


def table(m: Now) -> Columns:
    p, found = m.params, m.results
    if p.mode == "count":
        parts = sizes.parts(p)
        return [("part", list(parts)), ("parameters", list(parts.values()))]
    if p.mode == "twins":
        cosines = enumerate(found["similarities"], 1)
        lines = likeness.lines_of(p)[: likeness.MOST_SENTENCES] or [""]
        return [("sentence", lines), *((f"cosine with {i}", row) for i, row in cosines)]
    if p.mode == "compare":
        return [
            ("model", np.repeat(p.loads, 2)),
            ("sentence", [p.sentence, p.changed] * 2),
            ("guess", found["guesses"]),
        ]
    tokens, losses = found["tokens"], found["token_losses"]
    given = len(tokens)
    if p.mode == "read" and found["text"] is not None:
        tokens, losses = tokens + reading.written_pieces(m), losses + m.state.losses
    return [
        ("token", tokens),
        ("written", np.arange(len(tokens)) >= given),
        ("loss", losses),
        ("chance", [None if loss is None else math.exp(-loss) for loss in losses]),
    ]
