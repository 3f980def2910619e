"""A script that repeats a run without mlab, made from the source that mlab runs."""

import ast
import math
import re
from contextlib import ExitStack
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

import mlab
from mlab.core.device import Device
from mlab.core.edits import Edit, Load, PointEdit, Problem
from mlab.core.engine import Engine
from mlab.core.errors import InputError
from mlab.core.files import replacing
from mlab.core.history import Record
from mlab.core.points import kind_of
from mlab.core.timeline import applied
from mlab.data.images import bundled_arrays, files_for
from mlab.data.models import BUNDLED
from mlab.export import vacant_files
from mlab.export.bundle import Bundle, Module, module

_PARTS = (
    "needs",
    "start",
    "resume",
    "step",
    "ending",
    "budget",
    "results",
    "result_names",
)
_REPLAY = "mlab.export.replay"
_INLINE = 600  # numbers; a larger array goes into the .npz
_INLINE_TEXT = 5_000  # characters
_HEAD = '''"""{title}: a run exported from mlab {version}, under the MIT licence.

Running this prints the results as JSON. It needs Python 3.11 or later.
The data and parameters are at the end. All above them is the code that mlab runs.
"""
'''


class _Literals:
    """Values as Python source. Text only ever appears through repr."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.arrays: dict[str, np.ndarray] = {}

    def name(self, place: str, name: str) -> str:
        """A mark that later becomes its name in the script."""
        self._bundle.add((place, name))
        return f"\0{place} {name}\0"

    def __call__(self, value: Any, indent: str = "") -> str:
        if isinstance(value, np.ndarray):
            return self._array(value, indent)
        if isinstance(value, str) and len(value) > _INLINE_TEXT:
            raw = np.frombuffer(value.encode(), np.uint8)
            return f"{self._array(raw, indent)}.tobytes().decode()"
        if is_dataclass(value):
            kind = type(value)
            parts = [
                f"{f.name}={self(getattr(value, f.name), indent + '    ')}"
                for f in fields(value)
                if f.default is MISSING
                or kind.__name__ == "Params"
                or repr(getattr(value, f.name)) != repr(f.default)
            ]
            return _wrapped(
                f"{self.name(kind.__module__, kind.__name__)}(", parts, ")", indent
            )
        if isinstance(value, list | tuple):
            parts = [self(part, indent + "    ") for part in value]
            ends = (
                "[]"
                if isinstance(value, list)
                else ("(", ",)" if len(parts) == 1 else ")")
            )
            return _wrapped(ends[0], parts, ends[1], indent)
        if isinstance(value, dict):
            parts = [f"{k!r}: {self(v, indent + '    ')}" for k, v in value.items()]
            return _wrapped("{", parts, "}", indent)
        value = value.item() if isinstance(value, np.generic) else value
        unbounded = isinstance(value, float) and not math.isfinite(value)
        return f'float("{value}")' if unbounded else repr(value)

    def _array(self, array: np.ndarray, indent: str) -> str:
        if array.size > _INLINE:
            self.arrays[f"run/{len(self.arrays)}"] = array
            return f'{self.name(_REPLAY, "stored")}("run")["{len(self.arrays) - 1}"]'
        if not array.size:
            return f'np.empty({array.shape}, "{array.dtype}")'
        if array.dtype.kind == "i" and np.array_equal(array, np.arange(len(array))):
            return f"np.arange({len(array)})"
        rows = [repr(row) for row in array.tolist()]
        step = 1 if array.ndim > 1 else max(1, 70 // (2 + max(map(len, rows))))
        lines = [", ".join(rows[i : i + step]) for i in range(0, len(rows), step)]
        kind = "" if array.dtype in (float, int) else f', "{array.dtype}"'
        return _wrapped("np.array([", lines, f"]{kind})", indent)


def _wrapped(opening: str, parts: list[str], closing: str, indent: str) -> str:
    line = ", ".join(parts)
    if len(indent) + len(line) < 70 and "\n" not in line:
        return opening + line + closing
    body = "".join(f"{indent}    {part},\n" for part in parts)
    return f"{opening}\n{body}{indent}{closing.lstrip(',')}"


@dataclass(frozen=True)
class Change:
    """New values for some parameters."""

    values: dict[str, Any]

    def apply(self, problem: Problem) -> Problem:
        return replace(problem, params=replace(problem.params, **self.values))


def _edits(record: Record) -> list[tuple[int, tuple[Edit, ...]]]:
    """The log up to the position, as changes of parameters and of points."""
    found, old = [], record.origin
    for iteration, made in record.log:
        if iteration > record.iteration:
            break
        new = applied(made, old)
        by_hand = [edit for edit in made if isinstance(edit, PointEdit)]
        plain: list[Edit] = list(by_hand)
        if new.data is not old.data and len(by_hand) < len(made):
            plain = [Load(new.data)]
        values = {
            n: v for n, v in vars(new.params).items() if v != getattr(old.params, n)
        }
        plain += [Change(values)] * bool(values)
        if plain:  # and not a move to another device
            found.append((iteration, tuple(plain)))
        old = new
    return found


def _lab_parts(lab: str) -> dict[str, tuple[Module, ast.expr]]:
    """Each part as the lab's own `Lab(...)` gives it, or else as its default."""
    contract, own = module("mlab.core.lab"), module(f"mlab.labs.{lab}.lab")
    (declared,), (made,) = contract.statements["Lab"], own.statements["LAB"]
    assert isinstance(declared, ast.ClassDef) and isinstance(made, ast.Assign)
    assert isinstance(made.value, ast.Call)
    defaults = {
        ast.unparse(line.target): (contract, line.value)
        for line in declared.body
        if isinstance(line, ast.AnnAssign) and line.value
    }
    given = defaults | {str(k.arg): (own, k.value) for k in made.value.keywords}
    return {name: given[name] for name in _PARTS}


def _after(problem: Problem, made: tuple[Edit, ...]) -> Problem:
    return applied(made, problem)


def script_of(run: Engine) -> tuple[str, dict[str, np.ndarray]]:
    record = run.record()
    if not record.from_the_start:
        raise InputError(
            "So much has been edited that the start of this run is forgotten. "
            "Reset it and run it again before exporting a script."
        )
    bundled = bundled_arrays.__module__, bundled_arrays.__name__
    bundle = Bundle({bundled: (_REPLAY, "stored")})
    literal, parts = _Literals(bundle), _lab_parts(run.info.id)
    for home, node in parts.values():
        bundle.add_part(home, node)
    start, device = record.origin, literal.name(Device.__module__, "Device")
    replay, report = (literal.name(_REPLAY, name) for name in ("replay", "report"))
    problem = literal.name(Problem.__module__, "Problem")
    tail = f"""
DATA = {literal(start.data)}

PARAMS = {literal(start.params)}

# Each is an iteration, and what was changed there.
EDITS = {literal(_edits(record))}

if __name__ == "__main__":
    device = {device}.choose({run.problem.device.choice!r})
    problem = {problem}(DATA, PARAMS, seed={start.seed}, device=device)
    until = {{"iterations": {record.iteration}, "phases": {record.phases}}}
    {report}({replay}(LAB, problem, EDITS, **until))
"""
    flat = bundle.flat_names()
    members = "".join(
        f"    {name} = {bundle.text(home, node, flat)}\n"
        for name, (home, node) in parts.items()
    )
    tail = re.sub("\0(.*?) (.*?)\0", lambda mark: flat[mark[1], mark[2]], tail)
    head = _HEAD.format(title=run.info.title, version=mlab.__version__)
    rule = "# ---- this run ".ljust(88, "-")
    text = (
        f"{head}\n{bundle.source(flat)}\n\n\n{rule}\n\n\nclass LAB:\n{members}\n{tail}"
    )
    arrays = literal.arrays
    problems = accumulate((made for _, made in record.log), _after, initial=start)
    models = {name for p in problems for name in getattr(p.params, "loads", ())}
    files = [f"models/{name}" for name in sorted(models & BUNDLED.keys())]
    if kind_of(run.data) == "images":
        files += files_for(run.data, models="trained" in flat.values())
    for file in files:
        arrays |= {f"{file}/{n}": a for n, a in bundled_arrays(file).items()}
    return text, arrays


def write_script(run: Engine, path: Path) -> None:
    (text, arrays), (main, beside) = script_of(run), vacant_files(path)
    with ExitStack() as drafts:
        drafts.enter_context(replacing(main)).write_text(text, "utf-8")
        if arrays:
            draft = drafts.enter_context(replacing(beside))
            np.savez_compressed(draft, allow_pickle=False, **arrays)
