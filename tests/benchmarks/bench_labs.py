"""The labs through `Run`, against scikit-learn in the same process."""

import numpy as np
import pytest
import torch
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import mlab
from mlab.core.device import working_gpus
from tests.benchmarks.timing import SIDE, XLIM, YLIM, arrays, grid, report, seconds

DEVICES = ["cpu", "auto", *working_gpus()] if working_gpus() else ["cpu"]
DATA = {"moons": {"noise": 0.25}, "circles": {"noise": 0.25}}
GAUSSIAN = {"kernel": "gaussian", "C": 1, "sigma": 1}


def nudger(run, X, y, rows):
    """Each call moves another of these rows, and refits."""
    rng = np.random.default_rng(0)

    def nudge(i):
        X[rows[i % len(rows)]] += rng.normal(0, 0.1, 2)
        return run.set_data((X, y)).finish()

    return nudge


def support_nudger(name, count, device="cpu"):
    X, y = arrays(name, count, **DATA[name])
    run = mlab.Run("svm", (X, y), **GAUSSIAN, device=device).finish()
    return X, y, run, nudger(run, X, y, np.flatnonzero(run.results["alpha"]))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("count", [200, 2_000])
def test_svm_move_to_field(count, name, device):
    X, y, run, nudge = support_nudger(name, count, device)
    ours = seconds(lambda i: nudge(i).field(XLIM, YLIM, (SIDE, SIDE)), 30)
    places, found = grid(), {}
    theirs = seconds(
        lambda i: found.update(f=SVC(gamma=1).fit(X, y).decision_function(places)), 1
    )
    field = run.field(XLIM, YLIM, (SIDE, SIDE)).ravel()
    np.testing.assert_allclose(field, found["f"], atol=0.01)  # libsvm stops at 1e-3
    assert report(f"SVM move to field, {count} {name}, {device}", ours, theirs, 50)


@pytest.mark.parametrize("name", DATA)
def test_svm_refit(name):
    X, y, _, nudge = support_nudger(name, 2_000)
    ours, theirs = seconds(nudge, 30), seconds(lambda i: SVC(gamma=1).fit(X, y), 9)
    assert report(f"SVM refit, 2000 {name}", ours, theirs, 2)


@pytest.mark.parametrize(
    ("count", "params"),
    [
        (2_000, GAUSSIAN),
        (10_000, GAUSSIAN),
        (10_000, {"kernel": "linear", "C": 100}),
        (10_000, {"kernel": "gaussian", "C": 10, "sigma": 0.1}),
    ],
)
def test_svm_from_scratch(count, params):
    """No speed is promised. Ours goes to 1e-8 and libsvm to 1e-3."""
    (X, y), runs = arrays("moons", count, noise=0.25), []
    ours = seconds(lambda i: runs.append(mlab.Run("svm", (X, y), **params).finish()), 1)
    kernel = params["kernel"].replace("gaussian", "rbf")
    peer = SVC(kernel=kernel, C=params["C"], gamma=params.get("sigma", 1) ** -2)
    theirs = seconds(lambda i: peer.fit(X, y), 1)
    report(f"SVM fit, {count}, {list(params.values())}", ours, theirs, 0)
    assert runs[0].status == "converged"


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("count", [200, 2_000])
def test_knn_move_to_regions(count, name, device):
    X, y = arrays(name, count, **DATA[name])
    run = mlab.Run("knn", (X, y), k=5, device=device)
    nudge = nudger(run, X, y, range(count))
    ours = seconds(lambda i: nudge(i).field(XLIM, YLIM, (SIDE, SIDE)), 30)
    places, found = grid(), {}
    theirs = seconds(
        lambda i: found.update(f=KNeighborsClassifier(5).fit(X, y).predict(places)), 3
    )
    assert (run.field(XLIM, YLIM, (SIDE, SIDE)).ravel() == found["f"]).all()
    assert report(f"5-NN move to regions, {count} {name}, {device}", ours, theirs, 8)


def test_numpy_suits_the_sequential_loops():
    """The reason that the solvers' inner loops are not torch: one pair selection."""

    def choose(library, scores):
        y, room = library.sign(scores), library.abs(scores)

        def work(i):
            for _ in range(200):
                residual = library.where(room > 0.5, y - scores, -np.inf)
                int((residual - float(residual.max())).argmax())

        return seconds(work, 9)

    scores = np.random.default_rng(0).normal(size=2_000)
    ours, theirs = choose(np, scores), choose(torch, torch.tensor(scores))
    assert report("200 pair selections, numpy against torch", ours, theirs, 1.5)


@pytest.mark.skipif(not working_gpus(), reason="needs a GPU")
@pytest.mark.parametrize(
    ("lab", "params"), [("svm", GAUSSIAN), ("knn", {"k": 5}), ("knn", {"k": 101})]
)
@pytest.mark.parametrize("count", [200, 10_000])
def test_auto_is_never_much_slower_than_cpu(lab, params, count):
    def timed(device):
        run = mlab.Run(lab, arrays("moons", count, noise=0.25), **params, device=device)
        run.finish()
        return seconds(lambda i: (run.field(XLIM, YLIM, (SIDE, SIDE)), run.checks), 15)

    name = f"{lab} {params.get('k', '')} field and checks, {count}, auto against cpu"
    assert report(name, timed("auto"), timed("cpu"), 0.9)
