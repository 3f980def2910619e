"""What a lab puts in an exported table, unless it says otherwise."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlab.core.points import Points, kind_of

Columns = list[tuple[str, Any]]  # names, each with one value per row

_MOST = 12  # entries of an array that still get a column each


def data_columns(data: Points) -> Columns:
    across, up = data.names
    if kind_of(data) == "targets":
        return [(across or "x", data.x[:, 0]), (up or "y", data.y)]
    names = (across or "x", up or "y")[: data.inputs]
    label = (data.source and data.source.label) or "label"
    y = data.y if data.regression else data.labels(data.y)
    return [*zip(names, data.x.T, strict=True), (label, y)]


def pixel_columns(images: np.ndarray) -> Columns:
    rows = images.reshape(len(images), -1)
    return [(f"pixel {i}", column) for i, column in enumerate(rows.T)]


def single_numbers(results: Mapping[str, Any]) -> dict[str, Any]:
    """The results that fit in one row."""
    row: dict[str, Any] = {}
    for name, value in results.items():
        if value is None or np.isscalar(value):
            row[name] = value
        elif isinstance(value, np.ndarray) and value.size <= _MOST:
            row |= {f"{name} {i}": v for i, v in enumerate(value.ravel().tolist(), 1)}
    return row
