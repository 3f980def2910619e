"""Any lab's state as JSON and arrays, so that opening a file need not train again.

No class or function is ever named in a file. Values are poured into a copy of a
state that the lab itself has just started, which also supplies all that is Frozen.
"""

import copy
from array import array
from typing import Any

import numpy as np
import torch

from mlab.core.frozen import Frozen
from mlab.saving.archive import Arrays


class Packer:
    """Raises TypeError on a value that it cannot store."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._seen: dict[int, tuple[int, Any]] = {}  # shared parts must stay shared

    def __call__(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if type(value) is float:
            return {"float": value.hex()}
        if id(value) in self._seen:
            return {"same": self._seen[id(value)][0]}
        packed = self._pack(value)
        self._seen[id(value)] = len(self._seen), value
        return packed

    def _pack(self, value: Any) -> dict[str, Any]:
        put = self._arrays.put
        match value:
            case np.generic():
                return {"scalar": put(np.asarray(value))}
            case np.ndarray():
                by_columns = value.ndim > 1 and value.flags.f_contiguous
                return (
                    {"transposed": put(value.T)}
                    if by_columns
                    else {"array": put(value)}
                )
            case torch.Tensor():
                return {"tensor": put(value.detach().cpu().numpy())}
            case array():
                return {"doubles": put(np.array(value, float))}
            case bytes():
                return {"bytes": value.hex()}
            case np.random.Generator():
                return {"generator": value.bit_generator.state}
            case dict():
                return {"dict": [[self(k), self(v)] for k, v in value.items()]}
            case _ if type(value) in (list, tuple):
                return {type(value).__name__: [self(part) for part in value]}
            case Frozen():
                return {
                    "frozen": {n: self(getattr(value, n)) for n in value.remembered}
                }
            case _ if type(value).__module__.startswith("mlab."):
                return {"object": {n: self(part) for n, part in vars(value).items()}}
        raise TypeError(f"A {type(value).__name__} cannot be saved.")


class Unpacker:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._seen: list[Any] = []

    def __call__(self, packed: Any, like: Any = None) -> Any:
        """`like` is what a new state holds in this place."""
        if not isinstance(packed, dict):
            return packed
        ((kind, content),) = packed.items()
        if kind == "float":
            return float.fromhex(content)
        if kind == "same":
            return self._seen[content]
        self._seen.append(value := self._unpack(kind, content, like))
        return value

    def _unpack(self, kind: str, content: Any, like: Any) -> Any:
        get = self._arrays.get
        match kind:
            case "scalar":
                return get(content)[()]
            case "array":
                return get(content)
            case "transposed":
                return get(content).T
            case "tensor":
                return torch.from_numpy(get(content))
            case "doubles":
                return array("d", get(content).astype(float).tobytes())
            case "bytes":
                return bytes.fromhex(content)
            case "generator":
                generator = np.random.default_rng()
                generator.bit_generator.state = content
                return generator
            case "dict":
                known = like if isinstance(like, dict) else {}
                return {(k := self(key)): self(v, known.get(k)) for key, v in content}
            case "list" | "tuple":
                likes = dict(enumerate(like if isinstance(like, list | tuple) else ()))
                parts = [self(part, likes.get(i)) for i, part in enumerate(content)]
                return parts if kind == "list" else tuple(parts)
        frozen, own = (
            isinstance(like, Frozen),
            type(like).__module__.startswith("mlab."),
        )
        if not own or kind != ("frozen" if frozen else "object"):
            raise TypeError("The saved state does not match the lab's.")
        if frozen and not content:
            return like
        twin = copy.copy(like)
        for name, part in content.items():
            if frozen and name not in like.remembered:
                raise TypeError("The saved state does not match the lab's.")
            vars(twin)[name] = self(part, vars(like).get(name))
        return twin
