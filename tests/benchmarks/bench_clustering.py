"""Clustering through `Run` and the window, against scikit-learn in the same process."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import mlab
from mlab.labs.clustering.algorithm import TOLERANCE
from tests.benchmarks.timing import SIDE, XLIM, YLIM, arrays, grid, in_turns, report
from tests.benchmarks.watching import SIZE, Watch, drag_for

PLACES = grid()


def race(X, run, peer, repeats):
    """Both go on from their last fit after one point moves, then label every pixel."""
    rng, found = np.random.default_rng(0), {}

    def ours(i):
        X[rng.integers(len(X))] += rng.normal(0, 0.1, 2)
        found["ours"] = run.set_data(X).finish().field(XLIM, YLIM, (SIDE, SIDE))

    def theirs(i):
        found["theirs"] = peer().predict(PLACES)

    times = in_turns(ours, theirs, repeats=repeats)
    assert (found["ours"].ravel() == found["theirs"]).mean() > 0.999
    return times


@pytest.mark.parametrize(("name", "k"), [("uneven", 3), ("clumps", 5), ("clumps", 10)])
@pytest.mark.parametrize("count", [200, 10_000])
def test_k_means_move_to_field(count, name, k):
    X, _ = arrays(name, count)
    run = mlab.Run("clustering", X, k=k).finish()
    model = KMeans(k, init=run.results["centres"], n_init=1, tol=0)

    def peer():
        model.init = model.fit(X).cluster_centers_
        return model

    times = race(X, run, peer, 60)
    assert report(f"{k}-means move to field, {count} {name}", *times, 2)


@pytest.mark.parametrize("count", [200, 10_000])
def test_mixture_move_to_field(count):
    X, _ = arrays("uneven", count)
    run = mlab.Run("clustering", X, method="mixture").finish()
    model = GaussianMixture(
        3,
        tol=TOLERANCE,
        reg_covar=0,
        max_iter=1_000,
        warm_start=True,
        weights_init=run.results["weights"],
        means_init=run.results["centres"],
        precisions_init=np.linalg.inv(run.results["covariances"]),
    )
    times = race(X, run, lambda: model.fit(X), 15)
    assert report(f"Mixture move to field, {count} uneven", *times, 2)


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
@pytest.mark.parametrize(("count", "target"), [(200, 58), (10_000, 30)])
def test_drag(open_window, method, count, target):
    X, _ = arrays("clumps", count)
    run = mlab.Run("clustering", X, k=5, method=method).finish()
    app = open_window(run, size=SIZE)
    rate = drag_for(app, Watch(app), X[X[:, 1].argmin()], 3)
    print(f"\nDrag, {method}, {count} points: {rate:.0f} frames/s", end="")
    assert rate >= target
