"""Least squares through `Run`, against scikit-learn in the same process."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

import mlab
from tests.benchmarks.timing import SIDE, arrays, in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for

PLACES = np.linspace(-3, 3, SIDE)[:, None]
every_case = pytest.mark.parametrize(
    ("count", "ridge"), [(200, 0), (200, 0.1), (10_000, 0), (10_000, 0.1)]
)


def race(count, ridge, look):
    """The times of a moved point and `look`, and of the peer's fit and predictions."""
    X, y = arrays("slope", count)
    run = mlab.Run("regression", (X, y), ridge=ridge, penalize_bias=False)
    view, rng = run.home.view(SIDE, SIDE), np.random.default_rng(0)
    peer = Ridge(count * ridge) if ridge else LinearRegression()

    def ours(i):
        y[0] += rng.normal(0, 0.1)
        look(run.set_data((X, y)).finish(), view)

    def theirs(i):
        return y - peer.fit(X, y).predict(X), peer.predict(PLACES)

    times = in_turns(ours, theirs, repeats=300)
    np.testing.assert_allclose(run.predict(PLACES), peer.predict(PLACES), atol=1e-9)
    return times


@every_case
def test_move_to_fit_and_predictions(count, ridge):
    times = race(count, ridge, lambda run, view: (run.results, run.predict(PLACES)))
    assert report(f"Least squares, move to line, {count}, λ = {ridge}", *times, 2)


@every_case
def test_move_to_frame(count, ridge):
    """Ours makes the squares, the contours and the sentence too. The peer does not."""
    times = race(count, ridge, lambda run, view: run.frame(view, quick=True))
    assert report(f"Least squares, move to frame, {count}, λ = {ridge}", *times, 2)


@pytest.mark.parametrize(("count", "target"), [(200, 60), (10_000, 30)])
def test_drag(open_window, count, target):
    run = mlab.Run("regression", arrays("slope", count), ridge=0.1)
    driver = open_window(run, size=SIZE)
    rate = drag_for(driver, Watch(driver), driver.data.plane[-1], 2)
    print(f"\nLeast squares, dragging among {count}: {rate:.0f} frames/s", end="")
    assert rate >= target
