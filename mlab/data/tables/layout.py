"""How a table lies among the rows of a sheet or a text file, and which are data."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mlab.core.errors import InputError
from mlab.core.words import count
from mlab.data.tables.cells import (
    Cell,
    Cells,
    kind,
    spelt,
    tidy,
)
from mlab.data.tables.columns import assemble
from mlab.data.tables.table import Table

Row = list[Cell]

SAMPLE_ROWS = 300  # the layout is judged from this many
_COMMENT = re.compile(r"#+( |$)|%( |%|$)|//")
_RULE = re.compile(r"[-=_:+|~ ]*|```\w*")
CAPTION = re.compile(r"[^\W\d][^\d:]*:( |$)")  # Source: …
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|(mean|average)):?", re.I)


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
    """A row such as #12,1.5 or #N/A,1.5 is data."""
    if not (row and isinstance(row[0], str)):
        return False
    if row[0].startswith("#") and "number" not in map(kind, row[1:]):
        return True
    return bool(_COMMENT.match(row[0])) and not (
        len(row[0]) > 2 and not row[0].strip("#")
    )


def is_blank(row: Row) -> bool:
    """Empty, or a rule such as ---|---."""
    ruled = all(isinstance(cell, str) and _RULE.fullmatch(cell) for cell in row)
    return ruled and (len(row) != 1 or len(str(row[0])) > 2)


def filled(row: Row) -> int:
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
    notes: list[str] = field(default_factory=list)

    def data_in(self, rows: Sequence[Row]) -> tuple[list[int], list[str]]:
        """Which rows are data, and the remarks and totals that lie among them."""
        kept, remarks = [], []
        for index, raw in enumerate(rows):
            first = raw[0] if raw else ""
            plain = not isinstance(first, str) or first[:1].isdigit()
            if not (plain or first in self.leading) or raw == self.header:
                row = tidied(raw)
                if is_blank(row) or row == self.header:
                    continue
                if is_comment(row) and "number" not in map(kind, row[1:]):
                    continue
                if is_comment(row) or self._is_remark(row, index >= len(rows) - 3):
                    remarks.append(" ".join(map(spelt, row)).strip())
                    continue
            kept.append(index)
        return kept, remarks

    def _is_remark(self, row: Row, at_the_end: bool) -> bool:
        place, first = next((i, cell) for i, cell in enumerate(row) if cell != "")
        if not isinstance(first, str) or kind(first) != "text" or self.width == 1:
            return False
        if first in self.leading:
            return False
        if first[0] == "#" and place in self.numeric and kind(first[1:]) == "number":
            return True  # a row that was commented out
        misplaced = place in self.numeric or filled(row) < self.width
        if summary := _SUMMARY.fullmatch(first):
            return (
                misplaced or at_the_end or not summary[3]
            )  # "average" could well be a class
        if filled(row) == 1:
            return place in self.numeric or " " in first
        return misplaced and bool(CAPTION.match(first))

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
