"""Text to learn from: the bundled book, or the user's own."""

import os
import re
import zlib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from mlab.core.errors import InputError, unknown
from mlab.core.files import as_path, read_bytes
from mlab.core.points import TEXT, Points, Source, Text

TEXTS = {"opticks": "Newton's Opticks"}
MAX_CHARACTERS = 10_000_000
_NONE = np.empty(0, int)


def _as_data(words: str, source: Source) -> Points:
    return Text(np.empty((0, 2)), _NONE, ("text",), _NONE, source=source, text=words)


def text(words: str, title: str = "Your text") -> Points:
    """The user's own words, as data."""
    if not isinstance(words, str):
        raise InputError(f"A text must be a str, not {type(words).__name__}.")
    if len(words) > MAX_CHARACTERS:
        raise InputError(
            f"{title} has {len(words):,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}."
        )
    raw = words.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    return _as_data(raw.decode(), Source(TEXT, title=title, digest=zlib.crc32(raw)))


@cache
def bundled_text(name: str) -> Points:
    """Without the transcribers' line breaks, marks for italics and notes on figures."""
    if name not in TEXTS:
        raise unknown("text", name, TEXTS)
    raw = (files("mlab.resources") / "data" / f"{name}.txt").read_text("utf-8")
    plain = re.sub(r"\[Illustration[^]]*]", "", raw).replace("_", "")
    paragraphs = (" ".join(part.split()) for part in plain.split("\n\n"))
    return _as_data("\n".join(filter(None, paragraphs)), Source(name))


def read_text_file(path: Any) -> Points:
    from mlab.data.encoding import NOT_TEXT, decoded  # late: it is slow to import

    file = as_path(path)
    raw = read_bytes(file, 4 * MAX_CHARACTERS)
    if raw.startswith((b"%PDF", b"PK\3\4", b"{\\rtf")):
        raise InputError(f"Cannot read {file.name}. Save it as plain text first.")
    if (match := decoded(raw)) is None or "\0" in str(match):
        raise InputError(f"Cannot read {file.name}. {NOT_TEXT}")
    return text(str(match), file.name)


def text_from(data: Any) -> Points:
    """A bundled name, a path, or else the words themselves."""
    if isinstance(data, str):
        if data in TEXTS:
            return bundled_text(data)
        is_path = len(data) < 256 and "\n" not in data and "\0" not in data
        is_path = is_path and bool(
            os.path.lexists(as_path(data)) or re.search(r"^\S+$|\w\.\w{1,5}$", data)
        )
        if not is_path:
            return text(data)
    return read_text_file(data)
