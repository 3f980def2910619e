"""What a trained model makes of the user's sentence."""

from typing import Any

import numpy as np

from mlab.core.checks import Check
from mlab.core.lab import Moment
from mlab.labs.lm.glance import model_for, perplexity, remembered, surprises
from mlab.labs.lm.page import Page, page_of, page_results, question_of
from mlab.labs.lm.params import Params
from mlab.labs.lm.reading.writer import Writer
from mlab.labs.lm.theorems import counted, shortened, summed_once, uniform

Reads = Moment[Any, Params]  # the state is a Writer, if the model can write


def sentence_at(m: Reads) -> Page:
    p, model = m.params, model_for(m.params.model, m.device)
    tokens = model.vocabulary.tokenise(p.sentence)
    asked = question_of(model, tokens, p.hidden or ())
    return page_of(model, tokens, asked, remembered(model, asked.inputs), p.focus)


def at_the_pen(m: Reads) -> bool:
    """Whether the bars are for the token that comes next, and not for a chosen one."""
    return isinstance(m.state, Writer) and m.params.focus is None


def scores_at(m: Reads) -> np.ndarray:
    return m.state.scores if at_the_pen(m) else m.once(sentence_at).scores


def written_pieces(m: Reads) -> list[str]:
    written = m.state.written if isinstance(m.state, Writer) else []
    return m.once(sentence_at).model.vocabulary.pieces(written)


def results(m: Reads) -> dict[str, Any]:
    page = m.once(sentence_at)
    found = page_results(page, m.params, scores_at(m))
    if len(page.scored):
        loss = float(page.scored.mean())
        found |= {"loss": loss, "perplexity": perplexity(loss)}
    if isinstance(m.state, Writer):
        found["text"] = "".join(m.once(written_pieces))
    return found


def checks(m: Reads) -> list[Check]:
    page = m.once(sentence_at)
    size = page.model.net.design.vocabulary
    return [
        summed_once(page.model, shortened(page.model, page.question)),
        uniform(float(surprises(np.zeros((1, size)), [0])[0]), size),
        counted(page.model.net),
    ]
