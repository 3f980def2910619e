"""What a run has found: results, predictions and regions."""

from typing import Any

import numpy as np

from mlab.core.sheet import Columns, data_columns
from mlab.core.view import View
from mlab.labs.clustering.mixture import Bells, expect
from mlab.labs.clustering.state import Now, State
from mlab.ml.kmeans import assign, least, sum_of_squares

RESULTS = ("centres", "assignment", "inertia", "sizes")
_RUN = 16  # pixels of a row whose two ends are tested first
_BATCH = 16_384  # pixels of a mixture's field that stay in the cache


def posterior(m: Now) -> tuple[np.ndarray, float]:
    """The shares and log-likelihood of the mixture as it stands."""
    s = m.state
    assert s.bells is not None
    return expect(s.cloud.x, s.centres, s.bells)


def own_likelihood(s: State, likelihood: Any) -> Any:
    """A density depends on the units, so undo the standardising."""
    return likelihood - len(s.cloud.x) * np.log(s.cloud.scaling.scale).sum()


def nearest(m: Now) -> np.ndarray:
    """(n,): each point's cluster under the present centres."""
    s = m.state
    if s.bells:
        return least(-m.once(posterior)[0])[0]
    if s.settled and s.assignment is not None:
        return s.assignment
    return assign(s.cloud.x, s.centres)[0]


def squares_on_screen(m: Now) -> float:
    """The sum of squares of the colouring on screen, which a move leaves alone."""
    s = m.state
    if len(s.history):
        return float(s.history[-1])
    return sum_of_squares(s.cloud.x, m.once(nearest), s.centres)


def results(m: Now) -> dict[str, Any]:
    s, assignment = m.state, m.once(nearest)
    x, scale = s.cloud.x, s.cloud.scaling.scale
    found: dict[str, Any] = {
        "centres": s.cloud.scaling.back(s.centres),
        "assignment": assignment.copy(),
        "inertia": sum_of_squares(x * scale, assignment, s.centres * scale),
        "sizes": np.bincount(assignment, minlength=m.params.k),
    }
    if m.params.standardize:
        found["standardized_inertia"] = sum_of_squares(x, assignment, s.centres)
    if s.bells:
        shares, likelihood = m.once(posterior)
        found |= {
            "weights": s.bells.weights.copy(),
            "covariances": s.bells.covariances * np.outer(scale, scale),
            "responsibilities": shares.T.copy(),
            "log_likelihood": float(own_likelihood(s, likelihood)),
            "floored": s.bells.floored.copy(),
        }
    return found


def predict(m: Now, x: np.ndarray) -> np.ndarray:
    s = m.state
    z = s.cloud.scaling.forward(x)
    if s.bells:
        return expect(z, s.centres, s.bells)[0].argmax(axis=0)
    return assign(z, s.centres)[0]


def table(m: Now) -> Columns:
    columns = data_columns(m.data)
    if len(m.data.present) == 1:  # the points came without labels
        columns.pop()
    columns.append(("cluster", m.results["assignment"]))
    shares = m.once(posterior)[0] if m.params.soft else ()
    return columns + [(f"share of cluster {j}", row) for j, row in enumerate(shares)]


def field(m: Now, view: View) -> np.ndarray:
    return regions(m, view).astype(int)


def regions(m: Now, view: View) -> np.ndarray:
    """(height, width): the cluster at every pixel, as bytes."""
    s = m.state
    if m.data.inputs == 1:
        row = predict(m, view.xs[:, None]).astype(np.uint8)
        return np.tile(row, (view.height, 1))
    xs, ys = s.cloud.scaling.axes(view.xs, view.ys)
    dx, dy = xs - s.centres[:, :1], ys - s.centres[:, 1:]  # (k, width), (k, height)
    return _likeliest(dx, dy, s.bells) if s.bells else _cells(dx * dx, dy * dy)


def _cells(across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """A Voronoi cell is convex, so it holds any run of pixels whose ends it holds."""
    (k, width), height = across.shape, up.shape[1]
    runs = -(-width // _RUN)
    across = across.take(np.arange(runs * _RUN + 1), axis=1, mode="clip")
    ends = least(across[:, ::_RUN, None] + up[:, None])[0].astype(np.uint8).T
    cells = ends[:, :-1, None].repeat(_RUN, axis=2)
    row, run = np.nonzero(ends[:, :-1] != ends[:, 1:])
    squares = across[:, :-1].reshape(k, runs, _RUN).take(run, axis=1)
    squares += up[:, row, None]
    cells[row, run] = least(squares)[0]
    return cells.reshape(height, -1)[:, :width]


def _likeliest(dx: np.ndarray, dy: np.ndarray, bells: Bells) -> np.ndarray:
    """With R⁻¹ made triangular, ‖R⁻¹(x − μ)‖² has just one term that mixes x and y."""
    (a, b), (_, c) = np.linalg.qr(bells.whitening, "r").transpose(1, 2, 0)[..., None]
    by_row = np.square(c * dy) - 2 * bells.log_peaks[:, None]
    across, up = (a * dx)[:, None], b * dy
    found = np.empty((dy.shape[1], dx.shape[1]), np.uint8)
    stride = max(1, _BATCH // dx.shape[1])
    for top in range(0, len(found), stride):
        rows = slice(top, top + stride)
        costs = across + up[:, rows, None]
        costs *= costs
        costs += by_row[:, rows, None]
        found[rows] = least(costs)[0]
    return found
