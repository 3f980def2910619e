"""Finding the header, and so the layout, from the top rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mlab.core.errors import InputError
from mlab.core.words import count
from mlab.data.tables.cells import kind, marks_in, reading, spelt
from mlab.data.tables.layout import (
    CAPTION,
    Layout,
    Options,
    Row,
    filled,
    is_blank,
    is_comment,
    tidied,
)
from mlab.data.tables.table import CLASS_NAME, admit

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%$€£]|.*[/°²³^].*"
    r"|[kMGdcmµμun]?(m|g|s|[lL]|V|A|W|Hz|Pa|N|J|K|B|mol|bar|Ω)"
    r"|(?i:min|h|hrs?|hours?|secs?|days?|years?|yrs?|deg ?[cf]?|rad|ppm|lbs?|ft|in"
    r"|mph|rpm|px|db|usd|eur|count|units?)"
)
_ORANGE_TYPE = re.compile(r"c|d|s|t|continuous|discrete|string|time")
_ORANGE_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|[^\s=]+=\S*)( |$))*")
_ORANGE_PREFIX = re.compile(r"([cmi][CDST]|[CDST][cmi]?|[cmi])#(?=.)")


class _Top:
    """The top rows, with what the lower ones show the data to be like."""

    def __init__(self, sample: Sequence[Row]) -> None:
        self.sample, self.rows = sample, [tidied(row) for row in sample]
        live = [i for i, row in enumerate(self.rows) if not is_blank(row)]
        if not live:
            raise InputError("It is empty.")
        self.live = live = [i for i in live if not is_comment(self.rows[i])] or live
        lower = live[len(live) // 2 :] if len(live) > 8 else live[1:] or live
        self.width = width = _commonest([len(sample[i]) for i in lower])
        admit(1, width)
        self._kinds = {
            i: [*map(kind, self.rows[i]), *["missing"] * width][:width] for i in live
        }
        columns = zip(*(self._kinds[i] for i in lower), strict=True)
        self.numeric = [
            c
            for c, seen in enumerate(columns)
            if seen.count("number") > seen.count("text")
        ]
        self.usual = _commonest([filled(self.rows[i]) for i in lower])
        self.full = [i for i in live if filled(self.rows[i]) >= min(2, self.usual)]
        solid = (
            i
            for i in self.full
            if self.tally(i, "number") and not self.tally(i, "text")
        )
        self.first = next(solid, [*self.full[1:], self.full[0] + 1][0])
        self._times = Counter(
            (c, cell) for i in live for c, cell in enumerate(self.rows[i]) if cell != ""
        )

    def tally(self, index: int, wanted: str) -> int:
        """How many of a row's cells in the numeric columns are of this kind."""
        return sum(self._kinds[index][column] == wanted for column in self.numeric)

    def _words(self, index: int) -> list[tuple[int, str]]:
        cells = zip(self.rows[index], self._kinds[index], strict=False)
        return [
            (c, spelt(cell)) for c, (cell, seen) in enumerate(cells) if seen == "text"
        ]

    def _names_columns(self, index: int) -> bool:
        row, words = self.rows[index], self._words(index)
        if 2 * self.tally(index, "text") < len(self.numeric) or CAPTION.match(
            spelt(row[0])
        ):
            return False
        if sum(self.rows[i] == row for i in self.live) > 1:  # files joined end to end
            return True
        measured = self.tally(index, "number") and any(
            c in self.numeric and re.search(r"\d", word) for c, word in words
        )
        classed = any(c not in self.numeric and self._times[c, w] > 1 for c, w in words)
        return not (measured or (classed and self.numeric))

    def is_units(self, index: int) -> bool:
        if index not in self.live or self.tally(index, "number"):
            return False
        cells = [spelt(cell) for cell in self.rows[index] if cell != ""]
        return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)

    def header(self, ragged: bool) -> int | None:
        """The last row of names above the data."""
        above = [i for i in self.full if i < self.first and self._names_columns(i)]
        above = [i for i in above if not self.tally(i, "number")] or above
        # A title that happens to hold a comma stands apart from the data.
        heads = [
            i
            for i in above
            if 2 * filled(self.rows[i]) > self.usual or not self.sample[i][0]
        ] or [i for i in above if ragged and i + 1 == self.first]
        if not heads:  # below a few lines of settings
            heads = [
                i
                for i in self.full[1 : min(6, len(self.full) // 2)]
                if i - 1 not in self.live
                and self.tally(i, "text") == len(self.numeric) > 1
            ]
        for index in heads:
            if self.orange_roles(index) is not None:
                return index
        if len(heads) > 1 and heads[-2] + 1 == heads[-1] and self.is_units(heads[-1]):
            return heads[-2]
        return heads[-1] if heads else None

    def orange_roles(self, index: int) -> Row | None:
        """Orange writes names, then types, then roles."""
        types, roles = [*self.rows[index + 1 : index + 3], [], []][:2]
        numeric = [spelt(types[c]) for c in self.numeric if c < len(types)]
        fits = any(map(_ORANGE_TYPE.fullmatch, numeric)) and all(
            _ORANGE_ROLE.fullmatch(spelt(role)) for role in roles
        )
        return roles if fits else None

    def numbers_are_names(self) -> bool:
        """Whether the first row is a header all the same, as pandas's 0, 1, 2 is."""
        if len(self.full) < 3 or not self.numeric:
            return False
        for column, word in self._words(self.full[0]):
            if CLASS_NAME.fullmatch(word) and self._times[column, word] == 1:
                return True
        rows = [
            {c: reading(spelt(row[c])) for c in self.numeric if c < len(row)}
            for row in (self.rows[i] for i in self.full)
        ]
        top, *below = (
            {c: min(r.by_mark.values()) for c, r in row.items() if r} for row in rows
        )
        names = list(top.values())
        if (
            len(names) < 2
            or any(b - a != 1 for a, b in pairwise(names))
            or names[0] % 1
        ):
            return False
        columns = [[row[c] for row in below if c in row] or [top[c]] for c in top]
        far = any(
            2 * max(min(seen) - name, name - max(seen)) > max(seen) - min(seen) + 4
            for name, seen in zip(names, columns, strict=True)
        )
        if 1800 <= names[0] <= 2100:
            return far
        fractional = all(any(value % 1 for value in row.values()) for row in below)
        enough = len(names) > 2 or len(below) > 20 or bool(self._words(self.full[0]))
        return names[0] == 0 and enough and (fractional or far)


def _commonest(values: list[int]) -> int:
    return Counter(values).most_common(1)[0][0]


def find_layout(sample: Sequence[Row], options: Options, ragged: bool) -> Layout:
    """In a `ragged` source each row has a length of its own, which must make sense."""
    top = _Top(sample)
    layout = Layout(0, top.width, top.numeric, [""] * top.width)
    head = None if options.header is False else top.header(ragged)
    if head is None and options.header:
        head = top.full[0]
    elif head is None and options.header is None and top.numbers_are_names():
        head = top.full[0]
        layout.notes.append(
            "The first row was taken as names, though it holds numbers."
        )
    if head is None:
        flawed = (  # data, though with a word where a number should be
            i
            for i in top.full
            if len(sample[i]) == top.width
            and (options.header is False or top.tally(i, "number"))
            and not CAPTION.match(spelt(top.rows[i][0]))
        )
        layout.start = min(top.first, next(flawed, top.first))
        _borrow_names(layout, top.rows[: layout.start])
    else:
        _read_header(layout, top, head)
    body = [top.rows[i] for i in top.live if i >= layout.start]
    if head is not None and ragged and body:
        _align(layout, body, head, len(sample[head]))
    layout.names += [""] * (layout.width - len(layout.names))
    if above := sum(i < (layout.start if head is None else head) for i in top.live):
        layout.notes.append(f"Skipped {count(above, 'line')} above the table.")
    firsts = Counter(row[0] for row in body if filled(row) > 1)
    layout.leading = frozenset(
        cell
        for cell, n in firsts.items()
        if n > 1 and cell not in ("", *layout.header[:1])
    )
    marks = marks_in(reading(c) for row in body for c in row if isinstance(c, str))
    layout.mark = options.decimal or next((m for m, _ in marks.most_common()), None)
    return layout


def _read_header(layout: Layout, top: _Top, head: int) -> None:
    layout.header = top.rows[head]
    layout.names = [spelt(name) for name in layout.header]
    if (roles := top.orange_roles(head)) is not None:
        layout.start = head + 3
        layout.target = next(
            (i for i, r in enumerate(roles) if r in ("class", "c")), None
        )
        return
    units = (
        top.rows[head + 1]
        if top.is_units(head + 1) and top.tally(head + 1, "text")
        else []
    )
    layout.start = head + 1 + bool(units)
    for column, name in enumerate(layout.names):
        if prefix := _ORANGE_PREFIX.match(name):
            layout.names[column] = name = name[prefix.end() :]
            layout.target = column if "c" in prefix[1] else layout.target
        unit = "".join(map(spelt, units[column : column + 1])).strip("()[]-–")
        if unit and f"({unit})" not in name:
            layout.names[column] = f"{name} ({unit})"


def _borrow_names(layout: Layout, above: list[Row]) -> None:
    """numpy.savetxt writes its header as a comment."""
    if above and is_comment(last := above[-1]):
        names = [spelt(last[0]).lstrip("#%/ "), *map(spelt, last[1:])]
        if len(names) == layout.width + 1 and not names[0]:
            del names[0]
        if len(names) == layout.width > 1 and all(kind(n) == "text" for n in names[1:]):
            layout.names = names


def _align(layout: Layout, body: list[Row], head: int, cells: int) -> None:
    """`cells` counts the header's, with any empty ones at its end."""
    named, usual = len(layout.names), _commonest([len(row) for row in body])
    if usual <= named <= layout.width or cells == layout.width == usual == named + 1:
        return
    if usual == named + 1 and _could_name_rows([spelt(row[0]) for row in body]):
        layout.names.insert(0, "")  # R leaves its row names without a heading
    elif max(map(len, body)) == named:
        layout.width = named
    else:
        hint = " Are decimal commas mixed with separating ones?" * (usual > named)
        raise InputError(
            f"The header, on row {head + 1}, has {count(named, 'name')}, but the rows "
            f"below it have {count(usual, 'value')}.{hint}"
        )


def _could_name_rows(firsts: list[str]) -> bool:
    if len(set(firsts)) < len(firsts):
        return False
    if all(first.isdecimal() for first in firsts):
        return len(firsts) > 9 or firsts == sorted(firsts, key=lambda n: (len(n), n))
    return not marks_in(map(reading, firsts))
