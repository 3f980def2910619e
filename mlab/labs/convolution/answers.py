"""What a run gives to Python and to a spreadsheet."""

from typing import Any

import numpy as np
import torch
from torch import nn

from mlab.core.errors import InputError
from mlab.core.sheet import Columns
from mlab.labs.convolution.algorithm import Now, computed, finished
from mlab.labs.convolution.stack import Stack, by

RESULTS = (
    "output_shape",
    "output_rows",
    "output_columns",
    "pooled_shape",
    "parameters",
    "dense_parameters",
    "cells_done",
    "input",
    "filters",
    "bias",
    "output",
    "pooled",
)


def results(m: Now) -> dict[str, Any]:
    s, stack = m.state, m.state.stack
    return {
        "output_shape": np.array(stack.shape),
        "output_rows": stack.shape[0],
        "output_columns": stack.shape[1],
        "pooled_shape": np.array(stack.pooled_shape) if stack.pool else None,
        "parameters": stack.parameters,
        "dense_parameters": stack.dense_parameters,
        "cells_done": s.done,
        "input": stack.image.copy(),
        "filters": stack.filters.copy(),
        "bias": stack.bias.copy(),
        "output": s.output.copy(),
        "pooled": s.pooled.copy() if stack.pool else None,
    }


def predict(m: Now, images: np.ndarray) -> np.ndarray:
    """(n, filters, rows, columns): the last maps for other grey images."""
    channels, maps = m.state.stack.image.shape[2], []
    for (grey,) in images:
        stack = Stack.of(grey[..., None].repeat(channels, 2), m.params, m.state.key)
        if min(stack.pooled_shape if stack.pool else stack.shape) < 1:
            raise InputError(f"This layer has no output for {by(*grey.shape)} pixels.")
        s = finished(stack)
        maps.append((s.pooled if stack.pool else s.output).transpose(2, 0, 1))
    return np.array(maps)


def module(stack: Stack, dtype: torch.dtype) -> nn.Sequential:
    """The same layer, as torch has it."""
    (down, across), (filters, *_, channels) = stack.axes, stack.filters.shape
    layer = nn.Conv2d(
        channels,
        filters,
        (down.size, across.size),
        (down.stride, across.stride),
        (down.padding, across.padding),
        device="meta",  # so that torch's own random numbers are left alone
    )
    weights = stack.filters.transpose(0, 3, 1, 2)
    layer.weight = nn.Parameter(torch.tensor(weights, dtype=dtype).contiguous())
    layer.bias = nn.Parameter(torch.tensor(stack.bias, dtype=dtype))
    layers = nn.Sequential(layer, *[nn.ReLU()] * stack.relu)
    if stack.pool:
        kind = nn.MaxPool2d if stack.pooling == "max" else nn.AvgPool2d
        layers.append(kind(stack.pool[0].size, stack.pool[0].stride))
    return layers


def model(m: Now) -> nn.Sequential:
    return module(m.state.stack, torch.float32)


def table(m: Now) -> Columns:
    """A line for each cell, with a column for each filter. What is to come is empty."""
    s = m.state
    stages = np.repeat(
        ["output", "pooled"], [x[..., 0].size for x in (s.output, s.pooled)]
    )
    places = np.vstack([np.argwhere(np.ones_like(known)) for known in computed(s)])
    values = np.vstack([x.reshape(-1, x.shape[2]) for x in (s.output, s.pooled)])
    values[s.done :] = np.nan
    maps = [(f"filter {k}", column) for k, column in enumerate(values.T)]
    return [("stage", stages), ("row", places[:, 0]), ("column", places[:, 1]), *maps]


def numbers(m: Now) -> dict[str, Any]:
    return {"cells_done": m.state.done, "parameters": m.state.stack.parameters}
