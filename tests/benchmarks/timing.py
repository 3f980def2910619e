"""Timing shared by the benchmarks."""

from statistics import median
from time import perf_counter

import numpy as np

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
    return median(times[1:])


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
        f"\n{name:58}{1e3 * ours:9.1f} ms {1e3 * theirs:9.1f} ms {ratio:7.1f}x"
        f"   target {target}x",
        end="",
    )
    return ratio >= target
