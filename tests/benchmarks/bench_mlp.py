"""The multilayer perceptron against nn.Module, autograd and torch.optim."""

from itertools import pairwise

import pytest
import torch
from torch import nn

import mlab
from tests.benchmarks.bench_window import played
from tests.benchmarks.timing import in_turns, report, seconds

RULES = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}


def ours(rule, hidden, points, batch):
    data = mlab.dataset("spirals", count=2 * points)
    options = {"hidden": hidden, "batch_size": batch, "test_fraction": 0.5}
    return mlab.Run("mlp", data, optimizer=rule, **options, device="cpu")


def plain(rule, hidden, points, batch):
    """Ten epochs. Unlike the lab, it measures no loss or accuracy on the way."""
    data, sizes = mlab.dataset("spirals", count=points), pairwise((2, *hidden, 1))
    x, y = torch.tensor(data.x).float(), torch.tensor(data.y).float()[:, None]
    net = nn.Sequential(
        *[m for a, b in sizes for m in (nn.Linear(a, b), nn.Tanh())][:-1]
    )
    optimizer, loss = RULES[rule](net.parameters(), 0.01), nn.BCEWithLogitsLoss()

    def train(i):
        for _ in range(10):
            for rows in torch.randperm(points).split(batch):
                optimizer.zero_grad()
                loss(net(x[rows]), y[rows]).backward()
                optimizer.step()

    return train


SMALL, WIDE = ([8, 8, 8], 250, 10), ([128, 128], 5_000, 128)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("case", "target"), [(SMALL, 4), (WIDE, 1)])
def test_an_epoch(rule, case, target):
    run = ours(rule, *case)
    times = in_turns(lambda i: run.step(10), plain(rule, *case), repeats=7)
    assert report(f"MLP epoch, {case[0]}, {rule}", *(t / 10 for t in times), target)


@pytest.mark.parametrize("rule", RULES)
def test_in_the_window_with_every_map_live(open_window, rule):
    theirs = seconds(plain(rule, *SMALL), 5) / 10
    epoch, rate = played(open_window, ours(rule, *SMALL))
    assert report(f"MLP epoch in the window, {rule}", epoch, theirs, 2) and rate >= 30
