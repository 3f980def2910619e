"""A table as it was read: named columns of numbers or of text."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlab.core.errors import InputError, unknown
from mlab.core.points import Label
from mlab.core.words import count

MAX_BYTES = 500_000_000  # of a file, and of a workbook once it is unpacked
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
FEW = 20  # a column with at most this many values might hold classes
CLASS_NAME = re.compile(
    r"(.*[ _.])?(class(es)?|labels?|target|species|variety|category|outcome|"
    r"diagnosis|cluster|survived|klasse|classe|clase)([ _.]?(name|id|label))?",
    re.I,
)


def admit(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"It spans {rows:,} rows of {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells."
        )


def plain_number(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 1e16 else value


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: np.ndarray  # floats, NaN where missing; in text, indices into `words`
    words: tuple[Label, ...] | None = None
    unit: str = ""  # that was written in the cells
    doubt: str = ""  # why a column that looks like numbers could not be read as such

    @property
    def kind(self) -> str:
        return "number" if self.words is None else "text"

    @property
    def title(self) -> str:
        unnamed = self.unit and self.unit not in self.name
        return f"{self.name} ({self.unit})" if unnamed else self.name

    @cached_property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @cached_property
    def levels(self) -> np.ndarray | None:
        """The distinct values, if there are few."""
        if self.words is not None:
            return (
                np.arange(len(self.words), dtype=float)
                if len(self.words) <= FEW
                else None
            )
        for part in (self.values[:500], self.values):  # most columns fail early
            if len(found := np.unique(part[~np.isnan(part)])) > FEW:
                return None
        return found

    def label(self, value: float) -> Label:
        if self.words is None:
            return plain_number(float(value))
        return self.words[int(value)]

    def summary(self) -> dict[str, Any]:
        known = self.values[self.known]
        with np.errstate(all="ignore"):
            mean = float(known.mean()) if len(known) and self.words is None else None
        counts = None
        if self.levels is not None:
            counts = {str(self.label(v)): int((known == v).sum()) for v in self.levels}
        return {
            "name": self.name,
            "kind": self.kind,
            "missing": len(self.values) - len(known),
            "mean": mean,
            "values": counts,
        }


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    form: str = ""  # how it was written, in words
    notes: tuple[str, ...] = ()  # whatever was skipped or assumed
    target: str | None = None  # the column that the file itself marks as the class
    name: str = "table"
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def description(self) -> str:
        sheet = f", sheet {self.sheet}" * (self.sheet is not None)
        size = f"{count(len(self), 'row')} and {count(len(self.columns), 'column')}"
        return f"{self.form}{sheet}; {size}."

    def find(self, choice: str | int) -> Column:
        """By name, else by 0-based index, else by name in any case."""
        names = [column.name for column in self.columns]
        folded = [name.casefold() for name in names]
        by_index = {str(index): column for index, column in enumerate(self.columns)}
        if choice in names:
            return self.columns[names.index(str(choice))]
        if str(choice) in by_index:
            return by_index[str(choice)]
        if (
            isinstance(choice, str)
            and folded.count(wanted := str(choice).strip().casefold()) == 1
        ):
            return self.columns[folded.index(wanted)]
        raise unknown(f"{self.name} column", choice, names)
