"""The points and a grid, carried through the hidden layers and laid flat."""

import numpy as np

from mlab.core.charts import padded
from mlab.core.figure import Curves, Layer, Plot
from mlab.core.view import View
from mlab.labs.mlp.answers import network
from mlab.labs.mlp.marks import SHARE, class_map, points, thinned
from mlab.labs.mlp.state import Now

_LINES, _SAMPLES = 11, 49
_MOST_POINTS = 600


def _grid(x: np.ndarray) -> np.ndarray:
    """(lines, samples, inputs), over the box of the points."""
    along = np.linspace(0, 1, _SAMPLES)
    if x.shape[1] == 1:
        return x.min() + np.ptp(x) * along[None, :, None]
    lines = np.stack(np.meshgrid(along, np.linspace(0, 1, _LINES)), axis=-1)
    return x.min(0) + np.ptp(x, axis=0) * np.concatenate([lines, lines[..., ::-1]])


def plane_of(h: np.ndarray, z: np.ndarray, w: np.ndarray | None) -> np.ndarray:
    """(units, 2): the orthonormal directions along which to look at a layer.

    They keep the most spread. With `w`, they include it, so that the output's border
    is an exact line. They are turned to lie as the inputs z do, or they would spin.
    """
    if h.shape[1] <= 2:
        return np.eye(h.shape[1], 2)
    h = h - h.mean(0)
    if w is not None and w.any():
        w = w / np.linalg.norm(w)
        rest = h - np.outer(h @ w, w)
        widest = np.linalg.eigh(rest.T @ rest)[1][:, -1]
        basis = np.linalg.qr(np.column_stack([w, widest]))[0]
    else:
        basis = np.linalg.eigh(h.T @ h)[1][:, -2:]
    u, _, vt = np.linalg.svd((h @ basis).T @ z)
    return basis @ u @ vt


def untangled(m: Now) -> Plot:
    s, data, net = m.state, m.data, m.once(network)
    rows, grid = thinned(m, _MOST_POINTS), _grid(data.x)
    x, n = np.vstack([data.x[rows], grid.reshape(-1, data.inputs)]), len(rows)
    z = s.inputs.forward(x) @ np.eye(data.inputs, 2)
    spaces = [z, *net.forward(net.like(s.given(x)))[1:-1]]
    last, (W, b) = len(spaces) - 1, net.layers[-1]
    w = W[:, 0].astype(float) if len(b) == 1 else None

    depth = round(m.params.depth * last, 1)
    places = np.zeros_like(z)
    for layer, h in enumerate(spaces):
        if (part := 1 - abs(depth - layer)) > 0:
            basis = plane_of(h[:n].astype(float), z[:n], w if layer == last else None)
            places += part * h @ basis
    xlim, ylim = padded(places[:n, 0], 0.1), padded(places[:n, 1], 0.1)
    lines = places[n:].reshape(len(grid), -1, 2)
    layers: list[Layer] = []
    if depth == last and not data.regression and (w is not None or len(W) <= 2):
        middle, reach = np.mean([xlim, ylim], 1), max(np.ptp(xlim), np.ptp(ylim))
        (x0, y0), (x1, y1) = middle - reach, middle + reach
        around = View((x0, x1), (y0, y1), 100, 100)
        layers += class_map(m, around.places @ (basis.T @ W) + b, around)
    layers.append(Curves(tuple(lines), colour="muted", opacity=0.35))
    layers += points(m, places[:n], rows, 0.75)

    if depth != int(depth):
        title, subtitle = f"On the way to layer {int(depth) + 1}", ""
    elif not depth:
        title, subtitle = "The inputs", "standardised"
    else:
        title, width = f"After layer {depth:.0f}", net.sizes[int(depth)]
        subtitle = "one axis for each neuron"
        if width > 2:
            subtitle = f"a flat shadow of its {width} dimensions"
    return Plot(title, subtitle, tuple(layers), xlim, ylim, {}, {}, True, share=SHARE)
