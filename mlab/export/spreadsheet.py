"""The data with its predictions, and the history, as CSV."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from mlab.core.engine import Engine
from mlab.core.files import Progress, replacing
from mlab.export import vacant_files

HISTORY_ROWS = 1_001


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    if isinstance(value, float) and math.isnan(value):
        return None
    if not (isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))):
        return value
    signed_number = value[1:].replace(".", "", 1).isdecimal() and value[0] in "+-"
    return value if signed_number else f"'{value}"


def write_rows(
    file: TextIO, names: Iterable[str], rows: Iterable[Sequence[Any]], **form: Any
) -> None:
    writer = csv.writer(file, **form)
    writer.writerow(map(_cell, names))
    writer.writerows(map(_cell, row) for row in rows)


def write_table(
    path: Path, names: Iterable[str], rows: Iterable[Sequence[Any]]
) -> None:
    # The byte-order mark tells Excel that this is UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        write_rows(file, names, rows)


def _history(run: Engine, progress: Progress) -> list[dict[str, Any]]:
    """The results at each iteration, with whatever was edited along the way."""
    rows, settings = [], []
    for stop in run.tour(HISTORY_ROWS, progress):
        rows.append({"iteration": stop.iteration} | stop.numbers)
        settings.append({"points": len(stop.data)} | stop.params)
    edited = [n for n, v in settings[0].items() if any(s[n] != v for s in settings)]
    return [
        row | {name: setting[name] for name in edited if name not in row}
        for row, setting in zip(rows, settings, strict=True)
    ]


def write_csv(run: Engine, path: Path, progress: Progress) -> None:
    table, history = run.table, _history(run, progress)
    names = list(dict.fromkeys(name for row in history for name in row))
    main, beside = vacant_files(path)
    with replacing(main) as first, replacing(beside) as second:
        columns = (np.asarray(values).tolist() for _, values in table)
        write_table(first, (name for name, _ in table), zip(*columns, strict=True))
        write_table(
            second, names, ([row.get(name) for name in names] for row in history)
        )
