from collections.abc import Callable
from typing import Any

from mlab.core.points import Points

When = Callable[[Any, Points], bool]

FROM_NOTHING = "train", "markov", "recall", "scratchpad"
UNPICKED = {"focus": None, "hidden": None}


def in_modes(*modes: str) -> When:
    return lambda p, data: p.mode in modes
