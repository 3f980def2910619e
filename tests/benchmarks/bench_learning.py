"""The learning problem through `Run`, against scikit-learn in the same process."""

import pytest
from sklearn.tree import DecisionTreeClassifier

import mlab
from tests.benchmarks.bench_labs import nudger
from tests.benchmarks.timing import SIDE, XLIM, YLIM, arrays, grid, report, seconds


@pytest.mark.parametrize("count", [200, 10_000])
def test_threshold_move_to_field(count):
    """The same class and loss. The stump's cuts lie between points, ours on a grid."""
    (X, y), places = arrays("moons", count), grid()
    run = mlab.Run("learning", (X, y), rules="threshold", loss="quadratic").finish()
    nudge, stump = nudger(run, X, y, range(count)), DecisionTreeClassifier(max_depth=1)
    ours = seconds(lambda i: nudge(i).field(XLIM, YLIM, (SIDE, SIDE)), 20)
    theirs = seconds(lambda i: stump.fit(X, y).predict(places), 20)
    risk = ((stump.predict_proba(X)[:, 1] - y) ** 2).mean()
    assert run.results["empirical_risk"] == pytest.approx(risk, abs=0.005)
    assert report(f"Threshold move to field, {count} moons", ours, theirs, 1)


@pytest.mark.parametrize(("count", "rate"), [(200, 60), (10_000, 30)])
def test_line_move_to_picture(count, rate):
    """No peer minimises the 0-1 loss over lines, so this is against a frame's time."""
    X, y = arrays("moons", count)
    run = mlab.Run("learning", (X, y)).finish()
    nudge, view = nudger(run, X, y, range(count)), run.home.view(730, 340)
    ours = seconds(lambda i: nudge(i).frame(view, quick=True), 20)
    assert report(f"Best line, move to picture, {count} moons", ours, 1 / rate, 1)
