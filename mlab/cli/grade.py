"""`mlab grade`."""

import argparse
import sys
from collections import Counter

from mlab.classroom import grading
from mlab.cli.progress import bar
from mlab.cli.reports import tell
from mlab.core.errors import InputError
from mlab.core.files import as_path, replacing
from mlab.core.words import count, printable
from mlab.export.spreadsheet import write_rows, write_table


def grade(options: argparse.Namespace) -> None:
    out = options.out and as_path(options.out)
    if out and (out.suffix.lower() != ".csv" or not out.parent.is_dir()):
        raise InputError(
            f"--out must be a .csv file in a folder that exists, not {out}."
        )
    seconds = grading.SECONDS if options.time_limit is None else options.time_limit
    with bar("Grading") as progress:
        rows = grading.grade(
            options.lesson, options.folder, seconds=seconds, progress=progress
        )
    if out:
        with replacing(out) as draft:
            write_table(draft, rows[0], ([*row.values()] for row in rows))
    else:
        shown = ([*map(printable, row.values())] for row in rows)
        write_rows(sys.stdout, map(printable, rows[0]), shown, lineterminator="\n")
    tally = Counter(row["result"] for row in rows)
    kinds = (f"{number} {result}" for result, number in tally.items())
    tell(f"{count(len(rows), 'file')}: {', '.join(kinds)}.")
