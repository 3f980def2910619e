"""Bytes as text."""

import math

from charset_normalizer import CharsetMatch, from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NOT_TEXT = (
    "It holds bytes, such as NUL, that are not text in UTF-8, Windows-1252, or "
    "UTF-16 with a byte-order mark."
)


def decoded(raw: bytes) -> CharsetMatch | None:
    """The first encoding that fits. The library's own ranking can garble UTF-8."""
    fitting = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf)
    return min(fitting, key=lambda m: _ENCODINGS.index(m.encoding), default=None)
