"""What training cannot do without."""

from mlab.core.edits import Offer, Set
from mlab.core.lab import Ending
from mlab.core.points import Points, text_of
from mlab.core.words import count
from mlab.labs.lm.learning.tuning import SHORTEST, sorted_passages
from mlab.labs.lm.params import Params
from mlab.labs.lm.settings.kinds import FROM_NOTHING
from mlab.ml.transformer.shape import head_fault


def lack(data: Points, p: Params) -> Ending | None:
    if p.mode in FROM_NOTHING and (fault := head_fault(p.width, p.heads, p.rope)):
        width = 2 * p.heads * max(p.width // (2 * p.heads), -(-4 // p.heads))
        offer = Offer(f"Width {width}", Set({"width": width}))
        return Ending("needs-data", fault, (offer,), "No such network")
    if not p.uses_data:
        return None
    text = text_of(data)
    has = f"This text has {count(len(text), 'character')}"
    if len(text) < 2:
        return Ending("needs-data", f"{has}, so there is no next one to guess.")
    if p.mode != "train" and len(text) < SHORTEST:
        return Ending("needs-data", f"{has}, and tuning needs {SHORTEST} or more.")
    if p.mode == "tune":
        parts = "first nine tenths", "last tenth"
        for part, (no, yes) in zip(
            parts, sorted_passages(text, p.keywords), strict=True
        ):
            if not (len(no) and len(yes)):
                which = "Every" if len(yes) else "No"
                return Ending(
                    "needs-data",
                    f"{which} passage in the text's {part} has one of the words, so "
                    "there is only one label. Choose other words.",
                )
    return None
