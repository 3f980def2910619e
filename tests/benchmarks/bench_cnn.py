"""The convolutional network, against PyTorch's MNIST example and against the hand."""

from statistics import median
from time import perf_counter

import numpy as np
import torch
from torch import nn

import mlab
from mlab.core.figure import Zone
from mlab.data.images import pixels
from tests.benchmarks.timing import report
from tests.benchmarks.watching import SIZE, Watch
from tests.driver import spin

SEEDS = range(5)
EVERY = 5  # batches between tests, which neither side pays for


def seconds_to_96(train, accuracy):
    spent = 0.0
    for batches in range(EVERY, 2_000, EVERY):
        began = perf_counter()
        train()
        spent += perf_counter() - began
        if accuracy() >= 0.96:
            return spent, batches
    raise AssertionError("96% was never reached")


def ours(seed):
    """It does pay for the tests that its own accuracy curve needs."""
    run = mlab.Run("cnn", "mnist", seed=seed, device="cpu")
    return seconds_to_96(lambda: run.step(EVERY), lambda: run.results["test_accuracy"])


def example(seed):
    """Its layers, normalisation, batch size, optimiser and schedule."""
    torch.manual_seed(seed)
    (x, y), (tests, answers) = (
        map(torch.tensor, pixels("mnist", split)) for split in ("train", "test")
    )
    x, tests = (x - 0.1307) / 0.3081, (tests - 0.1307) / 0.3081
    net = nn.Sequential(
        *(nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.Dropout(0.25), nn.Flatten()),
        *(nn.Linear(9216, 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 10)),
    )
    optimizer = torch.optim.Adadelta(net.parameters(), lr=1.0)
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.7)

    def batches():
        while True:
            yield from torch.randperm(len(x)).split(64)
            schedule.step()

    def train():
        net.train()
        for _, rows in zip(range(EVERY), stream, strict=False):
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(x[rows]), y[rows]).backward()
            optimizer.step()

    @torch.no_grad()
    def accuracy():
        said = torch.cat([net.eval()(part).argmax(1) for part in tests.split(100)])
        return (said == answers).double().mean().item()

    stream = batches()
    return seconds_to_96(train, accuracy)


def test_time_to_96_percent():
    mlab.Run("cnn").step(3)  # to warm up
    own, theirs = np.median([(ours(seed), example(seed)) for seed in SEEDS], axis=0)
    name = f"Digits to 96%, in {own[1]:.0f} batches against {theirs[1]:.0f}"
    assert report(name, own[0], theirs[0], 10)


def test_97_percent_at_iteration_400():
    runs = (mlab.Run("cnn", "mnist", seed=seed).step(400) for seed in range(20))
    found = [run.results["test_accuracy"] for run in runs]
    print(f"\nAt iteration 400: {min(found):.1%} to {max(found):.1%}", end="")
    assert min(found) >= 0.97


def test_stroke_to_class_bars(open_window):
    app = open_window(mlab.Run("cnn", scene="draw").finish(), size=SIZE)
    watch, waits, painted = Watch(app), [], {}
    watch.on_paint = lambda: painted.setdefault(
        watch.painted[-1].problem.params.strokes, perf_counter()
    )
    low, high = app.layers(Zone)[0].corners
    turns = np.linspace(0, 12, 60)[:, None]
    path = (low + high) / 2 + 0.3 * (high - low) * np.cos(turns - (0, np.pi / 2))
    app.grab(path[0])
    for place in path[1:]:
        spin(10)
        known, began = len(painted), perf_counter()
        app.carry(place)
        app.until(lambda known=known: len(painted) > known)
        waits.append(max(painted.values()) - began)
    app.drop(path[-1])
    assert report("A stroke to new class bars", median(waits), 0.03, 1)


def test_the_window_never_pauses_in_training(open_window):
    app = open_window(mlab.Run("cnn", scene="cell"), size=SIZE)
    watch = Watch(app)
    app.window.play(speed="max")
    spin(3_000)
    app.window.pause()
    print(f"\n{app.window.iteration / 3:.0f} batches/s in the window", end="")
    assert report("The longest pause in training", max(watch.pauses), 0.05, 1)
