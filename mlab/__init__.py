"""mlab: a visual lab for machine learning. Importing it loads neither torch nor Qt."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "mlab.core.errors",
    "Run": "mlab.api",
    "compare": "mlab.classroom.contest",
    "dataset": "mlab.data",
    "download": "mlab.data.fetching",
    "grade": "mlab.classroom.grading",
    "load": "mlab.api",
    "points": "mlab.data",
    "show": "mlab.ui.app",
    "sweep": "mlab.classroom.sweep",
    "text": "mlab.data",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
