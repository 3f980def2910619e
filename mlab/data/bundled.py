"""The tables that ship with mlab. resources/CREDITS.md names their makers."""

import csv
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np

from mlab.core.errors import InputError, unknown
from mlab.core.points import Points, Source
from mlab.data.arrays import points

_MISSING = "NA"


@dataclass(frozen=True)
class Table:
    title: str
    x: str
    y: str
    label: str


TABLES = {
    "iris": Table("Iris", "petal_length_cm", "petal_width_cm", "species"),
    "penguins": Table("Penguins", "bill_length_mm", "bill_depth_mm", "species"),
    "wine": Table("Wine", "alcohol", "flavanoids", "cultivar"),
}


@cache
def _read(name: str) -> dict[str, np.ndarray]:
    text = (files("mlab.resources") / "data" / f"{name}.csv").read_text("utf-8")
    columns = zip(*csv.reader(text.splitlines()), strict=True)
    return {column[0]: np.array(column[1:]) for column in columns}


@cache
def numeric_columns(name: str) -> list[str]:
    return [
        column
        for column, cells in _read(name).items()
        if all(re.fullmatch(rf"[-.\d]+|{_MISSING}", cell) for cell in cells)
    ]


def column_title(column: str) -> str:
    """bill_length_mm reads as "bill length (mm)"."""
    return re.sub(r"_(mm|cm|g)$", r" (\1)", column).replace("_", " ")


def _column(name: str, choice: str | int) -> str:
    columns = list(_read(name))
    by_index = {str(index): column for index, column in enumerate(columns)}
    column = by_index.get(str(choice), str(choice))
    if column not in columns:
        raise unknown(f"{name} column", choice, columns)
    return column


def load_table(name: str, **chosen: str | int) -> Points:
    table, cells = TABLES[name], _read(name)
    named = {role: _column(name, choice) for role, choice in chosen.items()}
    x = named.get("x", table.y if named.get("y") == table.x else table.x)
    y = named.get("y", table.x if x == table.y else table.y)
    label = named.get("label", table.label)
    if x == y:
        raise InputError(f"x and y are both {x}. Choose two different columns.")
    for column in (x, y):
        if column not in numeric_columns(name):
            raise InputError(
                f"The column {column} holds text, so it cannot be an axis."
            )
    rows = np.column_stack([cells[x], cells[y], cells[label]])
    whole = rows[(rows != _MISSING).all(axis=1)]
    return replace(
        points(whole[:, :2], whole[:, 2]),
        names=(column_title(x), column_title(y)),
        source=Source(name, x=x, y=y, label=label, dropped=len(rows) - len(whole)),
    )
