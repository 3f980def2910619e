"""The backpropagation lab, against nn.Module, autograd and torch.optim."""

import numpy as np
import pytest
import torch

import mlab
from mlab.core.edits import Move
from mlab.labs.backprop.approximation import UPDATES
from tests.benchmarks.timing import arrays, in_turns, report


@pytest.mark.parametrize("width", [16, 128])
def test_training(width):
    x = torch.linspace(-1, 1, 256)[:, None]
    run = mlab.Run("backprop", (x.numpy(), x.numpy()[:, 0] ** 3), width=width)
    model, y = run.model, x**3
    adam = torch.optim.Adam(model.parameters(), 0.01)

    def plain(i):
        for _ in range(UPDATES):
            adam.zero_grad()
            (torch.nn.functional.mse_loss(model(x), y) / 2).backward()
            adam.step()

    ours, theirs = in_turns(lambda i: run.step(), plain, repeats=20)
    assert run.results["loss"] < 1e-3
    assert report(f"{UPDATES} updates of width {width}", ours, theirs, 1.5)


@pytest.mark.parametrize(("count", "frames"), [(200, 60), (10_000, 30)])
def test_move_to_picture(count, frames):
    run = mlab.Run("backprop", arrays("wave", count), width=128).step()
    view, rng = run.home.view(900, 500), np.random.default_rng(0)
    (ours,) = in_turns(
        lambda i: run.edit(Move(0, rng.normal(size=2))).step().frame(view, quick=True),
        repeats=9,
    )
    name = f"Move, train and draw, {count} points, against a frame"
    assert report(name, ours, 1 / frames, 1)
