"""Where the header and the data lie among the rows of a sheet or a text file."""

import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from mlab.core.errors import InputError
from mlab.core.words import count
from mlab.data.tables.cells import (
    Cell,
    Cells,
    kind,
    marks_in,
    reading,
    spelt,
    tidy,
    typed,
)
from mlab.data.tables.table import Column, Table, admit

Row = list[Cell]

SAMPLE_ROWS = 300  # the layout is judged from this many
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]$)|%( |%|$)|//")
_RULE = re.compile(r"[-=_:+|~ ]*|```\w*")
_CAPTION = re.compile(r"[^\W\d][^\d:]*:( |$)")  # Source: …
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|(mean|average)):?", re.I)
_ROW_NUMBER = re.compile(
    r"#|(row|obs|case|sample|record|serial|s)?[ ._]*"
    r"(id|idx|index|no\.?|nr\.?|n[°º]|num|number|names?|#)|row|obs",
    re.I,
)
_UNNAMED = re.compile(r"(Unnamed: \d+)?")
_ORANGE_TYPE = re.compile(r"c|d|s|t|continuous|discrete|string|time")
_ORANGE_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+) ?)*")
_ORANGE_PREFIX = re.compile(r"([cmi][CDST]|[CDST][cmi]?|[cmi])#(?=.)")


@dataclass(frozen=True)
class Options:
    """What the user can settle when the reader would guess wrongly."""

    sheet: str | int | None = None
    header: bool | None = None
    decimal: str | None = None


def tidied(row: Iterable[Cell]) -> Row:
    """Tidy cells, without the empty ones at the end."""
    cells = [tidy(cell) if isinstance(cell, str) else cell for cell in row]
    while cells and cells[-1] == "":
        cells.pop()
    return cells


def is_comment(row: Row) -> bool:
    return bool(row and isinstance(row[0], str) and _COMMENT.match(row[0]))


def _is_blank(row: Row) -> bool:
    """Empty, or a rule such as ---|---."""
    ruled = all(isinstance(cell, str) and _RULE.fullmatch(cell) for cell in row)
    return ruled and (len(row) != 1 or len(str(row[0])) > 2)


def _filled(row: Row) -> int:
    return sum(cell != "" for cell in row)


@dataclass
class Layout:
    start: int  # the first row after the header
    width: int
    numeric: list[int]  # the columns that hold numbers
    names: list[str]  # empty ones are unnamed
    header: Row = field(default_factory=list)  # as written
    mark: str | None = None  # the decimal mark, if the sample shows it
    target: int | None = None
    leading: frozenset[Cell] = frozenset()  # first cells that are ordinary values
    comments: bool = True  # false where every row begins as a comment would
    notes: list[str] = field(default_factory=list)

    def data_in(self, rows: Iterable[Row]) -> tuple[list[int], list[str]]:
        """Which rows are data, and the remarks and totals that lie among them."""
        kept, remarks = [], []
        for index, raw in enumerate(rows):
            first = raw[0] if raw else ""
            plain = not isinstance(first, str) or first[:1].isdigit()
            if not (plain or first in self.leading) or raw == self.header:
                row = tidied(raw)
                if _is_blank(row) or row == self.header:
                    continue
                if self.comments and is_comment(row):
                    continue
                if self._is_remark(row):
                    remarks.append(" ".join(map(spelt, row)).strip())
                    continue
            kept.append(index)
        return kept, remarks

    def _is_remark(self, row: Row) -> bool:
        place, first = next((i, cell) for i, cell in enumerate(row) if cell != "")
        if not isinstance(first, str) or kind(first) != "text" or self.width == 1:
            return False
        if first in self.leading:
            return False
        misplaced = place in self.numeric or _filled(row) < self.width
        if summary := _SUMMARY.fullmatch(first):
            return misplaced or not summary[3]  # "average" could well be a class
        if _filled(row) == 1:
            return place in self.numeric or " " in first
        return misplaced and bool(_CAPTION.match(first))

    def table(self, columns: Sequence[Cells], remarks: Sequence[str]) -> Table:
        if not len(columns[0].numbers):
            raise InputError("It has a header, but no rows of data.")
        notes = list(self.notes)
        if remarks:
            notes.append(
                f"Skipped {count(len(remarks), 'line')} of remarks or totals among the "
                f"data, such as {reprlib.repr(remarks[0])}."
            )
        return assemble(self.names, columns, self.mark, notes, self.target)


def find_layout(sample: Sequence[Row], options: Options, ragged: bool) -> Layout:
    """In a `ragged` source each row has a length of its own, which must make sense."""
    rows = [tidied(row) for row in sample]
    live = [i for i, row in enumerate(rows) if not _is_blank(row)]
    if not live:
        raise InputError("It is empty.")
    uncommented = [i for i in live if not is_comment(rows[i])]
    comments = len(uncommented) > 1 or len(live) < 3
    live = uncommented if comments and uncommented else live
    lower = live[len(live) // 2 :] if len(live) > 8 else live[1:] or live
    width = Counter(len(sample[i]) for i in lower).most_common(1)[0][0]
    admit(1, width)
    kinds = {i: [*map(kind, rows[i]), *["missing"] * width][:width] for i in live}
    numeric = [
        column
        for column, seen in enumerate(zip(*(kinds[i] for i in lower), strict=True))
        if seen.count("number") > seen.count("text")
    ]

    def tally(index: int, wanted: str) -> int:
        return sum(kinds[index][column] == wanted for column in numeric)

    usual = Counter(_filled(rows[i]) for i in lower).most_common(1)[0][0]
    full = [i for i in live if _filled(rows[i]) >= min(2, usual)]
    solid = [i for i in full if tally(i, "number") and not tally(i, "text")]
    first = solid[0] if solid else (full[1:] or full)[0] + (len(full) == 1)
    heads = [i for i in full if i < first and 2 * tally(i, "text") >= len(numeric)]
    # A title that happens to hold a comma stands apart from the data.
    heads = [i for i in heads if 2 * _filled(rows[i]) > usual or not sample[i][0]] or [
        i for i in heads if ragged and i + 1 == first
    ]
    if not heads and (options.header or _counts_up(rows, full, numeric)):
        heads = full[:1]
    if options.header is False:
        heads = []
    layout = Layout(0, width, numeric, [""] * width, comments=comments)
    if heads:
        worded = [i for i in live if tally(i, "text") and not tally(i, "number")]
        top = _read_header(layout, rows, heads, worded)
        if len(sample[top]) == width and len(layout.names) == width - 1 == usual - 1:
            layout.names.append("")  # its last cell is there, but empty
    else:
        flawed = (  # data, though with a word where a number should be
            i
            for i in full
            if len(sample[i]) == width
            and (options.header is False or tally(i, "number"))
        )
        top = layout.start = min(first, next(flawed, first))
        _borrow_names(layout, rows[:top])
    body = [rows[i] for i in live if i >= layout.start]
    if heads and ragged and body:
        _align(layout, body, top)
    layout.names += [""] * (layout.width - len(layout.names))
    if above := sum(i < top for i in live):
        layout.notes.append(f"Skipped {count(above, 'line')} above the table.")
    firsts = Counter(row[0] for row in body if _filled(row) > 1)
    layout.leading = frozenset(
        cell
        for cell, times in firsts.items()
        if times > 1 and cell not in ("", *layout.header[:1])
    )
    marks = marks_in(reading(c) for row in body for c in row if isinstance(c, str))
    layout.mark = options.decimal or next((m for m, _ in marks.most_common()), None)
    return layout


def _counts_up(rows: list[Row], full: list[int], numeric: list[int]) -> bool:
    """Whether the first numbers are names, as pandas's 0, 1, 2 or a run of years."""
    if len(full) < 3 or len(numeric) < 2:
        return False
    top, *below = (
        [spelt(row[c]) for c in numeric if c < len(row) and kind(row[c]) == "number"]
        for row in (rows[i] for i in full)
    )
    if len(top) < 2 or not all(word.isdecimal() for word in top):
        return False
    if any(int(b) - int(a) != 1 for a, b in pairwise(top)):
        return False
    if 1800 <= int(top[0]) <= 2100:
        return not any(row and row[0][:2] == top[0][:2] == row[-1][:2] for row in below)
    whole = sum(all(word.isdecimal() for word in row) for row in below)
    return top[0] == "0" and not whole and (len(top) > 2 or len(below) > 20)


def _read_header(
    layout: Layout, rows: list[Row], heads: list[int], worded: list[int]
) -> int:
    """Sets the names and the start. Returns the header's first row."""
    top = heads[-1]
    for index in heads:  # Orange writes names, then types, then roles
        types, roles = [*rows[index + 1 : index + 3], [], []][:2]
        numeric = [spelt(types[c]) for c in layout.numeric if c < len(types)]
        if any(map(_ORANGE_TYPE.fullmatch, numeric)) and all(
            _ORANGE_ROLE.fullmatch(spelt(role)) for role in roles
        ):
            layout.header, layout.start = rows[index], index + 3
            layout.names = [spelt(name) for name in rows[index]]
            marked = [i for i, role in enumerate(roles) if role in ("class", "c")]
            layout.target = next(iter(marked), None)
            return index
    if top - 1 in heads and _filled(rows[top - 1]) >= max(_filled(rows[top]), 2):
        top -= 1
    units = rows[top + 1] if top + 1 in (*heads, *worded) else []
    layout.start = top + 1 + bool(units)
    layout.header = rows[top]
    layout.names = [spelt(name) for name in rows[top]]
    for column, name in enumerate(layout.names):
        if prefix := _ORANGE_PREFIX.match(name):
            layout.names[column] = name = name[prefix.end() :]
            layout.target = column if "c" in prefix[1] else layout.target
        unit = "".join(map(spelt, units[column : column + 1])).strip("()[]-–")
        if unit and f"({unit})" not in name:
            layout.names[column] = f"{name} ({unit})"
    return top


def _borrow_names(layout: Layout, above: list[Row]) -> None:
    """numpy.savetxt writes its header as a comment."""
    if above and is_comment(last := above[-1]):
        names = [spelt(last[0]).lstrip("#%/ "), *map(spelt, last[1:])]
        if len(names) == layout.width + 1 and not names[0]:
            del names[0]
        if len(names) == layout.width > 1 and all(
            kind(name) == "text" for name in names[1:]
        ):
            layout.names = names


def _align(layout: Layout, body: list[Row], top: int) -> None:
    named = len(layout.names)
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if usual <= named <= layout.width:
        return
    firsts = [row[0] for row in body]
    fractional = marks_in(reading(spelt(cell)) for cell in firsts)
    if usual == named + 1 and len(set(firsts)) == len(firsts) and not fractional:
        layout.names.insert(0, "")  # R leaves its row names without a heading
    elif max(map(len, body)) == named:
        layout.width = named
    else:
        hint = " Are decimal commas mixed with separating ones?" * (usual > named)
        raise InputError(
            f"The header, on row {top + 1}, has {count(named, 'name')}, but the rows "
            f"below it have {count(usual, 'value')}.{hint}"
        )


def assemble(
    names: Sequence[str],
    cells: Sequence[Cells],
    mark: str | None = ".",
    notes: Sequence[str] = (),
    target: int | None = None,
) -> Table:
    """Typed columns with distinct names, less any empty ones and row numbers."""
    notes, found = list(notes), {}
    for place, (name, column) in enumerate(zip(names, cells, strict=True)):
        made, note = typed(name or f"column {place + 1}", column, mark)
        notes += [note] * bool(note)
        if name or made.known.any():
            found[place] = made
    if not found:
        raise InputError("It is empty.")
    while len(found) > 1 and (place := min(found)) != target:
        if not _numbers_rows(found[place], names[place], any(names), len(found)):
            break
        del found[place]
        notes.append("Left out the first column, which only numbers or names the rows.")
    taken: set[str] = set()
    for number, (place, made) in enumerate(found.items(), 1):
        name = wanted = names[place] or f"column {number}"
        while name in taken:
            name = f"{wanted} ({number})" if name == wanted else f"{name}′"
        taken.add(name)
        found[place] = replace(made, name=name)
    marked = found[target].name if target in found else None
    return Table(tuple(found.values()), notes=tuple(notes), target=marked)


def counts_rows(column: Column) -> bool:
    values = column.values
    if column.words is not None or len(values) < 2 or values[0] not in (0, 1):
        return False
    return values[1] == values[0] + 1 and bool((np.diff(values) == 1).all())


def _numbers_rows(column: Column, name: str, headed: bool, width: int) -> bool:
    if not headed:  # beside one other column, 1, 2, 3 is more likely an input
        return width > 2 and len(column.values) > 5 and counts_rows(column)
    if not (_UNNAMED.fullmatch(name) or _ROW_NUMBER.fullmatch(name)):
        return False
    if (name and column.words is not None) or (name and width == 2):
        return False
    values = column.values
    return counts_rows(column) or (
        bool((values == np.round(values)).all())
        and len(np.unique(values)) == len(values)
    )
