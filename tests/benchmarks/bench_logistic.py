"""Logistic regression through `Run`, against scikit-learn in the same process."""

from itertools import count as counter

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import mlab
from tests.benchmarks.bench_labs import nudger
from tests.benchmarks.timing import SIDE, XLIM, YLIM, arrays, grid, in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for


@pytest.mark.parametrize("l2", [0, 0.001])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("count", [200, 10_000])
def test_move_to_field(count, classes, l2):
    """Ours goes to full precision. The peer keeps its default tolerance of 1e-4."""
    X, y = arrays("blobs", count, noise=1.2, classes=classes)
    run = mlab.Run("logistic", (X, y), l2=l2).finish()
    nudge, moves, places = nudger(run, X, y, range(count)), counter(), grid()
    peer = LogisticRegression(C=1 / (2 * count * l2) if l2 else np.inf)
    answer = peer.decision_function if classes == 2 else peer.predict
    ours, theirs = in_turns(
        lambda i: nudge(next(moves)).field(XLIM, YLIM, (SIDE, SIDE)),
        lambda i: peer.fit(X, y) and answer(places),
        repeats=30,
    )
    field = run.field(XLIM, YLIM, (SIDE, SIDE)).ravel()
    assert np.isclose(field, answer(places), atol=0.05).mean() > 0.995
    name = f"Logistic move to field, {count}, {classes} classes, l2 {l2}"
    assert report(name, ours, theirs, 2)


@pytest.mark.parametrize(("count", "target"), [(200, 60), (10_000, 30)])
def test_drag(open_window, count, target):
    X, y = arrays("blobs", count, noise=1.2)
    app = open_window(mlab.Run("logistic", (X, y)).finish(), size=SIZE)
    rate = drag_for(app, Watch(app), X[X[:, 0].argmax()], 3)
    assert report(f"Logistic drag, {count}, a frame", 1 / rate, 1 / target, 0.95)
