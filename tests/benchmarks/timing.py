"""Timing shared by the benchmarks."""

from itertools import pairwise
from statistics import median
from time import perf_counter

import numpy as np
import torch
from torch import nn

import mlab

SIDE = 512
XLIM, YLIM = (-2.0, 3.0), (-2.0, 2.5)


def seconds(work, repeats):
    """The median time of `work(i)`, after one call to warm up."""
    times = []
    for i in range(repeats + 1):
        began = perf_counter()
        work(i)
        times.append(perf_counter() - began)
    return median(times[1:] or times)


def grid():
    xs, ys = np.meshgrid(np.linspace(*XLIM, SIDE), np.linspace(*YLIM, SIDE))
    return np.column_stack([xs.ravel(), ys.ravel()])


def arrays(name, count, seed=11, **options):
    data = mlab.dataset(name, count=count, seed=seed, **options)
    return data.x.copy(), data.y.copy()


def report(name, ours, theirs, target):
    """Print one row, and say whether it meets its target ratio."""
    ratio = theirs / ours
    print(
        f"\n{name:58}{1e3 * ours:9.2f} ms {1e3 * theirs:9.2f} ms {ratio:7.2f}x"
        f"   target {target}x",
        end="",
    )
    return ratio >= target


SMALL_GAN = {"hidden": [8, 8], "batch_size": 150, "d_steps": 2}


def plain_gan_seconds(hidden, batch_size, d_steps):
    """Per iteration of the same game with nn.Module, autograd and torch.optim."""

    def net(*sizes):
        layers = [
            x for a, b in pairwise(sizes) for x in (nn.Linear(a, b), nn.LeakyReLU(0.2))
        ]
        return nn.Sequential(*layers[:-1])

    G, D, loss = net(2, *hidden, 2), net(2, *hidden, 1), nn.BCEWithLogitsLoss()
    for_g, for_d = (
        torch.optim.Adam(n.parameters(), 1e-3, (0.5, 0.999)) for n in (G, D)
    )
    data = torch.tensor(mlab.dataset("eight").x).float()
    ones, zeros = torch.ones(batch_size, 1), torch.zeros(batch_size, 1)

    def train(i):
        for _ in range(100):
            for _ in range(d_steps):
                real = data[torch.randint(len(data), (batch_size,))]
                with torch.no_grad():
                    fake = G(torch.randn(batch_size, 2))
                for_d.zero_grad()
                (loss(D(real), ones) + loss(D(fake), zeros)).backward()
                for_d.step()
            for_g.zero_grad()
            loss(D(G(torch.randn(batch_size, 2))), ones).backward()
            for_g.step()

    return seconds(train, 5) / 100


def in_turns(*works, repeats):
    """The median time of each. Taking turns spreads the machine's noise over all."""
    rounds = [[seconds(work, 0) for work in works] for _ in range(repeats + 1)]
    return [median(times[1:]) for times in zip(*rounds, strict=True)]
