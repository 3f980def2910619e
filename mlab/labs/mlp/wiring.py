"""Units by name, so that weights can be set by hand and can outlive a change of shape.

An input has its feature's name. "h2.3" is the third neuron of the second hidden layer.
A weight is named "x1>h1.2", and a bias after its neuron.
"""

from collections.abc import Mapping

import numpy as np
import torch

from mlab.core.points import Points
from mlab.labs.mlp.inputs import chosen
from mlab.labs.mlp.params import Params
from mlab.ml.dense import Dense

Units = list[list[str]]  # by layer, from the inputs to the outputs


def units_of(data: Points, p: Params) -> Units:
    hidden = [
        [f"h{layer}.{unit + 1}" for unit in range(width)]
        for layer, width in enumerate(p.widths, 1)
    ]
    many = len(data.present) > 2
    outputs = [f"out{index + 1}" for index in data.present] if many else ["out"]
    return [chosen(data, p), *hidden, outputs]


def drawn(units: Units, p: Params, rng: np.random.Generator) -> Dense:
    """A new network. A weight's variance is 1 over the number of its layer's inputs."""
    sizes = [len(layer) for layer in units]
    net = Dense.random(sizes, rng, torch.device("cpu"), p.activation).on_arrays()
    if p.init == "zeros":
        net.flat[:] = 0
    if p.init == "identical":
        for (W, b), (onward, _) in zip(net.layers[:-1], net.layers[1:], strict=True):
            W[:], b[:], onward[:] = W[:, :1], b[0], onward[0] / len(b) ** 0.5
    return net


def _shared(old: list[str], new: list[str]) -> tuple[list[int], list[int]]:
    both = [name for name in new if name in old]
    return [old.index(name) for name in both], [new.index(name) for name in both]


def inherit(net: Dense, units: Units, old: Dense, old_units: Units) -> None:
    """A unit that stays keeps its weights, and at first ignores any new input."""
    for layer, ((W, b), (old_W, old_b)) in enumerate(
        zip(net.layers, old.layers, strict=False)
    ):
        old_rows, rows = _shared(old_units[layer], units[layer])
        old_columns, columns = _shared(old_units[layer + 1], units[layer + 1])
        if rows:
            W[:, columns], b[columns] = 0, old_b[old_columns]
            W[np.ix_(rows, columns)] = old_W[np.ix_(old_rows, old_columns)]


def write(net: Dense, units: Units, values: Mapping[str, float]) -> dict[str, float]:
    """Set those of the named weights that exist. Returns what they were."""
    before = {}
    for name, value in values.items():
        source, _, unit = name.rpartition(">")
        for (W, b), sources, layer in zip(net.layers, units, units[1:], strict=False):
            if unit in layer and (not source or source in sources):
                row = W[sources.index(source)] if source else b
                before[name] = float(row[layer.index(unit)])
                row[layer.index(unit)] = value
    return before
