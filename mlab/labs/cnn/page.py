"""The image that the network reads: a test image, or what the user has drawn."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from mlab.core.edits import inked
from mlab.core.frozen import read_only
from mlab.core.points import Images, Points
from mlab.data.images import SIDE, pixels
from mlab.data.photos import as_image
from mlab.labs.cnn.algorithm import Now, shifted
from mlab.labs.cnn.answers import with_network
from mlab.labs.cnn.params import Stroke, has_pad, has_room

Strokes = tuple[Stroke, ...]
WIPED: Strokes = ((),)
_PIECE = 8  # segments. A growing stroke has only its last piece to ink again.


@lru_cache(1_024)
def _ink(piece: Stroke) -> np.ndarray:
    ink = np.zeros((SIDE, SIDE))
    for ends in pairwise((piece[0], *piece)):
        ink = inked(ink, np.array(ends))
    return read_only(ink)


def page(m: Now) -> np.ndarray:
    """The strokes, over any picture that came with the data."""
    brought = m.data.drawing if isinstance(m.data, Images) else None
    ink = np.zeros((SIDE, SIDE)) if brought is None else brought
    for stroke in m.params.strokes or ():
        ink = ink if stroke else 0 * ink
        for i in range(0, len(stroke), _PIECE):
            ink = np.maximum(ink, _ink(stroke[i : i + _PIECE + 1]))
    return ink


def with_stroke(strokes: Strokes | None, places: np.ndarray) -> Strokes | None:
    """To a quarter of a pixel. Once the page is full, the pen runs dry."""
    places = (4 * places.clip(-SIDE, 2 * SIDE)).round() / 4
    moved = np.diff(places, axis=0, prepend=np.inf).any(axis=1)
    longer = (*(strokes or ()), tuple(map(tuple, places[moved].tolist())))
    return longer if has_room(longer) else None


def unmoved(m: Now) -> np.ndarray:
    p = m.params
    if not has_pad(p, m.data):
        return pixels(m.state.images, "test")[0][p.index, 0]
    ink = m.once(page)
    if not (
        p.centre and p.strokes and ink.any()
    ):  # an opened picture is framed already
        return ink
    # With a border, or it would pass for an image that needs no framing.
    framed = as_image(np.pad(ink / ink.max(), 1), "drawing", m.data)
    assert isinstance(framed, Images) and framed.drawing is not None
    return framed.drawing


def moved(m: Now, shifts: np.ndarray) -> np.ndarray:
    """(shifts, 1, 28, 28)"""
    copies = np.broadcast_to(m.once(unmoved), (len(shifts), SIDE, SIDE))
    return shifted(copies, 0 * shifts, shifts)


def image(m: Now) -> np.ndarray:
    """(1, 28, 28): what goes into the first layer."""
    return moved(m, np.array([m.params.shift]))[0].astype(float)


def truth(m: Now) -> int | None:
    """Nobody has labelled a drawing."""
    labels = pixels(m.state.images, "test")[1]
    return None if has_pad(m.params, m.data) else int(labels[m.params.index])


def is_blank(m: Now) -> bool:
    return has_pad(m.params, m.data) and not m.once(page).any()


def handover(m: Now) -> Points:
    """The network, with the image on show, unless that is the first test image."""
    p = m.params
    chosen = not is_blank(m) if has_pad(p, m.data) else p.index or p.shift
    return with_network(m, image(m)[0] if chosen else None)
