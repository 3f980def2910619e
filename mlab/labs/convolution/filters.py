"""The named filters, at any size. At 3 × 3 they are the textbook ones."""

import math

import numpy as np

from mlab.labs.convolution.params import Params


def named(name: str, rows: int, columns: int) -> np.ndarray:
    # Offsets from the centre, downwards and rightwards.
    y, x = (
        np.indices((rows, columns)) - np.reshape([rows - 1, columns - 1], (2, 1, 1)) / 2
    )
    # With no middle row or column, the one before it stands in.
    level, upright = np.ceil(y) == 0, np.ceil(x) == 0
    cross, identity = level | upright, 1.0 * (level & upright)
    outline = cross.sum() * identity - cross  # Laplace's
    down, across = ([math.comb(n - 1, i) for i in range(n)] for n in (rows, columns))
    bell = np.outer(down, across)
    return (
        0.0
        + {
            "vertical": np.sign(x) * ((rows + 1) / 2 - abs(y)),  # Sobel's
            "horizontal": np.sign(y) * ((columns + 1) / 2 - abs(x)),
            "rising": x + y,
            "falling": x - y,
            "outline": outline,
            "blur": np.full(x.shape, 1 / x.size),
            "gaussian": bell / bell.sum(),
            "sharpen": identity + outline,
            "identity": identity,
        }[name]
    )


def bank(p: Params, channels: int, key: int) -> np.ndarray:
    """(filters, rows, columns, channels). Random ones follow from `key`."""
    rows, columns = p.sizes
    filters = np.empty((p.filters, rows, columns, channels))
    rng = np.random.default_rng(key)
    for k, name in enumerate(p.names):
        if name == "random":
            filters[k] = rng.uniform(-1, 1, filters[k].shape).round(1)
        elif name == "redness":
            filters[k] = (1, 0, -1)[:channels]
        else:
            filters[k] = named(name, rows, columns)[..., None]
    if (typed := p.typed) is not None:
        filters[: len(typed)] = typed[: p.filters]
    return filters


def biases(p: Params) -> np.ndarray:
    given = p.bias * p.filters if len(p.bias) == 1 else p.bias + (0.0,) * p.filters
    return np.array(given[: p.filters], float)
