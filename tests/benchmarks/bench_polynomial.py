"""The polynomial lab against scikit-learn, and under a moving slider."""

from itertools import cycle

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import mlab
from mlab.core.figure import Curves
from tests.benchmarks.timing import arrays, in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for
from tests.driver import spin


def peer(degree):
    features = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(features, LinearRegression())


@pytest.mark.parametrize("degree", [3, 9])
@pytest.mark.parametrize("count", [200, 10_000])
def test_move_to_picture(count, degree):
    (X, y), rng, found = arrays("wave", count), np.random.default_rng(0), {}
    run = mlab.Run("polynomial", (X, y), degree=degree)
    view = run.home.view(900, 500)

    def move(i):
        y[rng.integers(count)] += rng.normal(0, 0.1)
        found["frame"] = run.set_data((X, y)).finish().frame(view, quick=True)

    def refit(i):
        found["curve"] = peer(degree).fit(X, y).predict(view.xs[:, None])

    ours, theirs = in_turns(move, refit, repeats=60)
    (curve,) = (c for c in found["frame"].picture.layers if isinstance(c, Curves))
    np.testing.assert_allclose(curve.paths[0][:, 1], found["curve"], atol=1e-6)
    name = f"Polynomial move to picture, {count}, degree {degree}"
    assert report(name, ours, theirs, 2)


def test_two_hundred_fresh_fits():
    """Ours fits all 16 degrees to each set, and scikit-learn only one."""
    run, rng = mlab.Run("polynomial", scene="u-curve"), np.random.default_rng(0)
    view, places = run.home.view(500, 500), np.linspace(-3, 3, 96)[:, None]

    def resample(i):
        data = mlab.dataset("peak", count=80, seed=int(rng.integers(10**6)))
        run.set_data(data).frame(view, quick=True)

    def one_by_one(i):
        for _ in range(200):
            peer(4).fit(run.data.x, rng.normal(size=80)).predict(places)

    ours, theirs = in_turns(resample, one_by_one, repeats=5)
    assert report("200 resampled fits, with nothing cached", ours, theirs, 2)


@pytest.mark.parametrize("count", [80, 2_000])
def test_frames_under_the_degree_slider(open_window, count):
    data = mlab.dataset("peak", count=count)
    driver = open_window(mlab.Run("polynomial", data, mode="resample"), size=SIZE)
    watch, slider = Watch(driver), driver.controls.form.fields["degree"].slider
    degrees = cycle([*range(15), *range(15, 0, -1)])
    hand = QTimer(interval=8, timerType=Qt.PreciseTimer)
    hand.timeout.connect(lambda: slider.setValue(next(degrees)))
    hand.start()
    spin(2_000)
    hand.stop()
    rate = len({id(frame.problem) for frame in watch.painted}) / 2
    print(f"\nDegree slider, 200 sets of {count}: {rate:.0f} frames/s", end="")
    assert rate >= 30


@pytest.mark.parametrize(("count", "target"), [(200, 55), (10_000, 30)])
def test_frames_under_a_drag(open_window, count, target):
    run = mlab.Run("polynomial", arrays("wave", count), degree=9)
    driver = open_window(run, size=SIZE)
    rate = drag_for(driver, Watch(driver), run.data.plane[-1], 2)
    print(f"\nPolynomial drag, {count} points: {rate:.0f} frames/s", end="")
    assert rate >= target
