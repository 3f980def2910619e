"""Contrastive training through `Run`, against autograd and torch.optim."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy, normalize

import mlab
from mlab.labs.contrastive.augment import two_views
from tests.benchmarks.timing import arrays, in_turns, report, seconds
from tests.benchmarks.watching import SIZE, Watch, drag_for


@pytest.mark.parametrize("scene", ["clusters", "digits"])
def test_training(scene):
    """Both use the same views and network. Only ours also fits probes on the way."""
    run = mlab.Run("contrastive", scene=scene, device="cpu")
    inputs, p = run._timeline.now.state.inputs, run.problem.params
    net, rng = run.model.encoder.layers, np.random.default_rng(0)
    optimizer = torch.optim.Adam(net.parameters(), p.learning_rate)
    partners = torch.arange(2 * p.batch_size).roll(p.batch_size)
    itself = torch.eye(len(partners), dtype=torch.bool)

    def plain(i):
        for _ in range(100):
            u = normalize(net(torch.tensor(two_views(inputs, p, rng)[1]).float()))
            z = (u @ u.T / p.temperature).masked_fill(itself, -torch.inf)
            optimizer.zero_grad()
            cross_entropy(z, partners).backward()
            optimizer.step()

    ours, theirs = in_turns(lambda i: run.step(100), plain, repeats=5)
    assert report(f"Contrastive, {scene}, 100 steps", ours, theirs, 1)


def test_digits_show_their_point_within_ten_seconds():
    run = mlab.Run("contrastive", scene="digits")
    took = seconds(lambda i: run.finish(), 0)
    assert run.results["probe_accuracy"] > 0.85
    assert report("Contrastive, digits, the whole budget", took, 10, 1)


@pytest.mark.parametrize(("count", "target"), [(200, 60), (10_000, 30)])
def test_drag(open_window, count, target):
    X, y = arrays("blobs", count, classes=4)
    app = open_window(mlab.Run("contrastive", (X, y)).step(200), size=SIZE)
    rate = drag_for(app, Watch(app), X[X[:, 0].argmax()], 3)
    assert report(f"Contrastive drag, {count}, a frame", 1 / rate, 1 / target, 0.95)
