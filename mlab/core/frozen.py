"""Values that can be shared between checkpoints and threads without copying."""

from typing import Any, ClassVar, Self

import numpy as np

_HOLDERS = np.ndarray, tuple, dict


def read_only(value: Any) -> Any:
    """Arrays, alone or in a collection, that nobody can write to."""
    if isinstance(value, tuple):
        return tuple(map(read_only, value))
    if isinstance(value, dict):
        return {key: read_only(part) for key, part in value.items()}
    if isinstance(value, np.ndarray) and (
        value.flags.writeable or value.base is not None
    ):
        value = value.copy()
        value.flags.writeable = False
    return value


class Frozen:
    """Base of frozen dataclasses that hold arrays: the arrays are frozen too."""

    # In a state, it must follow from the problem alone, but for the fields named here.
    remembered: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        values = vars(self)
        for name, value in values.items():
            if isinstance(value, _HOLDERS):
                values[name] = read_only(value)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
