"""From columns of cells to a table: their names, and those that are left out."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlab.core.errors import InputError
from mlab.data.tables.cells import Cells, typed
from mlab.data.tables.table import Column, Table

_ROW_NUMBER = re.compile(
    r"#|(row|obs|case|sample|record|serial|s)?[ ._]*"
    r"(id|idx|index|no\.?|nr\.?|n[°º]|num|number|names?|#)|row|obs",
    re.I,
)
_ROW_NAME = re.compile(r"(Unnamed: \d+|id|row[ ._]?names?)?", re.I)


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
        if not _numbers_rows(list(found.values()), names[place], any(names)):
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


def _numbers_rows(columns: list[Column], name: str, headed: bool) -> bool:
    first, values = columns[0], columns[0].values
    if not headed:  # beside one input and a label, 1, 2, 3 is more likely an input
        inputs = [
            c
            for c in columns[1:]
            if c.levels is None or 2 * len(c.levels) > len(values)
        ]
        return len(inputs) > 1 and len(values) > 5 and counts_rows(first)
    if name and (first.words is not None or len(columns) == 2):
        return False
    if counts_rows(first):
        return bool(_ROW_NAME.fullmatch(name) or _ROW_NUMBER.fullmatch(name))
    return bool(
        _ROW_NAME.fullmatch(name)
        and (values == np.round(values)).all()
        and len(np.unique(values)) == len(values)
    )
