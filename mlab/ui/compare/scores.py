"""How an outcome reads under its picture."""

from mlab.classroom.contest import score_in_words
from mlab.classroom.trial import NO_MODEL, Outcome
from mlab.core.words import num, percent
from mlab.ui.plots.furniture import Words


def fault_of(outcome: Outcome) -> str:
    return {"diverged": "Diverged", "refused": "Not run"}.get(
        outcome.status, "No model"
    )


def excuse(outcome: Outcome) -> str:
    """The sentence that stands in for a picture of a model."""
    return outcome.message if outcome.status in NO_MODEL else ""


def held_out(outcome: Outcome) -> Words:
    """The cross-validated score, with the training score beside it."""
    if outcome.failed or outcome.mean is None:
        return [(fault_of(outcome) if outcome.failed else "Not tested", "bad", True)]
    regression = outcome.trial.problem.data.regression
    score = f"{num(outcome.mean)} ± {num(outcome.spread or 0, 2)}"
    words = [(score if regression else score_in_words(outcome), "ink", True)]
    words.append((" held out", "ink", False))
    if outcome.training is not None:
        training = (num if regression else percent)(outcome.training)
        words.append((f"  ·  {training} training", "muted", False))
    return words
