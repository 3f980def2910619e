"""Points from arrays, generators and the bundled tables."""

from typing import Any

from mlab.core.errors import InputError, unknown
from mlab.core.points import Points
from mlab.data.arrays import points
from mlab.data.bundled import TABLES, load_table
from mlab.data.generators import GENERATORS, generate

__all__ = ["TITLES", "dataset", "points"]

TITLES = {name: source.title for name, source in (GENERATORS | TABLES).items()}


def dataset(name: str, *, seed: int = 0, **options: Any) -> Points:
    """Built-in data.

    Generators take `count`, `noise` and, where it varies, `classes`.
    Tables take the columns `x`, `y` and `label`.
    """
    if not isinstance(name, str) or name not in TITLES:
        raise unknown("built-in data", name, TITLES)
    given = {key: value for key, value in options.items() if value is not None}
    taken = ("x", "y", "label") if name in TABLES else GENERATORS[name].options
    for key in given:
        if key not in taken:
            raise InputError(f"{name} takes {', '.join(taken)}, but not {key}.")
    return load_table(name, **given) if name in TABLES else generate(name, seed, given)
