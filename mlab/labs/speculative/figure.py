"""The canvas: a square of side 100, stretched to fill it."""

import numpy as np

from mlab.core.figure import Note, Picture
from mlab.core.lab import blank_page
from mlab.core.points import Points
from mlab.core.view import Home, View
from mlab.core.words import num, percent
from mlab.data.models import lacking
from mlab.labs.speculative import theory
from mlab.labs.speculative.answers import output_law
from mlab.labs.speculative.bars import bars, histogram
from mlab.labs.speculative.page import chances, page
from mlab.labs.speculative.params import Params
from mlab.labs.speculative.state import Now
from mlab.labs.speculative.strip import strip


def home(data: Points, p: Params) -> Home:
    return Home(np.array([(4, 9), (96, 97)]), None, tools=False)


def waiting(data: Points, p: Params) -> Picture:
    if lacking(p.loads):
        return blank_page(data, p)
    why = Note((50, 50), "These two models cannot write together.", "muted", 0)
    return Picture((why,), None, axes=False)


def picture(m: Now, view: View) -> Picture:
    main, beside = (page, chances) if m.state.writing else (bars, histogram)
    layers = *main(m), *strip(m)
    return Picture(layers, None, _readout(m), axes=False, beside=beside(m))


def _pace(speedup: float) -> tuple[str, str]:
    return f"{speedup:.2f}×", "speed" + ": a slow-down" * (speedup < 0.995)


def _readout(m: Now) -> tuple[tuple[str, str], ...]:
    found, s = m.results, m.state
    if not m.params.exact and s.writing:
        first = num(theory.distance(m.once(output_law), s.p), 2), "bias here"
    elif not m.params.exact and s.tally.rounds:
        first = num(found["distance"], 2), "away from p"
    elif not s.writing:
        first = f"{found['alpha']:.2f}", "overlap α"
    elif found["acceptance_rate"] is not None:
        first = percent(found["acceptance_rate"]), "accepted"
    else:
        first = str(s.tally.emitted), "written"
    if not s.writing:
        return first, _pace(found["speedup"])
    if not (timing := found["timing"]):
        return (first,)
    return first, _pace(timing["speedup"]), (f"{timing['predicted']:.2f}×", "predicted")
