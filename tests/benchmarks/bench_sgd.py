"""Stochastic descent through `Run`, against torch.optim and scikit-learn."""

import numpy as np
import pytest
import torch
from sklearn.linear_model import QuantileRegressor

import mlab
from mlab.core.edits import Move
from tests.benchmarks.timing import arrays, in_turns, report, seconds


@pytest.mark.parametrize("count", [200, 10_000])
def test_a_race_against_torch_optim(count):
    X, y = arrays("slope", count, noise=1)
    options = {"schedule": "fixed", "step_size": 0.01, "sampling": "given"}
    found = {}

    def ours(i):
        run = mlab.Run("sgd", (X, y), batch_size=20, standardize=False, **options)
        found["ours"] = [path[-1] for path in run.finish().results["paths"].values()]

    def theirs(i):
        design = torch.tensor(np.column_stack([X, np.ones(count)]))
        targets, found["theirs"] = torch.tensor(y), []
        for size in (20, 1, count):
            z = torch.zeros(2, dtype=torch.float64, requires_grad=True)
            sgd = torch.optim.SGD([z], lr=0.01)
            for k in range(200):
                rows = slice(k * size % count, k * size % count + size)
                sgd.zero_grad()
                torch.nn.functional.mse_loss(design[rows] @ z, targets[rows]).backward()
                sgd.step()
            found["theirs"].append(z.tolist())

    times = in_turns(ours, theirs, repeats=7)
    np.testing.assert_allclose(found["ours"], found["theirs"])
    assert report(f"SGD, 3 racers, 200 steps, {count} points", *times, 5)


def test_the_least_absolute_line_against_scikit_learn():
    (X, y), found = arrays("slope", 2_000, noise=1), {}
    peer = QuantileRegressor(alpha=0)
    times = in_turns(
        lambda i: found.update(mlab.Run("sgd", (X, y), loss="absolute").results),
        lambda i: peer.fit(X, y),
        repeats=3,
    )
    assert found["least"] == pytest.approx(np.abs(peer.predict(X) - y).mean())
    assert report("Least absolute line, 2000 points", *times, 20)


@pytest.mark.parametrize("loss", ["quadratic", "absolute"])
@pytest.mark.parametrize(("count", "rate"), [(200, 60), (10_000, 30)])
def test_a_drag_reruns_the_race_within_a_frame(count, rate, loss):
    run = mlab.Run("sgd", arrays("slope", count, noise=1), loss=loss)
    view = run.home.view(500, 450)
    ours = seconds(
        lambda i: run.edit(Move(0, (i / 30, 1))).finish().frame(view, quick=True), 30
    )
    assert report(f"SGD drag, {count} {loss}, against a frame", ours, 1 / rate, 1.5)
