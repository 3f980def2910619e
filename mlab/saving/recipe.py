"""What the user chose and did, as JSON. A run can be rebuilt from this alone."""

import math
import reprlib
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from mlab.core import edits
from mlab.core.device import CHOICES, Device, gpu_fault
from mlab.core.edits import Edit, Problem
from mlab.core.history import Record
from mlab.core.info import LabInfo
from mlab.core.params import SEED, specs, updated
from mlab.core.points import MAX_CLASSES, MAX_COORDINATE, Images, Points, Source, Text
from mlab.core.timeline import applied, restarts
from mlab.data.images import PHOTO_SIDE, SIDE, images, photo
from mlab.data.texts import bundled_text, text
from mlab.saving.archive import Arrays

MAX_ITERATION = 10**9
MAX_EDITS = 500_000

# The names are part of the file format.
EDITS: dict[str, Any] = {
    "set": edits.Set,
    "seed": edits.Reseed,
    "become": edits.Become,
    "device": edits.UseDevice,
    "load": edits.Load,
    "add": edits.Add,
    "move": edits.Move,
    "shift": edits.Shift,
    "remove": edits.Remove,
    "clear": edits.Clear,
    "ink": edits.Ink,
    "duplicate": edits.Duplicate,
}
_NAMES = {kind: name for name, kind in EDITS.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return "inf" if isinstance(value, float) and value == math.inf else value


class Writer:
    def __init__(self, info: LabInfo) -> None:
        self.arrays = Arrays()
        self._specs = specs(info.params)
        self._data: dict[Points, int] = {}  # each is stored once, however often used

    def content(self, record: Record) -> dict[str, Any]:
        start = self._problem(record.origin)
        log = [
            {"at": iteration, "edits": [self._edit(edit) for edit in made]}
            for iteration, made in record.log
        ]
        return {
            "start": start,
            "reach": {"first": record.first, "last": record.last},
            "position": {"iteration": record.iteration, "phases": record.phases},
            "data": [self._points(data) for data in self._data],
            "log": log,
        }

    def _problem(self, problem: Problem) -> dict[str, Any]:
        return {
            "data": self._value(problem.data),
            "params": self._value(vars(problem.params)),
            "seed": problem.seed,
            "scene": problem.scene,
            "device": self._value(problem.device),
        }

    def _edit(self, edit: Edit) -> dict[str, Any]:
        values = {name: self._value(value) for name, value in vars(edit).items()}
        return {"do": _NAMES[type(edit)], **values}

    def _value(self, value: Any) -> Any:
        match value:
            case Problem():
                return self._problem(value)
            case Points():
                return self._data.setdefault(value, len(self._data))
            case Device():
                return {"choice": value.choice, "kind": value.kind}
            case Mapping():
                return {n: _plain(self._specs[n].parse(n, v)) for n, v in value.items()}
        return _plain(value)

    def _points(self, data: Points) -> dict[str, Any]:
        entry = {"source": data.source and asdict(data.source), "edited": data.edited}
        if isinstance(data, Text):  # a bundled one is only named
            raw = data.text.encode() if data.source and data.source.title else b""
            return entry | {"text": self.arrays.put(np.frombuffer(raw, np.uint8))}
        if isinstance(data, Images):
            pictures = {"drawing": data.drawing, "photo": data.photo}
            entry |= {
                n: None if a is None else self.arrays.put(a)
                for n, a in pictures.items()
            }
            return entry | {"network": [*map(self.arrays.put, data.network)]}
        arrays = {n: self.arrays.put(getattr(data, n)) for n in ("x", "y", "ids")}
        return entry | arrays | {"classes": data.classes, "names": data.names}


def _check(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _of(value: Any, *kinds: type) -> Any:
    _check(type(value) in kinds, f"{reprlib.repr(value)} is out of place")
    return value


def _whole(value: Any, low: int, high: int, what: str) -> int:
    fits = type(value) is int and low <= value <= high
    _check(fits, f"{what} is {reprlib.repr(value)}, outside {low:,} to {high:,}")
    return int(value)


def _floats(value: Any, *shape: int) -> np.ndarray:
    array = np.array(value, float)
    _check(
        array.size == 0 or array.shape[-len(shape) :] == shape, "a place is malformed"
    )
    _check(np.isfinite(array).all(), "a place is not finite")
    return array


class Reader:
    """Trusts nothing. It raises ValueError, KeyError or the like on any flaw."""

    def __init__(self, info: LabInfo, content: dict[str, Any], arrays: Arrays) -> None:
        self._info, self._content, self._arrays = info, content, arrays
        self._data: dict[int, Points] = {}

    def record(self) -> Record:
        content, reach = self._content, self._content["reach"]
        last = _whole(reach["last"], 0, MAX_ITERATION, "the last iteration")
        at = first = _whole(reach["first"], 0, last, "the first iteration")
        _whole(len(content["log"]), 0, MAX_EDITS, "the number of edits")
        problem = origin = self._problem(content["start"])
        log = []
        for entry in content["log"]:
            at = _whole(entry["at"], at, last, "an edit's iteration")
            made, before = tuple(map(self._edit, entry["edits"])), problem
            for edit in made:
                problem = applied((edit,), problem)
                self._info.admit(problem.data)
            _check(not restarts(before, problem), "an edit breaks the timeline")
            log.append((at, made))
        position = content["position"]
        iteration = _whole(position["iteration"], first, last, "the position")
        phases = _whole(position["phases"], 0, MAX_ITERATION, "the phase")
        return Record(origin, tuple(log), first, last, iteration, phases)

    def _problem(self, entry: dict[str, Any]) -> Problem:
        scene = _of(entry["scene"], str, type(None))
        return Problem(
            self._points(entry["data"]),
            updated(self._info.params(), _of(entry["params"], dict)),
            SEED.parse("seed", entry["seed"]),
            scene if scene in self._info.scenes else None,
            self._device(entry["device"]),
        )

    def _device(self, entry: dict[str, Any]) -> Device:
        choice, kind = entry["choice"], entry["kind"]
        _check(choice in CHOICES and kind in CHOICES[1:], "the device is unknown")
        if kind != "cpu" and gpu_fault(kind):
            note = f"It was saved on {kind.upper()}, and goes on here on the CPU."
            return Device(note=note)
        return Device(choice if Device.choose(choice).kind == kind else kind, kind)

    def _edit(self, entry: dict[str, Any]) -> Edit:
        readers: dict[str, Any] = {
            "changes": lambda v: _of(v, dict),
            "seed": lambda v: _of(v, int, float),
            "problem": self._problem,
            "device": self._device,
            "data": self._points,
            "places": lambda v: _floats(v, 2).reshape(-1, 2),
            "class_index": lambda v: _whole(v, 0, MAX_CLASSES - 1, "a class"),
            "id": lambda v: _of(v, int),
            "place": lambda v: tuple(_floats(v, 2).reshape(2).tolist()),
            "by": lambda v: tuple(_floats(v, 2).reshape(2).tolist()),
            "ids": lambda v: np.array(v, int),
            "ends": lambda v: _floats(v, 2, 2).reshape(2, 2),
            "erase": lambda v: _of(v, bool),
        }
        given = {name: readers[name](v) for name, v in entry.items() if name != "do"}
        return EDITS[entry["do"]](**given)

    def _points(self, number: int) -> Points:
        _whole(number, 0, len(self._content["data"]) - 1, "a data set's number")
        if number not in self._data:
            self._data[number] = self._read_points(self._content["data"][number])
            self._info.admit(self._data[number])
        return self._data[number]

    def _read_images(self, entry: dict[str, Any], source: Source) -> Points:
        if entry.get("photo"):
            colours = self._arrays.get(entry["photo"])
            sound = colours.dtype == np.uint8 and colours.shape[2:] == (3,)
            _check(
                sound and 0 < min(colours.shape) <= max(colours.shape) <= PHOTO_SIDE,
                "the photo is malformed",
            )
            return photo(colours, source)
        drawing = entry["drawing"] and self._arrays.get(entry["drawing"])
        inked = drawing is None or (
            drawing.shape == (SIDE, SIDE) and ((drawing >= 0) & (drawing <= 1)).all()
        )
        _check(inked, "the drawing is malformed")
        network = tuple(map(self._arrays.get, entry.get("network", [])[:100]))
        _check(all(np.isfinite(w).all() for w in network), "a weight is not finite")
        return replace(images(source.name), drawing=drawing, network=network)  # type: ignore[call-arg]

    def _read_points(self, entry: dict[str, Any]) -> Points:
        source = entry["source"] and Source(**entry["source"])
        for field in fields(Source) if source else ():
            _check(isinstance(getattr(source, field.name), field.type), "a bad source")  # type: ignore[arg-type]
        origin = {"source": source or None, "edited": _of(entry["edited"], bool)}
        if "text" in entry:
            words = self._arrays.get(entry["text"]).tobytes().decode()
            return (
                text(words, source.title) if source.title else bundled_text(source.name)
            )
        if "drawing" in entry:
            return replace(self._read_images(entry, source), **origin)
        x, y, ids = (self._arrays.get(entry[name]) for name in ("x", "y", "ids"))
        classes = tuple(
            _of(c, str, int, float, bool) for c in _of(entry["classes"], list)
        )
        across, up = (_of(name, str) for name in entry["names"])
        _check(
            x.shape[1:] in ((1,), (2,)) and x.dtype == float, "the points are malformed"
        )
        _check(y.shape == ids.shape == x.shape[:1], "the points and labels differ")
        _check(ids.dtype.kind == "i" and (np.diff(ids) > 0).all(), "ids do not ascend")
        _whole(len(set(classes)), len(classes), MAX_CLASSES, "the number of classes")
        if classes:
            known = y.dtype.kind == "i" and ((y >= 0) & (y < len(classes))).all()
            _check(known, "a label has no class")
        else:
            _check(
                y.dtype == float and (abs(y) <= MAX_COORDINATE).all(),
                "the targets are malformed",
            )
        return Points(x, y, classes, ids, (across, up), **origin)
