"""The container: a zip of JSON texts, each with its arrays in a file of raw bytes."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mlab.core.errors import InputError
from mlab.core.files import read_bytes, replacing

MAX_BYTES = 500_000_000  # packed or not
MAX_JSON_BYTES = 64_000_000
_TYPES = (
    "bool",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float32",
    "float64",
    "complex128",
)
_JSON = json.JSONEncoder(allow_nan=False, separators=(",", ":"))


class Arrays:
    """Arrays laid end to end, little-endian. JSON says where each one lies."""

    def __init__(self, stored: bytes = b"") -> None:
        self._file = io.BytesIO(stored)

    @property
    def bytes(self) -> bytes:
        return self._file.getvalue()

    def put(self, array: np.ndarray) -> dict[str, Any]:
        if array.dtype.name not in _TYPES:
            raise TypeError(f"An array of {array.dtype} cannot be saved.")
        at = self._file.tell()
        self._file.write(array.astype(array.dtype.newbyteorder("<")).tobytes())
        return {"type": array.dtype.name, "shape": list(array.shape), "at": at}

    def get(self, entry: Mapping[str, Any]) -> np.ndarray:
        shape = entry["shape"]
        if entry["type"] not in _TYPES or len(shape) > 8 or min(shape, default=0) < 0:
            raise ValueError("an array has an unknown type or shape")
        kind = np.dtype(entry["type"])
        self._file.seek(entry["at"])
        raw = self._file.read(math.prod(shape) * kind.itemsize)
        return np.frombuffer(raw, kind.newbyteorder("<")).astype(kind).reshape(shape)


def to_json(content: Mapping[str, Any]) -> bytes:
    """A line for each entry of a list: short calls leave the GIL to the window."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join([_JSON.encode(v) for v in value]) + "\n ]"
        return _JSON.encode(value)

    parts = (f" {_JSON.encode(key)}: {text(value)}" for key, value in content.items())
    return ("{\n" + ",\n".join(parts) + "\n}\n").encode()


def _admit(name: str, sizes: Mapping[str, int]) -> None:
    texts = [size for member, size in sizes.items() if member.endswith(".json")]
    for size, limit in (sum(sizes.values()), MAX_BYTES), (sum(texts), MAX_JSON_BYTES):
        if size > limit:
            raise InputError(
                f"{name} is too large: it unpacks to {size / 1e6:,.0f} MB"
                f"{' of JSON' * (limit < MAX_BYTES)}, "
                f"and the limit is {limit / 1e6:.0f} MB."
            )


def write(path: Path, members: Mapping[str, bytes]) -> None:
    _admit(path.name, {name: len(content) for name, content in members.items()})
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(
                name
            )  # with no date, so equal runs give equal files
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, 1)


def read(path: Path) -> dict[str, bytes]:
    raw = read_bytes(path, MAX_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            members = archive.infolist()
            _admit(
                path.name,
                {f"{i}{m.filename}": m.file_size for i, m in enumerate(members)},
            )
            if any(m.compress_type not in (0, zipfile.ZIP_DEFLATED) for m in members):
                raise ValueError("its compression is unknown")
            return {m.filename: archive.open(m).read(m.file_size + 1) for m in members}
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{path.name} is damaged, or is not an mlab file ({error})."
        ) from error
